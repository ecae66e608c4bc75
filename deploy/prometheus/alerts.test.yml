# promtool test rules alerts.test.yml. A check without exp_alerts expects silence.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: down once the last worker is unready, and once all are gone
    interval: 1m
    input_series:
      - series: smsift_ready{job="smsift", instance="a"}
        values: 1 0x9 stale
      - series: smsift_ready{job="smsift", instance="b"}
        values: 1x4 0x5 stale
    alert_rule_test:
      - {alertname: SmsiftDown, eval_time: 5m}
      - alertname: SmsiftDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: smsift}
            exp_annotations:
              summary: No worker is ready, so no message is being sent.
      - alertname: SmsiftDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No worker is ready, so no message is being sent.

  - name: an unready worker is stalled if it has partitions, and out if it has none
    interval: 1m
    input_series:
      - series: smsift_ready{job="smsift", instance="a"}
        values: 1 0x9
      - series: smsift_assigned_partitions{job="smsift", instance="a"}
        values: 6x10
      - series: smsift_ready{job="smsift", instance="b"}
        values: 1 0x9
      - series: smsift_assigned_partitions{job="smsift", instance="b"}
        values: 0x10
    alert_rule_test:
      - {alertname: SmsiftWorkerStalled, eval_time: 1m}
      - alertname: SmsiftWorkerStalled
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: smsift, instance: a}
            exp_annotations:
              summary: A worker holds partitions but cannot commit. Its /readyz says why.
      - {alertname: SmsiftWorkerOut, eval_time: 5m}
      - alertname: SmsiftWorkerOut
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift, instance: b}
            exp_annotations:
              summary: A worker does not answer, or has not joined the group.

  - name: a worker that does not answer is out, and another program is not
    interval: 1m
    input_series:
      - series: smsift_ready{job="smsift", instance="a"}
        values: 1 stale
      - series: up{job="smsift", instance="a"}
        values: 1 0x9
      - series: up{job="smsift", instance="other"}
        values: 1 0x9
    alert_rule_test:
      - alertname: SmsiftWorkerOut
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift, instance: a}
            exp_annotations:
              summary: A worker does not answer, or has not joined the group.

  - name: a backlog is judged by the time it would take
    interval: 1m
    input_series:
      - series: smsift_messages_total{job="smsift", instance="a", verdict="ham", shadow="false"}
        values: 0+60000x20
      - series: smsift_lag_messages{job="smsift", instance="a", partition="0"}
        values: 20000x9 40000x10
    alert_rule_test:
      - {alertname: SmsiftBacklog, eval_time: 9m}
      - {alertname: SmsiftBacklog, eval_time: 11m}
      - alertname: SmsiftBacklog
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: smsift}
            exp_annotations:
              summary: The waiting messages would take over 30 s to clear.

  - name: a marker is no backlog, but a few messages that never move are
    interval: 1m
    input_series:
      - series: smsift_messages_total{job="smsift", instance="a", verdict="ham", shadow="false"}
        values: 5x40
      - series: smsift_lag_messages{job="smsift", instance="a", partition="0"}
        values: 1x9 3x30
      - series: smsift_lag_messages{job="smsift", instance="a", partition="1"}
        values: 1x40
    alert_rule_test:
      - {alertname: SmsiftBacklog, eval_time: 9m}
      - alertname: SmsiftBacklog
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: smsift}
            exp_annotations:
              summary: The waiting messages would take over 30 s to clear.
      - {alertname: SmsiftNoTraffic, eval_time: 29m}
      - alertname: SmsiftNoTraffic
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift}
            exp_annotations:
              summary: No message has passed for 30 minutes.

  - name: holding jumps from 1% to 20%
    interval: 1m
    input_series:
      - series: smsift_messages_total{job="smsift", instance="a", verdict="ham", shadow="false"}
        values: 0+990x120 119600+800x20
      - series: smsift_messages_total{job="smsift", instance="a", verdict="spam", shadow="false"}
        values: 0+10x120 1400+200x20
    alert_rule_test:
      - {alertname: SmsiftHoldingSurge, eval_time: 2h}
      - alertname: SmsiftHoldingSurge
        eval_time: 2h6m
        exp_alerts:
          - exp_labels: {severity: critical, job: smsift}
            exp_annotations:
              summary: Far more is being held than usual. It is a campaign, or real messages are held.

  - name: holding 20% pages on the first day, and not once it is usual
    interval: 1m
    input_series:
      - series: smsift_messages_total{job="smsift", instance="a", verdict="ham", shadow="false"}
        values: 0+800x120
      - series: smsift_messages_total{job="smsift", instance="a", verdict="spam", shadow="false"}
        values: 0+200x120
    alert_rule_test:
      - alertname: SmsiftHoldingSurge
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: smsift}
            exp_annotations:
              summary: Far more is being held than usual. It is a campaign, or real messages are held.
      - {alertname: SmsiftHoldingSurge, eval_time: 2h}

  - name: shadow verdicts and a handful of held messages are no surge
    interval: 1m
    input_series:
      - series: smsift_messages_total{job="smsift", instance="a", verdict="spam", shadow="true"}
        values: 0+200x20
      - series: smsift_messages_total{job="smsift", instance="a", verdict="spam", shadow="false"}
        values: 0+1x20
    alert_rule_test:
      - {alertname: SmsiftHoldingSurge, eval_time: 20m}

  - name: a large share of very little traffic is no surge
    interval: 1m
    input_series:
      - series: smsift_messages_total{job="smsift", instance="a", verdict="ham", shadow="false"}
        values: 0+2x20
      - series: smsift_messages_total{job="smsift", instance="a", verdict="spam", shadow="false"}
        values: 0+2x20
    alert_rule_test:
      - {alertname: SmsiftHoldingSurge, eval_time: 20m}

  - name: one dead letter warns, and a stream of them pages
    interval: 1m
    input_series:
      - series: smsift_messages_total{job="smsift", instance="a", verdict="ham", shadow="false"}
        values: 0+1000x50
      - series: smsift_messages_total{job="smsift", instance="a", verdict="dead", shadow="false"}
        values: 0x4 1x25 51+50x20
    alert_rule_test:
      - {alertname: SmsiftDeadLetters, eval_time: 4m}
      - alertname: SmsiftDeadLetters
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift}
            exp_annotations:
              summary: A record could not be read, and was not sent.
      - {alertname: SmsiftManyDeadLetters, eval_time: 9m}
      - {alertname: SmsiftDeadLetters, eval_time: 25m}
      - alertname: SmsiftManyDeadLetters
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: critical, job: smsift}
            exp_annotations:
              summary: Over 1% of records cannot be read, and are not being sent.

  - name: a worker restarts again and again, and another program does too
    interval: 1m
    input_series:
      - series: smsift_ready{job="smsift", instance="a"}
        values: 1x10
      - series: process_start_time_seconds{job="smsift", instance="a"}
        values: 0 0 120 120 240 240 360
      - series: process_start_time_seconds{job="smsift", instance="other"}
        values: 0+60x10
    alert_rule_test:
      - {alertname: SmsiftWorkerRestarting, eval_time: 5m}
      - alertname: SmsiftWorkerRestarting
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift, instance: a}
            exp_annotations:
              summary: A worker has restarted three times in 15 minutes.

  - name: the aborts of a rebalance are quiet, and a run of them is not
    interval: 1m
    input_series:
      - series: smsift_aborts_total{job="smsift", instance="a"}
        values: 0x4 2x10 12+10x5
    alert_rule_test:
      - {alertname: SmsiftAborts, eval_time: 10m}
      - alertname: SmsiftAborts
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift, instance: a}
            exp_annotations:
              summary: A worker keeps undoing and redoing transactions.

  - name: commits turn slow
    interval: 1m
    input_series:
      - series: smsift_commit_seconds_bucket{job="smsift", instance="a", le="1.0"}
        values: 0+100x9 900x20
      - series: smsift_commit_seconds_bucket{job="smsift", instance="a", le="2.5"}
        values: 0+100x30
      - series: smsift_commit_seconds_bucket{job="smsift", instance="a", le="+Inf"}
        values: 0+100x30
    alert_rule_test:
      - {alertname: SmsiftSlowCommits, eval_time: 19m}
      - alertname: SmsiftSlowCommits
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift}
            exp_annotations:
              summary: One commit in ten takes over a second, which delays its messages.

  - name: a model and a policy are refused
    interval: 1m
    input_series:
      - series: smsift_models_refused_total{job="smsift", instance="a"}
        values: 0x4 1x9
      - series: smsift_policies_refused_total{job="smsift", instance="a"}
        values: 0x9 1x4
    alert_rule_test:
      - {alertname: SmsiftModelRefused, eval_time: 4m}
      - alertname: SmsiftModelRefused
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift, instance: a}
            exp_annotations:
              summary: A worker refused the new model. It keeps the old one, but could not restart.
      - {alertname: SmsiftPolicyRefused, eval_time: 9m}
      - alertname: SmsiftPolicyRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift, instance: a}
            exp_annotations:
              summary: A worker refused the edited policy. It keeps the old one, but could not restart.

  - name: one worker is left on the old model
    interval: 1m
    input_series:
      - series: smsift_model_info{job="smsift", instance="a", model="old"}
        values: 1x4 stale
      - series: smsift_model_info{job="smsift", instance="a", model="new"}
        values: _x5 1x10
      - series: smsift_model_info{job="smsift", instance="b", model="old"}
        values: 1x15
    alert_rule_test:
      - {alertname: SmsiftModelsDiffer, eval_time: 9m}
      - alertname: SmsiftModelsDiffer
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: smsift}
            exp_annotations:
              summary: The workers are using different models.
