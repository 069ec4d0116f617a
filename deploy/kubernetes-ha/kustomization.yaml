# Two instances on different nodes, sharing a PostgreSQL database that you provide. Apply filled-in
# copies of ../kubernetes/secret.yaml and of secret.yaml first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ../kubernetes
  - disruption-budget.yaml

patches:
  - path: two-instances.yaml
