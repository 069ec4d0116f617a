# Reports the cluster's CronJobs and workloads to heartwatch. It stores nothing, and needs no probe:
# if it hangs or dies, heartwatch pages for it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: heartwatch-kubernetes
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: heartwatch-kubernetes}
  template:
    metadata:
      labels: {app.kubernetes.io/name: heartwatch-kubernetes}
    spec:
      serviceAccountName: heartwatch-kubernetes
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10042
        runAsGroup: 10042
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: watcher
          image: heartwatch
          args: [kubernetes, --url, "http://heartwatch:10042"]
          env:
            - name: HEARTWATCH_TOKEN
              valueFrom:
                secretKeyRef: {name: heartwatch, key: HEARTWATCH_WATCHER_TOKEN}
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
