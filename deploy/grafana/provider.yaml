apiVersion: 1
providers:
  - {name: inbox-triage, type: file, options: {path: /etc/grafana/dashboards}}
