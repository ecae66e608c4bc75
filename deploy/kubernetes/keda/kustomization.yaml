apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../base, scaling.yaml]

patches:
  # Or each apply would undo KEDA's count.
  - target: {kind: Deployment, name: smsift-worker}
    patch: |
      - op: remove
        path: /spec/replicas
