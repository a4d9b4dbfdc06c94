# Nothing is allowed but what follows. Label the namespaces of callers inbox-triage/caller=true, and Prometheus's
# inbox-triage/monitoring=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-metrics}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {inbox-triage/monitoring: "true"}}}]
      ports: [{port: 9464}, {port: 8002}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: callers}
spec:
  podSelector: {matchLabels: {app: triage}}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {inbox-triage/caller: "true"}}}]
      ports: [{port: 8080}, {port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: parts}
spec:
  podSelector: {matchExpressions: [{key: app, operator: In, values: [triage, sync]}]}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app: triton}}}]
      ports: [{port: 8001}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # PostgreSQL, the OIDC provider and the EHR. Narrow this to their addresses in your overlay.
    - ports: [{port: 5432}, {port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: triton}
spec:
  podSelector: {matchLabels: {app: triton}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchExpressions: [{key: app, operator: In, values: [triage, sync]}]}}]
      ports: [{port: 8001}]
