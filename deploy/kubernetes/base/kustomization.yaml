apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [worker.yaml, retrain.yaml]

images:
  - name: smsift
    newName: registry.example/smsift # Where you pushed it.
    newTag: 0.1.0

# Each name gets its content's hash, so a change of settings rolls the workers.
configMapGenerator:
  # KEDA reads these three from the workers, so set them here and not in smsift.toml.
  - name: smsift-kafka
    literals:
      - SMSIFT_BROKERS=kafka:9092
      - SMSIFT_GROUP=smsift
      - SMSIFT_INPUT_TOPIC=sms.outbound
  - name: smsift-settings
    files: [smsift.toml]
