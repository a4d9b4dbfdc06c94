apiVersion: apps/v1
kind: Deployment
metadata: {name: triton}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}  # A rollout needs no spare GPU.
  selector: {matchLabels: {app: triton}}
  template:
    metadata:
      labels: {app: triton}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8002"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: triton}}
      containers:
        - name: triton
          image: inbox-triage-triton
          ports:
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          startupProbe:
            exec: {command: [triton-probe]}
            periodSeconds: 5
            timeoutSeconds: 25
            failureThreshold: 60
          readinessProbe:
            exec: {command: [triton-probe]}
            periodSeconds: 5
            timeoutSeconds: 25
            failureThreshold: 1
          livenessProbe:
            exec: {command: [triton-probe]}
            timeoutSeconds: 25
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: "1"}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
            - {name: tls, mountPath: /run/secrets/triton, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
        - {name: tls, secret: {secretName: triton-tls}}
---
apiVersion: v1
kind: Service
metadata: {name: triton}
spec:
  clusterIP: None
  selector: {app: triton}
  ports: [{name: grpc, port: 8001, targetPort: grpc}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: triton}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: triton}}
