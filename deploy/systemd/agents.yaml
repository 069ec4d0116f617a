# Six systemd services on this machine, each of which replaces a packet file every minute.
# A failure goes to Slack at once, to a louder channel after 1 h, and rings a phone after 4 h.
# It also opens a ticket with the unit's logs, and stops the unit.
# docs/reference/deployment.md has the permissions that the two commands need.

data_dir: /var/lib/heartwatch
spool_dirs: [/var/lib/agents/health]

defaults:
  threshold: 5m
  escalation: standard
  hint: "Look at `journalctl -u agent-{agent}`, and start the unit once the cause is known."
  log_command: [journalctl, "--unit=agent-{agent}.service", --lines=50, --no-pager]
  stop_command: [systemctl, stop, "agent-{agent}.service"]

agents:
  - {id: collector}
  - {id: dbt-monitor}
  - {id: indexer, max_success_age: 2h}
  - {id: mailer}
  - {id: reporter}
  - {id: payments, escalation: urgent}

receivers:
  alerts: {type: slack, url: "${SLACK_ALERTS_URL}"}
  oncall: {type: slack, url: "${SLACK_ONCALL_URL}", mention: "@channel"}
  phone: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_USER}"}
  tickets: {type: directory, path: /var/lib/heartwatch/tickets}

escalations:
  standard:
    - {after: 0s, notify: [alerts, tickets]}
    - {after: 1h, notify: [oncall], urgency: loud}
    - {after: 4h, notify: [phone], urgency: emergency, repeat: 4h}
  urgent:
    - {after: 0s, notify: [alerts, tickets]}
    - {after: 1h, notify: [oncall], urgency: loud}
    - {after: 1h, notify: [phone], urgency: emergency, repeat: 4h}

self:
  packet_file: /var/lib/heartwatch/self.json # For heartwatch-watchdog.
