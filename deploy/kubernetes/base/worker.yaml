apiVersion: apps/v1
kind: Deployment
metadata:
  name: smsift-worker
  labels: &labels
    app.kubernetes.io/name: smsift
    app.kubernetes.io/component: worker
spec:
  replicas: 2
  selector:
    matchLabels: *labels
  # An old worker leaves only after a new one has been in the group for a while.
  minReadySeconds: 15
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # A worker gives Kafka 20 s to take its last commit.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: worker
          image: smsift
          args: [worker, --config, /etc/smsift/smsift.toml]
          envFrom:
            - configMapRef:
                name: smsift-kafka
            - secretRef:
                name: smsift-worker
                optional: true
          ports:
            - name: metrics
              containerPort: 9464
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            # No CPU limit: throttling would delay login codes.
            requests: {cpu: 500m, memory: 300Mi}
            limits: {memory: 1Gi}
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
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: smsift-worker
spec:
  maxUnavailable: 1
  # Otherwise a broker outage, which makes every worker unready, would block node drains.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: smsift
      app.kubernetes.io/component: worker
