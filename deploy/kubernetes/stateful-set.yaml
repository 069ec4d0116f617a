# A SQLite store has one writer. Unlike a Deployment, a StatefulSet never runs two pods at once.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: heartwatch
spec:
  replicas: 1
  serviceName: heartwatch
  selector:
    matchLabels: {app.kubernetes.io/name: heartwatch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: heartwatch}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10042
        runAsGroup: 10042
        fsGroup: 10042
        fsGroupChangePolicy: OnRootMismatch # Or each start would widen the signing key's mode.
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: heartwatch
          image: heartwatch
          args: [serve, --config, /etc/heartwatch/heartwatch.yaml]
          envFrom:
            - secretRef: {name: heartwatch}
          ports:
            - {name: http, containerPort: 10042}
          # The port opens once the store is loaded.
          startupProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 2
            failureThreshold: 150
          # While the only pod is unready, heartbeats cannot reach it and it cannot tell. So a pod
          # that hangs is restarted, which it does count as a gap, before it is taken out of service.
          livenessProbe:
            httpGet: {path: /-/healthy, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            # An outage of the whole fleet must fit: 100 MiB, and 4 kB for each of `max_agents`.
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/heartwatch, readOnly: true}
            - {name: data, mountPath: /var/lib/heartwatch}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: heartwatch}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
