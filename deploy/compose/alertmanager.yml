route:
  receiver: slack
  # Agents that fail together make one message.
  group_by: [alertname]
  group_wait: 10s
  group_interval: 30s
  repeat_interval: 4h
  routes:
    - {matchers: [severity="info"], receiver: nobody}

receivers:
  - name: nobody
  - name: slack
    slack_configs:
      - api_url_file: /run/secrets/slack_url
        send_resolved: true
        # An agent's id is its own text. Without < and >, it cannot mention anyone.
        title: '{{ .GroupLabels.alertname }}: {{ len .Alerts.Firing }} firing'
        fallback: '{{ .GroupLabels.alertname }}: {{ len .Alerts.Firing }} firing'
        text: |-
          {{ range .Alerts }}{{ .Status }}: {{ reReplaceAll "[<>]" " " .Annotations.summary }}
          {{ end }}
