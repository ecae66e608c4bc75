# docs/operations.md says what to do about each. A deployment is one job in one namespace.
groups:
  - name: smsift-flow
    rules:
      - alert: SmsiftDown
        expr: sum by (job, namespace) (smsift_ready) == 0 or absent(smsift_ready)
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No worker is ready, so no message is being sent.

      - alert: SmsiftWorkerStalled
        expr: smsift_ready == 0 and smsift_assigned_partitions > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: A worker holds partitions but cannot commit. Its /readyz says why.

      - alert: SmsiftBacklog
        # A lag of 1 can be the marker that ends a producer's transaction.
        expr: |
          sum by (job, namespace) (smsift_lag_messages > 1)
            > 30 * sum by (job, namespace) (rate(smsift_messages_total[2m]))
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The waiting messages would take over 30 s to clear.

      - alert: SmsiftNoTraffic
        expr: sum by (job, namespace) (rate(smsift_messages_total[2m])) == 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: No message has passed for 30 minutes.

  - name: smsift-verdicts
    rules:
      - alert: SmsiftHoldingSurge
        expr: |
          (
            sum by (job, namespace) (rate(smsift_messages_total{verdict="spam", shadow="false"}[10m]))
              / sum by (job, namespace) (rate(smsift_messages_total[10m])) > 0.05
            and
            sum by (job, namespace) (increase(smsift_messages_total{verdict="spam", shadow="false"}[10m])) >= 50
          )
          unless
          (
            sum by (job, namespace) (rate(smsift_messages_total{verdict="spam", shadow="false"}[10m]))
              / sum by (job, namespace) (rate(smsift_messages_total[10m]))
            < 3 *
            sum by (job, namespace) (rate(smsift_messages_total{verdict="spam", shadow="false"}[1d] offset 1h))
              / sum by (job, namespace) (rate(smsift_messages_total[1d] offset 1h))
          )
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Far more is being held than usual. It is a campaign, or real messages are held.

      - alert: SmsiftManyDeadLetters
        expr: |
          sum by (job, namespace) (rate(smsift_messages_total{verdict="dead"}[5m]))
            / sum by (job, namespace) (rate(smsift_messages_total[5m])) > 0.01
          and
          sum by (job, namespace) (increase(smsift_messages_total{verdict="dead"}[5m])) >= 10
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Over 1% of records cannot be read, and are not being sent.

      - alert: SmsiftDeadLetters
        # Not smsift_dead_letters_total: a series that begins with its first letter shows no rise.
        expr: sum by (job, namespace) (increase(smsift_messages_total{verdict="dead"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: A record could not be read, and was not sent.

  - name: smsift-workers
    rules:
      - alert: SmsiftWorkerOut
        expr: |
          smsift_ready == 0 and smsift_assigned_partitions == 0
          or
          up == 0 and last_over_time(smsift_ready[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A worker does not answer, or has not joined the group.

      - alert: SmsiftWorkerRestarting
        expr: changes(process_start_time_seconds[15m]) >= 3 and last_over_time(smsift_ready[15m])
        labels:
          severity: warning
        annotations:
          summary: A worker has restarted three times in 15 minutes.

      - alert: SmsiftAborts
        expr: increase(smsift_aborts_total[10m]) > 10
        labels:
          severity: warning
        annotations:
          summary: A worker keeps undoing and redoing transactions.

      - alert: SmsiftSlowCommits
        expr: |
          histogram_quantile(0.9, sum by (job, namespace, le) (rate(smsift_commit_seconds_bucket[5m]))) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One commit in ten takes over a second, which delays its messages.

  - name: smsift-models
    rules:
      - alert: SmsiftModelRefused
        expr: increase(smsift_models_refused_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: A worker refused the new model. It keeps the old one, but could not restart.

      - alert: SmsiftPolicyRefused
        expr: increase(smsift_policies_refused_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: A worker refused the edited policy. It keeps the old one, but could not restart.

      - alert: SmsiftModelsDiffer
        expr: count by (job, namespace) (count by (job, namespace, model) (smsift_model_info)) > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The workers are using different models.
