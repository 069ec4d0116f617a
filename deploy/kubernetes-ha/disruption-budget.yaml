apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: heartwatch
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: heartwatch}
