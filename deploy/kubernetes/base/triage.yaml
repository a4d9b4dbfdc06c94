# A StatefulSet only for its disks: audit records wait there while the database is down, and must outlive a pod.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: triage}
spec:
  serviceName: triage
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: triage}}
  template:
    metadata:
      labels: {app: triage}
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
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: triage}}
      containers:
        - name: triage
          image: inbox-triage
          envFrom:
            - configMapRef: {name: triage-settings}
            - secretRef: {name: triage-secrets}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: https, containerPort: 8080}
            - {name: ops, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: ops}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /run/secrets/service, readOnly: true}
            - {name: keys, mountPath: /run/secrets/keys, readOnly: true}
            - {name: triton, mountPath: /run/secrets/triton, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: tls, secret: {secretName: triage-tls}}
        - {name: keys, secret: {secretName: triage-keys}}
        - {name: triton, secret: {secretName: triton-client-tls}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: triage}
spec:
  selector: {app: triage}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: https, port: 443, targetPort: https}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: triage}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: triage}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: triage}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: triage}}
