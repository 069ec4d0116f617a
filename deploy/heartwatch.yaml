# After a change: systemctl reload heartwatch
# Tokens and webhook URLs belong in the file `environment` beside this one, which only root reads.

listen: 127.0.0.1:10042 # Any other address needs a token.
data_dir: /var/lib/heartwatch
# external_url: https://heartwatch.example.org

defaults:
  threshold: 10m

# An agent registers itself with its first heartbeat. Declare one to be paged even if it never
# reports.
# agents:
#   - {id: etl, interval: 5m, grace: 1m}
#   - {id: backup, cron: "30 2 * * *", timezone: America/New_York, grace: 30m}
#   - {match: "worker-*", kind: scale-to-zero}

# With no escalation, every receiver is paged at once.
# receivers:
#   oncall: {type: slack, url: "${SLACK_WEBHOOK_URL}"}

self:
  packet_file: /var/lib/heartwatch/self.json # For heartwatch-watchdog.
