apiVersion: v1
kind: Service
metadata:
  name: heartwatch
  labels: {app.kubernetes.io/name: heartwatch}
spec:
  selector: {app.kubernetes.io/name: heartwatch}
  ports:
    - {name: http, port: 10042, targetPort: http}
