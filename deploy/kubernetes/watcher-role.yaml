# All that `heartwatch kubernetes` may do. It changes nothing, and reads no Secret and no log.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: heartwatch-kubernetes
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heartwatch-kubernetes
rules:
  - {apiGroups: [""], resources: [pods, nodes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [list, watch]}
  # Its uid tells one cluster from another.
  - {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: heartwatch-kubernetes
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: heartwatch-kubernetes}
subjects:
  # `namespace` in kustomization.yaml replaces this one.
  - {kind: ServiceAccount, name: heartwatch-kubernetes, namespace: default}
