# A valid configuration that uses every key. The test makes the files that it names.
listen: 127.0.0.1:0
data_dir: data
external_url: https://heartwatch.example.org
include: [conf.d/*.yaml]
allow_anonymous: false
database_url: postgresql://heartwatch@db.example.org/heartwatch
advertise_url: http://192.0.2.11:10042
spool_dirs: [spool]
startup_grace: 1h
ack_timeout: 1d
command_timeout: 30s
burst: 5
digest_every: 30s
event_retention: 90d
max_tenant_history_mib: 100
max_agents: 1000
max_pushed_series: 1000
max_connections: 100
self:
  {interval: 1m, timeout: 30s, packet_file: self.json, ping_url: "https://example.org/p", escalation: standard}
sign_in:
  secret: proxy-secret
  user_header: X-User
  groups_header: X-Groups
  contact: the platform team
  grants: [{role: read, group: data, user: "*@example.org", tenant: data}]
tokens: [{token: a-token, role: read, tenant: data, name: dashboards}]
tenants:
  data:
    agents: [data-*]
    escalation: standard
    notify: [ntfy]
    receivers: [slack]
    escalations: [standard]
    max_agents: 10
    max_pushed_series: 10
defaults: {threshold: 10m}
agents:
  - {match: [web-*], interval: 1m, grace: 1m}
  - {id: timer, on_calendar: [daily]}
  - id: backup
    key: a-key
    cron: ["30 2 * * *"]
    scheduler: debian
    timezone: Europe/Oslo
    except: [holidays]
    early: 1m
    max_runtime: 1h
    max_failed_runs: 1
    retry_window: 10m
    ok_exit_codes: [0, 24]
    min_runtime: 1s
    expect_values: {rows: {min: 1, max: 10}}
    max_failure_rate: {percent: 50, window: 1d}
    max_runs: {count: 5, per: 1h}
    max_success_age: 2d
    max_idle: 2d
    failure_words: [ERROR]
    success_words: [Done]
    start_words: [Starting]
    fail_without_words: true
    kind: always-on
    wait_for_first: true
    crashloop_window: 30m
    crashloop_min_restarts: 3
    min_instances: 1
    depends_on: [timer]
    max_failures: 3
    max_degraded: 15m
    archive_after: 1w
    expire_after: 1w
    post_only: true
    manual_resume: true
    expected_version: "1.0"
    escalation: standard
    name: Backup
    slug: backup
    tags: prod db
    description: Copies the database.
    labels: {team: data}
    runbook_url: https://example.org/backup
    hint: Look at the disk.
    crashloop_hint: Look at the log.
    include_output: true
    keep_runs: 10
    log_command: [journalctl]
    stop_command: [systemctl, stop]
    stop_on: [failed]
escalations:
  standard:
    - {notify: [discord], after: 0s, urgency: loud, repeat: 1h, during: office}
    - {notify: [weekly], after: 1h, outside: office}
hours:
  office: {days: [mon-fri], from: "09:00", until: "18:00", timezone: UTC, except: [holidays]}
maintenance:
  - {match: [db-*], cron: ["0 3 * * 0"], duration: 1h, timezone: UTC}
  - {match: [web-*], calendar: holidays}
calendars:
  holidays: {dates: ["2027-03-26"], timezone: UTC}
  rota: {url: "https://example.org/rota.ics", refresh: 5m}
  freeze: {file: freeze.ics}
rotations:
  weekly: {members: [pushover], every: 1w, from: "2027-01-04 09:00", timezone: UTC}
  planned: {members: [{dba: [pushover, email]}], calendar: rota}
receivers:
  discord:
    type: discord
    url: https://example.org/discord
    mention: "@here"
    burst: 5
    digest_every: 30s
    ca_file: ca.pem
    test_every: 7d
  slack: {type: slack, url: "https://example.org/slack", mention: "@here"}
  slack-bot: {type: slack, token: t, channel: ops, api_url: "https://example.org"}
  ntfy: {type: ntfy, url: "https://example.org/topic", token: t}
  pushover:
    {type: pushover, token: t, user: u, sound: siren, retry: 1m, expire: 1h, api_url: "https://example.org"}
  telegram: {type: telegram, token: "1:a", chat: 1, thread: 2, api_url: "https://example.org"}
  teams: {type: teams, url: "https://example.org/teams", test_every: 7d}
  email:
    type: email
    url: smtp://mail.example.org
    from: a@example.org
    to: [b@example.org]
    username: a
    password: p
    tls: required
  oauth:
    type: email
    url: smtp://mail.example.org
    from: a@example.org
    to: [b@example.org]
    token_url: https://example.org/token
    client_id: i
    client_secret: s
    scope: mail
  webhook:
    type: webhook
    url: https://example.org/hook
    secret: s
    headers: {X-Team: data}
    method: PUT
    body: {text: "{text}"}
    max_text: 600
    audience: people
  form: {type: webhook, url: "https://example.org/form", form: {Body: "{text}"}}
  pagerduty: {type: pagerduty, routing_key: k, api_url: "https://example.org"}
  alertmanager: {type: alertmanager, urls: ["https://example.org"]}
  github: {type: github, repo: example/ops, token: t, api_url: "https://example.org"}
  directory: {type: directory, path: tickets}
