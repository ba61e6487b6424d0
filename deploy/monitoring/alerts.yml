groups:
  - name: notewell
    rules:
      - alert: NotewellServiceDown
        expr: up{job="notewell"} == 0 or absent(up{job="notewell"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A Notewell process does not answer"
          runbook: docs/monitoring.md#notewellservicedown
      - alert: NotewellConsumerBehind
        expr: max by (service, topic) (notewell_lag_seconds) > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} is over a minute behind on {{ $labels.topic }}"
          runbook: docs/monitoring.md#notewellconsumerbehind
      - alert: NotewellDeadLetters
        expr: sum by (service, topic) (increase(notewell_dead_letters_total[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} gave up on records from {{ $labels.topic }}"
          runbook: docs/monitoring.md#notewelldeadletters
      - alert: NotewellSlowReceipts
        expr: histogram_quantile(0.95, sum by (le) (rate(notewell_turn_to_receipt_seconds_bucket[10m]))) > 15
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Turns take over 15 seconds to get their receipt"
          runbook: docs/monitoring.md#notewellslowreceipts
      - alert: NotewellIndexBehind
        expr: max(min_over_time(notewell_index_backlog[15m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The vector index has been behind for 20 minutes"
          runbook: docs/monitoring.md#notewellindexbehind
      - alert: NotewellRemindersLate
        expr: histogram_quantile(0.99, sum by (le) (rate(notewell_reminder_lateness_seconds_bucket[10m]))) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Reminders fire over a minute late"
          runbook: docs/monitoring.md#notewellreminderslate
      - alert: NotewellDeliveriesFailed
        expr: sum by (target) (increase(notewell_deliveries_total{outcome="failed"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Deliveries to {{ $labels.target }} have failed for good"
          runbook: docs/monitoring.md#notewelldeliveriesfailed
      - alert: NotewellModelFailing
        expr: sum(rate(notewell_model_turns_total{outcome!~"answered|gated|budget_spent|too_long"}[15m])) > 0.2 * sum(rate(notewell_model_turns_total{outcome!="gated"}[15m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over a fifth of language model calls fall back to the local extractor"
          runbook: docs/monitoring.md#notewellmodelfailing
      - alert: NotewellRequestsFailing
        expr: sum(rate(notewell_http_seconds_count{status=~"5.."}[5m])) > 0.01 * sum(rate(notewell_http_seconds_count[5m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of requests fail"
          runbook: docs/monitoring.md#notewellrequestsfailing
