apiVersion: 1
providers:
  - name: heartwatch
    folder: heartwatch
    type: file
    options: {path: /etc/grafana/dashboards}
