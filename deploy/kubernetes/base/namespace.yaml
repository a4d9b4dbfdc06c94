apiVersion: v1
kind: Namespace
metadata:
  name: inbox-triage
  labels: {pod-security.kubernetes.io/enforce: restricted}
