apiVersion: batch/v1
kind: CronJob
metadata:
  name: smsift-retrain
  labels: &labels
    app.kubernetes.io/name: smsift
    app.kubernetes.io/component: retrain
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      # The gate would refuse the same labels again; the next hour is the retry.
      backoffLimit: 0
      activeDeadlineSeconds: 3000
      template:
        metadata:
          labels: *labels
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: retrain
              image: smsift
              # Having nothing to learn is not a failed Job; a refusal by the gate is.
              args: [retrain, --config, /etc/smsift/smsift.toml, --idle-exit-code, "0"]
              envFrom:
                - configMapRef:
                    name: smsift-kafka
                # Its own principal, as only this job may write models.
                - secretRef:
                    name: smsift-retrain
                    optional: true
              resources:
                requests: {cpu: "1", memory: 1Gi}
                limits: {memory: 4Gi}
              securityContext:
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - {name: settings, mountPath: /etc/smsift, readOnly: true}
          volumes:
            - name: settings
              configMap:
                name: smsift-settings
