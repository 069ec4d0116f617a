global:
  scrape_interval: 15s
  evaluation_interval: 15s

# Not paging.yml: heartwatch sends those alerts to Alertmanager itself.
rule_files:
  - /etc/prometheus/rules/fleet.yml
  - /etc/prometheus/rules/self.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: heartwatch
    honor_labels: true  # Pushed series keep their own job and instance.
    authorization:
      credentials_file: /run/secrets/read_token
    static_configs:
      - targets: ["heartwatch:10042"]
