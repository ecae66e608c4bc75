apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: smsift-worker
spec:
  scaleTargetRef:
    name: smsift-worker
  # Never zero: a login code cannot wait for a pod to start.
  minReplicaCount: 2
  # The input's partition count. A worker beyond it would get none.
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Lag falls to nothing as soon as there are workers enough, so let go of them slowly.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies:
            - {type: Pods, value: 1, periodSeconds: 300}
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: SMSIFT_BROKERS
        consumerGroupFromEnv: SMSIFT_GROUP
        topicFromEnv: SMSIFT_INPUT_TOPIC
        # For each worker. Well above what a busy worker has in its open transaction.
        lagThreshold: "50000"
        # Transaction markers and aborted records count as lag until the next real record is
        # committed. This leaves out a partition whose offset has not moved.
        excludePersistentLag: "true"
        # Counts a partition without an offset as 1, not as all it ever held. Workers ignore it.
        offsetResetPolicy: latest
