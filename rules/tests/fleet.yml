rule_files: [../fleet.yml]

tests:
  - name: totals count an agent once and add shards up
    interval: 1m
    input_series:
      - {series: 'heartwatch_agents{job="hw", shard="0", instance="a", state="up"}', values: _ 10x9}
      - {series: 'heartwatch_agents{job="hw", shard="0", instance="b", state="up"}', values: _ 9x9}
      - {series: 'heartwatch_agents{job="hw", shard="1", instance="c", state="up"}', values: _ 5x9}
      - {series: 'heartwatch_alert_firing{job="hw", instance="a", agent="x", reason="failed"}', values: _ 1x9}
      - {series: 'heartwatch_alert_firing{job="hw", instance="b", agent="x", reason="failed"}', values: _ 1x9}
      - {series: 'heartwatch_alert_firing{job="hw", instance="c", agent="y", reason="failed"}', values: _ 1x9}
      - {series: 'heartwatch_restarts_total{job="hw", instance="a", agent="x"}', values: _ 0+60x9}
      - {series: 'heartwatch_restarts_total{job="hw", instance="b", agent="x"}', values: _ 0+60x9}
      - {series: 'heartwatch_restarts_total{job="hw", instance="c", agent="y"}', values: _ 0+120x9}
    promql_expr_test:
      - {expr: "job_state:heartwatch_agents:sum", eval_time: 0m}
      - {expr: "job_reason:heartwatch_alert_firing:count", eval_time: 0m}
      - {expr: "job:heartwatch_restarts:rate5m", eval_time: 0m}
      - expr: job_state:heartwatch_agents:sum
        eval_time: 10m
        exp_samples:
          - {labels: 'job_state:heartwatch_agents:sum{job="hw", state="up"}', value: 15}
      - expr: job_reason:heartwatch_alert_firing:count
        eval_time: 10m
        exp_samples:
          - {labels: 'job_reason:heartwatch_alert_firing:count{job="hw", reason="failed"}', value: 2}
      - expr: job:heartwatch_restarts:rate5m
        eval_time: 10m
        exp_samples:
          - {labels: 'job:heartwatch_restarts:rate5m{job="hw"}', value: 3}

  - name: degraded and drifted agents, unless idle or down
    interval: 1m
    input_series:
      - {series: 'heartwatch_agent_info{agent="slow", reported_status="degraded"}', values: 1x30}
      - {series: 'heartwatch_agent_info{agent="idle", reported_status="degraded"}', values: 1x30}
      - {series: 'heartwatch_agent_info{agent="dead", reported_status="degraded"}', values: 1x30}
      - {series: 'heartwatch_agent_info{agent="well", reported_status="healthy"}', values: 1x30}
      - {series: 'heartwatch_version_drift{agent="slow"}', values: 1x30}
      - {series: 'heartwatch_version_drift{agent="idle"}', values: 1x30}
      - {series: 'heartwatch_version_drift{agent="dead"}', values: 1x30}
      - {series: 'heartwatch_version_drift{agent="well"}', values: 0x30}
      - {series: 'heartwatch_heartbeat_status{agent="slow", status="down"}', values: 0x30}
      - {series: 'heartwatch_heartbeat_status{agent="idle", status="down"}', values: 1x30}
      - {series: 'heartwatch_alert_firing{agent="dead", reason="failed"}', values: 1x30}
      - {series: 'heartwatch_alert_suppressed{agent="dead"}', values: 1x30}
    alert_rule_test:
      - {alertname: AgentDegraded, eval_time: 4m}
      - alertname: AgentDegraded
        eval_time: 5m
        exp_alerts:
          - exp_labels: {agent: slow, severity: warning}
            exp_annotations:
              summary: slow reports that it is degraded
              runbook: docs/reference/prometheus.md#agentdegraded
      - {alertname: AgentVersionDrift, eval_time: 29m}
      - alertname: AgentVersionDrift
        eval_time: 30m
        exp_alerts:
          - exp_labels: {agent: slow, severity: info}
            exp_annotations:
              summary: slow is not running its expected version
              runbook: docs/reference/prometheus.md#agentversiondrift

  - name: a late service, but not a worker that is scaling down or a nightly job that is running
    interval: 1m
    input_series:
      - {series: 'heartwatch_heartbeat_status{agent="api", status="degraded"}', values: 0 1 1 1 0}
      - {series: 'heartwatch_heartbeat_status{agent="worker", status="degraded"}', values: 1x4}
      - {series: 'heartwatch_heartbeat_status{agent="backup", status="degraded"}', values: 1x4}
      - {series: 'heartwatch_agent_info{agent="api", kind="always-on"}', values: 1x4}
      - {series: 'heartwatch_agent_info{agent="worker", kind="scale-to-zero"}', values: 1x4}
      - {series: 'heartwatch_agent_info{agent="backup", kind="always-on"}', values: 1x4}
      - {series: 'heartwatch_last_heartbeat_timestamp_seconds{agent="api"}', values: 0x4}
      - {series: 'heartwatch_last_heartbeat_timestamp_seconds{agent="worker"}', values: 0x4}
      - {series: 'heartwatch_last_heartbeat_timestamp_seconds{agent="backup"}', values: 0x4}
      - {series: 'heartwatch_deadline_timestamp_seconds{agent="api"}', values: 600x4}
      - {series: 'heartwatch_deadline_timestamp_seconds{agent="worker"}', values: 600x4}
      - {series: 'heartwatch_deadline_timestamp_seconds{agent="backup"}', values: 90000x4}
    alert_rule_test:
      - {alertname: AgentLate, eval_time: 2m}
      - alertname: AgentLate
        eval_time: 3m
        exp_alerts:
          - exp_labels: {agent: api, severity: info}
            exp_annotations:
              summary: api is late with its heartbeat
              runbook: docs/reference/prometheus.md#agentlate
      - {alertname: AgentLate, eval_time: 4m}
