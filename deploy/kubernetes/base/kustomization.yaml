# Your overlay names your registry and your OIDC provider. docs/operations.md lists the secrets that this expects.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: inbox-triage
resources: [namespace.yaml, triage.yaml, triton.yaml, network.yaml]
images:
  - {name: inbox-triage, newTag: 0.1.0}
  - {name: inbox-triage-triton, newTag: 0.1.0}
configMapGenerator:
  - name: triage-settings
    literals:
      - INBOX_TRIAGE_TLS__CERT_FILE=/run/secrets/service/tls.crt
      - INBOX_TRIAGE_TLS__KEY_FILE=/run/secrets/service/tls.key
      - INBOX_TRIAGE_AUTH__KEYS_FILE=/run/secrets/keys/keys.json
      # A headless service: the name gives every ready replica, and calls go round them.
      - INBOX_TRIAGE_TRITON__ADDRESS=dns:///triton:8001
      - INBOX_TRIAGE_TRITON__CA_FILE=/run/secrets/triton/ca.crt
      - INBOX_TRIAGE_TRITON__CERT_FILE=/run/secrets/triton/tls.crt
      - INBOX_TRIAGE_TRITON__KEY_FILE=/run/secrets/triton/tls.key
      - INBOX_TRIAGE_MODEL__WORKERS=2
      - INBOX_TRIAGE_DRAIN_DELAY_SECONDS=5
