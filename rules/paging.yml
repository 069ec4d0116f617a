# Pages from Prometheus for the agents that heartwatch has found to be down.
# Load this file only if heartwatch's own receivers do not page, or every failure is paged twice.
groups:
  - name: heartwatch-paging
    rules:
      # One series for each agent that is down with nothing holding its page, such as a silence or
      # a cause, however many instances say so.
      # It has the reason and the agent's own labels.
      - record: agent:heartwatch_alert_firing:unsuppressed
        expr: |
          topk by (job, agent) (1,
            max without (instance, pod, kind, version, reported_status) (
              heartwatch_alert_firing
              * on (job, instance, agent) group_right (reason) heartwatch_agent_info
            )
          )
          unless on (job, agent) heartwatch_alert_suppressed

      # A new name or label would be a new page. So an incident stays with the alert that it began
      # as, the reason is dropped from the labels, and keep_firing_for outlasts failed scrapes.
      - alert: AgentCrashlooping
        expr: |
          agent:heartwatch_alert_firing:unsuppressed
          and on (job, agent) (
            heartwatch_alert_firing{reason="crashloop"} or ALERTS{alertname="AgentCrashlooping"}
          )
          unless on (job, agent) ALERTS{alertname="AgentDown"}
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "critical" }}'
          reason: ""
        annotations:
          summary: "{{ $labels.agent }} keeps restarting"
          runbook: docs/reference/prometheus.md#agentcrashlooping

      - alert: AgentDown
        expr: |
          agent:heartwatch_alert_firing:unsuppressed
          unless on (job, agent) ALERTS{alertname="AgentCrashlooping"}
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "critical" }}'
          reason: ""
        annotations:
          summary: "{{ $labels.agent }} is down: {{ $labels.reason }}"
          runbook: docs/reference/prometheus.md#agentdown
