# Apply a filled-in copy of secret.yaml first. It is not listed here, so that applying this
# directory never overwrites it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

# To run it elsewhere than in `default`, name the namespace here: the role's binding must know it.
# namespace: monitoring

resources:
  - service.yaml
  - stateful-set.yaml
  - watcher.yaml
  - watcher-role.yaml

configMapGenerator:
  - name: heartwatch
    files: [heartwatch.yaml=fleet.yaml]

images:
  - {name: heartwatch, newName: heartwatch, newTag: 0.3.0} # Where you pushed the image.
