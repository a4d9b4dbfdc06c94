apiVersion: apps/v1
kind: Deployment
metadata: {name: sync}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: sync}}
  template:
    metadata:
      labels: {app: sync}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sync
          image: inbox-triage
          args: [sync, --metrics-host=0.0.0.0, --metrics-port=9464]
          envFrom:
            - secretRef: {name: triage-secrets}
            - secretRef: {name: sync-secrets}
          env: [{name: INBOX_TRIAGE_MODEL__WORKERS, value: "2"}]
          ports: [{name: ops, containerPort: 9464}]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
