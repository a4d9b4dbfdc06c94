# The base, and one `sync` process. The secret sync-secrets holds its INBOX_TRIAGE_SYNC__* variables.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: inbox-triage
resources: [../base, sync.yaml]
images:
  - {name: inbox-triage, newTag: 0.1.0}
