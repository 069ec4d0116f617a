rule_files: [../paging.yml]
group_eval_order: [heartwatch-paging]

tests:
  - name: one page with the agent's labels, through changes of reason and a failed scrape
    interval: 1m
    input_series:
      - series: heartwatch_agent_info{job="hw", instance="a", agent="etl", kind="always-on", team="data"}
        values: 1x5 stale _ 1x20
      - series: heartwatch_alert_firing{job="hw", instance="a", agent="etl", reason="failed"}
        values: _ _ 1 1 stale
      - series: heartwatch_alert_firing{job="hw", instance="a", agent="etl", reason="crashloop"}
        values: _ _ _ _ 1 1 stale _ 1 1 stale
    promql_expr_test:
      - {expr: "agent:heartwatch_alert_firing:unsuppressed", eval_time: 1m}
      - expr: agent:heartwatch_alert_firing:unsuppressed
        eval_time: 2m
        exp_samples:
          - labels: agent:heartwatch_alert_firing:unsuppressed{job="hw", agent="etl", reason="failed", team="data"}
            value: 1
      # One series, and no gap in it.
      - expr: count_over_time(ALERTS[10m])
        eval_time: 9m
        exp_samples:
          - labels: '{alertname="AgentDown", alertstate="firing", job="hw", agent="etl", severity="critical", team="data"}'
            value: 8
    alert_rule_test:
      - {alertname: AgentDown, eval_time: 1m}
      - alertname: AgentDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {job: hw, agent: etl, severity: critical, team: data}
            exp_annotations:
              summary: "etl is down: failed"
              runbook: docs/reference/prometheus.md#agentdown
      - {alertname: AgentCrashlooping, eval_time: 5m}
      - {alertname: AgentDown, eval_time: 16m}

  - name: a crash loop that falls silent is still the same page
    interval: 1m
    input_series:
      - series: heartwatch_agent_info{job="hw", instance="a", agent="api"}
        values: 1x20
      - series: heartwatch_alert_firing{job="hw", instance="a", agent="api", reason="crashloop"}
        values: 1 1 stale
      - series: heartwatch_alert_firing{job="hw", instance="a", agent="api", reason="heartbeat-stale"}
        values: _ _ 1x18
    alert_rule_test:
      - {alertname: AgentDown, eval_time: 0m}
      - {alertname: AgentDown, eval_time: 20m}
      - alertname: AgentCrashlooping
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: hw, agent: api, severity: critical}
            exp_annotations:
              summary: api keeps restarting
              runbook: docs/reference/prometheus.md#agentcrashlooping

  - name: instances that disagree on the reason make one page, at the agent's own severity
    interval: 1m
    input_series:
      - series: heartwatch_agent_info{job="hw", instance="a", agent="etl", version="1", severity="low"}
        values: 1x2
      - series: heartwatch_agent_info{job="hw", instance="b", agent="etl", version="2", severity="low"}
        values: 1x2
      - series: heartwatch_alert_firing{job="hw", instance="a", agent="etl", reason="failed"}
        values: 1x2
      - series: heartwatch_alert_firing{job="hw", instance="b", agent="etl", reason="no-progress"}
        values: 1x2
    promql_expr_test:
      - expr: ALERTS
        eval_time: 2m
        exp_samples:
          - labels: ALERTS{alertname="AgentDown", alertstate="firing", job="hw", agent="etl", severity="low"}
            value: 1

  - name: a silence on either instance holds the page until it ends
    interval: 1m
    input_series:
      - series: heartwatch_agent_info{job="hw", instance="a", agent="etl"}
        values: 1x5
      - series: heartwatch_agent_info{job="hw", instance="a", agent="api"}
        values: 1x5
      - series: heartwatch_alert_firing{job="hw", instance="a", agent="etl", reason="failed"}
        values: 1x5
      - series: heartwatch_alert_firing{job="hw", instance="a", agent="api", reason="crashloop"}
        values: 1x5
      - series: heartwatch_alert_suppressed{job="hw", instance="b", agent="etl"}
        values: 1 1 1 stale
      - series: heartwatch_alert_suppressed{job="hw", instance="a", agent="api"}
        values: 1x5
    alert_rule_test:
      - {alertname: AgentDown, eval_time: 2m}
      - {alertname: AgentCrashlooping, eval_time: 2m}
    promql_expr_test:
      - expr: count by (alertname, agent) (ALERTS)
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="AgentDown", agent="etl"}', value: 1}
