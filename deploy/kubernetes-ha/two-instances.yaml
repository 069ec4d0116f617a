apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: heartwatch
spec:
  replicas: 2
  podManagementPolicy: Parallel # Or a pod on a dead node would hold up the other.
  volumeClaimTemplates: []
  template:
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: heartwatch}
      containers:
        - name: heartwatch
          env:
            - name: HEARTWATCH_DATABASE_URL
              valueFrom: {secretKeyRef: {name: heartwatch-database, key: url}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - {name: HEARTWATCH_ADVERTISE_URL, value: "$(POD_IP)"} # Bare, as it may be IPv6.
          # A pod that waits for the database is unready, and must live to page about it.
          startupProbe:
            httpGet: {path: /-/healthy}
          readinessProbe:
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          # Time for the Service to stop sending it requests.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
      volumes:
        - {name: data, emptyDir: {}}
