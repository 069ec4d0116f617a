# ../kubernetes, and what needs the Prometheus Operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ../kubernetes
  - service-monitor.yaml
