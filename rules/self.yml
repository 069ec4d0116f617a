# Watches heartwatch itself. Load this file however you page.
groups:
  - name: heartwatch-self
    rules:
      - alert: HeartwatchAbsent
        expr: absent(heartwatch_build_info)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No heartwatch can be scraped, so agents may be dying unnoticed
          runbook: docs/reference/prometheus.md#heartwatchabsent

      # One of several instances or shards. With none left, the alert above takes over.
      - alert: HeartwatchInstanceDown
        expr: up == 0 and on (job) heartwatch_build_info
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "heartwatch on {{ $labels.instance }} cannot be scraped"
          runbook: docs/reference/prometheus.md#heartwatchinstancedown

      # Only instances that share a database have the series of these four.
      - alert: HeartwatchNoLeader
        expr: max by (job, shard) (heartwatch_leader) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No heartwatch leads, so reports are refused and agents may be dying unnoticed
          runbook: docs/reference/prometheus.md#heartwatchnoleader

      - alert: HeartwatchSplit
        expr: |
          heartwatch_leader_reachable == 0 and on (job, shard) heartwatch_leader == 1
          or heartwatch_leader == 1 and on (job, shard) sum by (job, shard) (heartwatch_leader) > 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "heartwatch on {{ $labels.instance }} is cut off from another that leads"
          runbook: docs/reference/prometheus.md#heartwatchsplit

      - alert: HeartwatchDatabaseUnreachable
        expr: heartwatch_database_reachable == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "heartwatch on {{ $labels.instance }} cannot use the database"
          runbook: docs/reference/prometheus.md#heartwatchdatabaseunreachable

      - alert: HeartwatchConfigsDiffer
        expr: max by (job, shard) (heartwatch_config_differs) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: heartwatch's instances have different configurations
          runbook: docs/reference/prometheus.md#heartwatchconfigsdiffer

      - alert: HeartwatchDeliveriesFailing
        expr: |
          sum without (result) (increase(heartwatch_notifications_total{result="refused"}[15m])) > 0
          or (
            heartwatch_notifications_pending > 0
            and ignoring (result) increase(heartwatch_notifications_total{result="retry"}[5m]) > 0
            unless ignoring (result) increase(heartwatch_notifications_total{result="delivered"}[5m]) > 0
          )
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The receiver {{ $labels.receiver }} is not taking heartwatch's pages"
          runbook: docs/reference/prometheus.md#heartwatchdeliveriesfailing

      - alert: HeartwatchDeliveriesBackedUp
        expr: heartwatch_notifications_pending > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The queue for {{ $labels.receiver }} has not been empty for 15 minutes"
          runbook: docs/reference/prometheus.md#heartwatchdeliveriesbackedup

      # A warning, because the page for this is the agent `heartwatch` going down.
      - alert: HeartwatchStoreFailing
        expr: heartwatch_store_healthy == 0 or increase(heartwatch_store_errors_total[5m]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "heartwatch on {{ $labels.instance }} cannot write to its store"
          runbook: docs/reference/prometheus.md#heartwatchstorefailing

      # Only an instance on SQLite has these series.
      - alert: HeartwatchDiskFilling
        expr: |
          heartwatch_store_free_bytes < 64 * 1024 ^ 2
          or heartwatch_store_free_bytes < heartwatch_store_size_bytes / 10
          or predict_linear(heartwatch_store_free_bytes[6h], 24 * 3600) < 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The disk of heartwatch on {{ $labels.instance }} is nearly full, or will be within a day"
          runbook: docs/reference/prometheus.md#heartwatchdiskfilling

      # At once and for an hour, since a nightly job is refused only once a night. Clients try again
      # after `unavailable`, which the alerts about the leader cover.
      - alert: HeartwatchReportsRefused
        expr: increase(heartwatch_reports_refused_total{cause!="unavailable"}[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: "heartwatch refuses reports ({{ $labels.cause }}), so a job may be unwatched"
          runbook: docs/reference/prometheus.md#heartwatchreportsrefused

      - alert: HeartwatchReloadFailed
        expr: heartwatch_config_last_reload_successful == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "heartwatch on {{ $labels.instance }} refused its new configuration"
          runbook: docs/reference/prometheus.md#heartwatchreloadfailed
