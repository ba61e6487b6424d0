# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: notewell_dead_letters_total{service="writer", topic="cleared"}
        values: 0 0 0 1 1 1
      - series: notewell_lag_seconds{service="writer", topic="cleared"}
        values: 0+70x10
    alert_rule_test:
      - {eval_time: 2m, alertname: NotewellDeadLetters, exp_alerts: []}
      - eval_time: 4m
        alertname: NotewellDeadLetters
        exp_alerts:
          - exp_labels: {severity: critical, service: writer, topic: cleared}
            exp_annotations:
              summary: writer gave up on records from cleared
              runbook: docs/monitoring.md#notewelldeadletters
      - {eval_time: 4m, alertname: NotewellConsumerBehind, exp_alerts: []}
      - eval_time: 8m
        alertname: NotewellConsumerBehind
        exp_alerts:
          - exp_labels: {severity: critical, service: writer, topic: cleared}
            exp_annotations:
              summary: writer is over a minute behind on cleared
              runbook: docs/monitoring.md#notewellconsumerbehind
