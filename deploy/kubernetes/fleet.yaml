# A Kubernetes fleet. Each pod reports `started` with a boot_id, and then beats every minute.
# Every failure goes to Discord. For the agents that matter most, it rings a phone as well.
# The tokens come from the variables in secret.yaml.

listen: 0.0.0.0:10042
data_dir: /var/lib/heartwatch

defaults:
  threshold: 10m
  escalation: standard

agents:
  # A worker is paged for a crash loop, or for silence while `busy`, but not for being scaled away.
  - {match: "worker-*", kind: scale-to-zero, archive_after: 1d}
  - {id: dispatcher, escalation: critical}
  - {id: gateway, threshold: 3m, escalation: critical}

receivers:
  admin: {type: discord, url: "${DISCORD_ADMIN_WEBHOOK_URL}"}
  phone: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_USER}"}

escalations:
  standard:
    - {after: 0s, notify: [admin]}
  critical:
    - {after: 0s, notify: [admin], urgency: loud}
    - {after: 0s, notify: [phone], urgency: emergency, repeat: 1h}

self:
  escalation: critical
