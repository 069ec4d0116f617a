# Totals for the fleet, and early signs that heartwatch itself never pages for.
# An agent that is down raises none of these alerts, so a silenced one stays quiet.
groups:
  - name: heartwatch-fleet
    rules:
      # Around a change of leader two instances may show the same agents. Shards show different ones.
      - record: job_state:heartwatch_agents:sum
        expr: sum by (job, state) (max by (job, shard, state) (heartwatch_agents))

      - record: job_reason:heartwatch_alert_firing:count
        expr: count by (job, reason) (group by (job, agent, reason) (heartwatch_alert_firing))

      - record: job:heartwatch_restarts:rate5m
        expr: sum by (job) (max by (job, agent) (rate(heartwatch_restarts_total[5m])))

      # An idle agent keeps its last status, but its heartbeat reads down.
      - alert: AgentDegraded
        expr: |
          group by (job, agent) (heartwatch_agent_info{reported_status="degraded"})
          unless on (job, agent) heartwatch_heartbeat_status{status="down"} == 1
          unless on (job, agent) heartwatch_alert_firing
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.agent }} reports that it is degraded"
          runbook: docs/reference/prometheus.md#agentdegraded

      # A job is late for as long as it runs, so only agents with at most an hour to live count.
      - alert: AgentLate
        expr: |
          group by (job, agent) (heartwatch_heartbeat_status{status="degraded"} == 1)
          and on (job, agent) heartwatch_agent_info{kind="always-on"}
          and on (job, agent)
            heartwatch_deadline_timestamp_seconds - heartwatch_last_heartbeat_timestamp_seconds <= 3600
          unless on (job, agent) heartwatch_alert_firing
        for: 2m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.agent }} is late with its heartbeat"
          runbook: docs/reference/prometheus.md#agentlate

      - alert: AgentVersionDrift
        expr: |
          group by (job, agent) (heartwatch_version_drift == 1)
          unless on (job, agent) heartwatch_heartbeat_status{status="down"} == 1
          unless on (job, agent) heartwatch_alert_firing
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.agent }} is not running its expected version"
          runbook: docs/reference/prometheus.md#agentversiondrift
