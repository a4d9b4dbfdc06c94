global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules.yml]
scrape_configs:
  - job_name: inbox-triage
    static_configs:
      - targets: ["triage:9464"]
