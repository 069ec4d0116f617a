rule_files: [../self.yml]

tests:
  - name: one instance goes, and then the other
    interval: 1m
    input_series:
      - {series: 'up{job="hw", instance="a"}', values: 1 0x19}
      - {series: 'up{job="hw", instance="b"}', values: 1x9 0x10}
      - {series: 'up{job="other", instance="c"}', values: 0x20}
      - {series: 'heartwatch_build_info{job="hw", instance="a"}', values: 1 stale}
      - {series: 'heartwatch_build_info{job="hw", instance="b"}', values: 1x9 stale}
    alert_rule_test:
      - {alertname: HeartwatchInstanceDown, eval_time: 5m}
      - alertname: HeartwatchInstanceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: hw, instance: a, severity: critical}
            exp_annotations:
              summary: heartwatch on a cannot be scraped
              runbook: docs/reference/prometheus.md#heartwatchinstancedown
      - {alertname: HeartwatchAbsent, eval_time: 14m}
      - alertname: HeartwatchAbsent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No heartwatch can be scraped, so agents may be dying unnoticed
              runbook: docs/reference/prometheus.md#heartwatchabsent
      - {alertname: HeartwatchInstanceDown, eval_time: 15m}

  - name: a refusal and an unreachable receiver, but not a single retry or a busy receiver
    interval: 1m
    input_series:
      - {series: 'heartwatch_notifications_total{receiver="revoked", result="refused"}', values: 0 1x29}
      - {series: 'heartwatch_notifications_total{receiver="offline", result="retry"}', values: 0+1x10}
      - {series: 'heartwatch_notifications_total{receiver="offline", result="delivered"}', values: 7x10}
      - {series: 'heartwatch_notifications_pending{receiver="offline"}', values: 0 1x9 0}
      - {series: 'heartwatch_notifications_total{receiver="hiccup", result="retry"}', values: 0 1x9}
      - {series: 'heartwatch_notifications_pending{receiver="hiccup"}', values: 0 1 0x28}
      - {series: 'heartwatch_notifications_total{receiver="busy", result="retry"}', values: 0+1x30}
      - {series: 'heartwatch_notifications_total{receiver="busy", result="delivered"}', values: 0+1x30}
      - {series: 'heartwatch_notifications_pending{receiver="busy"}', values: 40x30}
    alert_rule_test:
      - {alertname: HeartwatchDeliveriesFailing, eval_time: 5m}
      - alertname: HeartwatchDeliveriesFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {receiver: revoked, severity: critical}
            exp_annotations:
              summary: The receiver revoked is not taking heartwatch's pages
              runbook: docs/reference/prometheus.md#heartwatchdeliveriesfailing
          - exp_labels: {receiver: offline, severity: critical}
            exp_annotations:
              summary: The receiver offline is not taking heartwatch's pages
              runbook: docs/reference/prometheus.md#heartwatchdeliveriesfailing
      - {alertname: HeartwatchDeliveriesFailing, eval_time: 20m}
      - {alertname: HeartwatchDeliveriesBackedUp, eval_time: 14m}
      - alertname: HeartwatchDeliveriesBackedUp
        eval_time: 16m
        exp_alerts:
          - exp_labels: {receiver: busy, severity: warning}
            exp_annotations:
              summary: The queue for busy has not been empty for 15 minutes
              runbook: docs/reference/prometheus.md#heartwatchdeliveriesbackedup

  - name: a stalled store and one that keeps failing, but not a single error
    interval: 1m
    input_series:
      - {series: 'heartwatch_store_healthy{instance="stalled"}', values: 1 0x9}
      - {series: 'heartwatch_store_healthy{instance="flaky"}', values: 1x10}
      - {series: 'heartwatch_store_errors_total{instance="flaky"}', values: 0+1x10}
      - {series: 'heartwatch_store_errors_total{instance="once"}', values: 0 1x9}
    alert_rule_test:
      - {alertname: HeartwatchStoreFailing, eval_time: 5m}
      - alertname: HeartwatchStoreFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: stalled, severity: warning}
            exp_annotations:
              summary: heartwatch on stalled cannot write to its store
              runbook: docs/reference/prometheus.md#heartwatchstorefailing
          - exp_labels: {instance: flaky, severity: warning}
            exp_annotations:
              summary: heartwatch on flaky cannot write to its store
              runbook: docs/reference/prometheus.md#heartwatchstorefailing

  - name: a bad file is refused, and later mended
    interval: 1m
    input_series:
      - {series: 'heartwatch_config_last_reload_successful{instance="a"}', values: 1 0x5 1}
    alert_rule_test:
      - {alertname: HeartwatchReloadFailed, eval_time: 5m}
      - alertname: HeartwatchReloadFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: heartwatch on a refused its new configuration
              runbook: docs/reference/prometheus.md#heartwatchreloadfailed
      - {alertname: HeartwatchReloadFailed, eval_time: 7m}

  - name: one shard changes its leader, and the other loses it
    interval: 1m
    input_series:
      - {series: 'heartwatch_leader{shard="0", instance="a"}', values: 1 0x9}
      - {series: 'heartwatch_leader{shard="0", instance="b"}', values: 0 0 1x8}
      - {series: 'heartwatch_leader{shard="1", instance="c"}', values: 1 1 1 0x7}
      - {series: 'heartwatch_leader_reachable{shard="1", instance="c"}', values: 1 1 1 0x7}
    alert_rule_test:
      - {alertname: HeartwatchNoLeader, eval_time: 3m}
      - alertname: HeartwatchNoLeader
        eval_time: 4m
        exp_alerts:
          - exp_labels: {shard: "1", severity: critical}
            exp_annotations:
              summary: No heartwatch leads, so reports are refused and agents may be dying unnoticed
              runbook: docs/reference/prometheus.md#heartwatchnoleader
      - {alertname: HeartwatchSplit, eval_time: 5m}

  - name: a follower cannot reach the leader, and then leads as well
    interval: 1m
    input_series:
      - {series: 'heartwatch_leader{instance="a"}', values: 1x9}
      - {series: 'heartwatch_leader{instance="b"}', values: 0x4 1x4}
      - {series: 'heartwatch_leader_reachable{instance="b"}', values: 1 0x3 1x4}
    alert_rule_test:
      - {alertname: HeartwatchSplit, eval_time: 1m}
      - alertname: HeartwatchSplit
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: b, severity: critical}
            exp_annotations:
              summary: heartwatch on b is cut off from another that leads
              runbook: docs/reference/prometheus.md#heartwatchsplit
      - alertname: HeartwatchSplit
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: heartwatch on a is cut off from another that leads
              runbook: docs/reference/prometheus.md#heartwatchsplit
          - exp_labels: {instance: b, severity: critical}
            exp_annotations:
              summary: heartwatch on b is cut off from another that leads
              runbook: docs/reference/prometheus.md#heartwatchsplit

  - name: a lost database, and a reload that reached one instance
    interval: 1m
    input_series:
      - {series: 'heartwatch_database_reachable{instance="a"}', values: 1 0x5 1}
      - {series: 'heartwatch_config_differs{instance="a"}', values: 1x15 0}
      - {series: 'heartwatch_config_differs{instance="b"}', values: 1x15 0}
    alert_rule_test:
      - {alertname: HeartwatchDatabaseUnreachable, eval_time: 5m}
      - alertname: HeartwatchDatabaseUnreachable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: heartwatch on a cannot use the database
              runbook: docs/reference/prometheus.md#heartwatchdatabaseunreachable
      - {alertname: HeartwatchConfigsDiffer, eval_time: 14m}
      - alertname: HeartwatchConfigsDiffer
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: heartwatch's instances have different configurations
              runbook: docs/reference/prometheus.md#heartwatchconfigsdiffer

  - name: one refused report, and many that will be sent again
    interval: 1m
    input_series:
      - {series: 'heartwatch_reports_refused_total{cause="unauthenticated"}', values: 0x9 1x70}
      - {series: 'heartwatch_reports_refused_total{cause="unavailable"}', values: 0+5x80}
    alert_rule_test:
      - {alertname: HeartwatchReportsRefused, eval_time: 9m}
      - alertname: HeartwatchReportsRefused
        eval_time: 10m
        exp_alerts: &refused
          - exp_labels: {cause: unauthenticated, severity: warning}
            exp_annotations:
              summary: heartwatch refuses reports (unauthenticated), so a job may be unwatched
              runbook: docs/reference/prometheus.md#heartwatchreportsrefused
      - {alertname: HeartwatchReportsRefused, eval_time: 65m, exp_alerts: *refused}
      - {alertname: HeartwatchReportsRefused, eval_time: 71m}

  - name: a disk with little room, one with little for its store, and one that fills fast
    interval: 1m
    input_series:
      - {series: 'heartwatch_store_free_bytes{instance="tiny"}', values: 60000000x40}
      - {series: 'heartwatch_store_free_bytes{instance="large"}', values: 900000000x40}
      - {series: 'heartwatch_store_size_bytes{instance="large"}', values: 10000000000x40}
      - {series: 'heartwatch_store_free_bytes{instance="fast"}', values: 1000000000-1000000x40}
      - {series: 'heartwatch_store_free_bytes{instance="slow"}', values: 1000000000-500000x40}
      - {series: 'heartwatch_store_size_bytes{instance="slow"}', values: 1000000000+500000x40}
    alert_rule_test:
      - {alertname: HeartwatchDiskFilling, eval_time: 29m}
      - alertname: HeartwatchDiskFilling
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: tiny, severity: warning}
            exp_annotations:
              summary: The disk of heartwatch on tiny is nearly full, or will be within a day
              runbook: docs/reference/prometheus.md#heartwatchdiskfilling
          - exp_labels: {instance: large, severity: warning}
            exp_annotations:
              summary: The disk of heartwatch on large is nearly full, or will be within a day
              runbook: docs/reference/prometheus.md#heartwatchdiskfilling
          - exp_labels: {instance: fast, severity: warning}
            exp_annotations:
              summary: The disk of heartwatch on fast is nearly full, or will be within a day
              runbook: docs/reference/prometheus.md#heartwatchdiskfilling
