# Each alert has a section in docs/runbook.md. Send severity `clinic` to the nurse on duty, and `page` to operations.
groups:
  - name: inbox-triage
    rules:
      - record: inbox_triage:needs_review_share:1h
        expr: sum(rate(inbox_triage_needs_review_items_total[1h])) / sum(rate(inbox_triage_items_total[1h]))
      - record: inbox_triage:mean_score:1d
        expr: sum(rate(inbox_triage_score_sum[1d])) / sum(rate(inbox_triage_score_count[1d]))
      - record: inbox_triage:mean_score:14d
        expr: sum(rate(inbox_triage_score_sum[14d])) / sum(rate(inbox_triage_score_count[14d]))
      - record: inbox_triage:overrides_per_new_text:1d
        expr: >-
          sum(rate(inbox_triage_requests_total{method=~"Override.*"}[1d]))
          / sum(rate(inbox_triage_cache_misses_total[1d]))

      - alert: EmergencyUnanswered
        expr: >-
          max by (level) (inbox_triage_oldest_emergency_seconds{level="1"} > 15 * 60
          or inbox_triage_oldest_emergency_seconds{level="2"} > 4 * 3600)
        labels: {severity: clinic}
        annotations:
          summary: An emergency has waited too long.
          runbook: docs/runbook.md#emergencyunanswered

      - alert: OverdueBacklog
        expr: max(inbox_triage_overdue_now) > 20
        for: 30m
        labels: {severity: clinic}
        annotations:
          summary: Over 20 messages are past their due time.
          runbook: docs/runbook.md#overduebacklog

      - alert: NeedsReviewHigh
        expr: inbox_triage:needs_review_share:1h > 0.25
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Over a quarter of the items need review.
          runbook: docs/runbook.md#needsreviewhigh

      - alert: ScoreDrift
        expr: abs(inbox_triage:mean_score:1d - inbox_triage:mean_score:14d) > 5
        for: 2h
        labels: {severity: ticket}
        annotations:
          summary: The day's mean score is over 5 points from the fortnight's.
          runbook: docs/runbook.md#scoredrift

      - alert: OverridesHigh
        expr: inbox_triage:overrides_per_new_text:1d > 0.15
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: Clinicians override the model often.
          runbook: docs/runbook.md#overrideshigh

      - alert: NoReplica
        expr: absent(inbox_triage_part_up{part="embedded"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No replica is being scraped.
          runbook: docs/runbook.md#noreplica

      - alert: NoModel
        expr: max by (instance) (inbox_triage_part_up{part=~"embedded|triton"}) == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A replica has no working model.
          runbook: docs/runbook.md#nomodel

      - alert: PartDown
        expr: min by (part) (inbox_triage_part_up) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A part fails its check.
          runbook: docs/runbook.md#partdown

      - alert: TritonErrors
        expr: sum(rate(inbox_triage_faults_total{reason=~"TRITON.*"}[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Sorts keep falling back from Triton.
          runbook: docs/runbook.md#tritonerrors

      - alert: CallsFailing
        expr: >-
          sum by (code) (rate(inbox_triage_errors_total{code=~"INTERNAL|RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED"}[5m]))
          > 0.01 * scalar(sum(rate(inbox_triage_requests_total[5m])))
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 1% of calls are refused or fail.
          runbook: docs/runbook.md#callsfailing

      - alert: AuditWaiting
        expr: max(inbox_triage_audit_waiting) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Audit records wait on a replica's disk.
          runbook: docs/runbook.md#auditwaiting

      - alert: AuditLost
        expr: sum(increase(inbox_triage_audit_lost_total[6h])) > 0
        labels: {severity: page}
        annotations:
          summary: Audit records were lost.
          runbook: docs/runbook.md#auditlost

      - alert: SyncStale
        expr: time() - max by (instance) (inbox_triage_sync_last_success_timestamp_seconds) > 600
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The EHR's inbox has not been sorted for ten minutes.
          runbook: docs/runbook.md#syncstale

      - alert: SyncGone
        expr: >-
          count(max_over_time(inbox_triage_sync_last_success_timestamp_seconds[1d]))
          unless count(inbox_triage_sync_last_success_timestamp_seconds)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A sync process ran today, and none runs now.
          runbook: docs/runbook.md#syncgone

      - alert: AlertsUndelivered
        expr: max(inbox_triage_alerts_pending) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Emergency alerts are not reaching the webhook.
          runbook: docs/runbook.md#alertsundelivered
