# promtool test rules rules_test.yml. Each alert is quiet while all is well, and fires once it is not.
rule_files: [rules.yml]
evaluation_interval: 10m
tests:
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_oldest_emergency_seconds{level="1"}', values: 600x59 1000x240}
      - {series: 'inbox_triage_oldest_emergency_seconds{level="2"}', values: 7200x300}
    alert_rule_test:
      - {alertname: EmergencyUnanswered, eval_time: 55m}
      - alertname: EmergencyUnanswered
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: clinic, level: "1"}
            exp_annotations:
              summary: An emergency has waited too long.
              runbook: docs/runbook.md#emergencyunanswered
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_overdue_now', values: 5x59 30x240}
    alert_rule_test:
      - {alertname: OverdueBacklog, eval_time: 55m}
      - alertname: OverdueBacklog
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: clinic}
            exp_annotations:
              summary: Over 20 messages are past their due time.
              runbook: docs/runbook.md#overduebacklog
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_items_total', values: 0+100x300}
      - {series: 'inbox_triage_needs_review_items_total', values: 0+5x59 300+80x240}
    alert_rule_test:
      - {alertname: NeedsReviewHigh, eval_time: 55m}
      - alertname: NeedsReviewHigh
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Over a quarter of the items need review.
              runbook: docs/runbook.md#needsreviewhigh
  - interval: 1h
    input_series:
      - {series: 'inbox_triage_score_count', values: 0+100x40}
      - {series: 'inbox_triage_score_sum', values: 0+4000x23 96000+8000x16}
    alert_rule_test:
      - {alertname: ScoreDrift, eval_time: 23h}
      - alertname: ScoreDrift
        eval_time: 40h
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: The day's mean score is over 5 points from the fortnight's.
              runbook: docs/runbook.md#scoredrift
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_cache_misses_total', values: 0+100x300}
      - {series: 'inbox_triage_requests_total{method="OverrideLevel"}', values: 0+5x59 300+80x240}
    alert_rule_test:
      - {alertname: OverridesHigh, eval_time: 55m}
      - alertname: OverridesHigh
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Clinicians override the model often.
              runbook: docs/runbook.md#overrideshigh
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_part_up{part="embedded"}', values: 1x59 stale}
    alert_rule_test:
      - {alertname: NoReplica, eval_time: 55m}
      - alertname: NoReplica
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page, part: embedded}
            exp_annotations:
              summary: No replica is being scraped.
              runbook: docs/runbook.md#noreplica
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_part_up{part="embedded", instance="a"}', values: 1x59 0x240}
      - {series: 'inbox_triage_part_up{part="triton", instance="a"}', values: 0x300}
    alert_rule_test:
      - {alertname: NoModel, eval_time: 55m}
      - alertname: NoModel
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page, instance: a}
            exp_annotations:
              summary: A replica has no working model.
              runbook: docs/runbook.md#nomodel
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_part_up{part="database"}', values: 1x59 0x240}
    alert_rule_test:
      - {alertname: PartDown, eval_time: 55m}
      - alertname: PartDown
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page, part: database}
            exp_annotations:
              summary: A part fails its check.
              runbook: docs/runbook.md#partdown
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_faults_total{reason="TRITON_TIMEOUT"}', values: 0x59 1+1x240}
    alert_rule_test:
      - {alertname: TritonErrors, eval_time: 55m}
      - alertname: TritonErrors
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Sorts keep falling back from Triton.
              runbook: docs/runbook.md#tritonerrors
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_requests_total', values: 0+100x300}
      - {series: 'inbox_triage_errors_total{code="RESOURCE_EXHAUSTED"}', values: 0x59 10+10x240}
      - {series: 'inbox_triage_errors_total{code="INVALID_ARGUMENT"}', values: 0+10x300}
    alert_rule_test:
      - {alertname: CallsFailing, eval_time: 55m}
      - alertname: CallsFailing
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page, code: RESOURCE_EXHAUSTED}
            exp_annotations:
              summary: Over 1% of calls are refused or fail.
              runbook: docs/runbook.md#callsfailing
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_audit_waiting', values: 0x59 7x240}
    alert_rule_test:
      - {alertname: AuditWaiting, eval_time: 55m}
      - alertname: AuditWaiting
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Audit records wait on a replica's disk.
              runbook: docs/runbook.md#auditwaiting
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_audit_lost_total', values: 0x59 1x240}
    alert_rule_test:
      - {alertname: AuditLost, eval_time: 55m}
      - alertname: AuditLost
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Audit records were lost.
              runbook: docs/runbook.md#auditlost
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_sync_last_success_timestamp_seconds{instance="a"}', values: 0+60x59 3600x240}
    alert_rule_test:
      - {alertname: SyncStale, eval_time: 55m}
      - alertname: SyncStale
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page, instance: a}
            exp_annotations:
              summary: The EHR's inbox has not been sorted for ten minutes.
              runbook: docs/runbook.md#syncstale
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_sync_last_success_timestamp_seconds', values: 0+60x59 stale}
    alert_rule_test:
      - {alertname: SyncGone, eval_time: 55m}
      - alertname: SyncGone
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A sync process ran today, and none runs now.
              runbook: docs/runbook.md#syncgone
  - interval: 1m
    input_series:
      - {series: 'inbox_triage_alerts_pending', values: 0x59 2x240}
    alert_rule_test:
      - {alertname: AlertsUndelivered, eval_time: 55m}
      - alertname: AlertsUndelivered
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Emergency alerts are not reaching the webhook.
              runbook: docs/runbook.md#alertsundelivered
