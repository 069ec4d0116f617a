apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: heartwatch
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: heartwatch}
  endpoints:
    - port: http
      interval: 30s
      honorLabels: true  # Pushed series keep their own job and instance.
      authorization:
        credentials: {name: heartwatch, key: HEARTWATCH_READ_TOKEN}
