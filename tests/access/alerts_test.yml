rule_files: [../../packaging/alerts.yml]
tests:
  - name: a feed that has stopped raises an alert, and one that is only busy does not
    interval: 1m
    input_series:
      - { series: 'soden_lag_updates{lender="stuck"}', values: 3x20 }
      - { series: 'soden_clock{lender="stuck"}', values: 7x20 }
      - { series: 'soden_lag_updates{lender="busy"}', values: 3x20 }
      - { series: 'soden_clock{lender="busy"}', values: 7+5x20 }
    alert_rule_test:
      - eval_time: 15m
        alertname: SodenFeedStalled
        exp_alerts:
          - exp_labels: { severity: warning, lender: stuck }
            exp_annotations: { summary: Updates of stuck are not being applied. See soden status. }
