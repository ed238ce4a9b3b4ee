# Prometheus alert rules for nodes that are scraped under the job name "soden".
groups:
  - name: soden
    rules:
      - alert: SodenDown
        expr: up{job="soden"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not answer. See its log." }
      - alert: SodenNotReady
        expr: soden_ready == 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} says unknown in place of clear. Run soden doctor." }
      - alert: SodenDiskFilling
        expr: soden_disk_free_bytes < soden_store_bytes / 2 or soden_disk_free_bytes < 256 * 2^20
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} has little room left. On a full disk it takes no updates." }
      - alert: SodenLenderStale
        expr: soden_stale == 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "The latest listings of {{ $labels.lender }} may be missing. Run soden doctor." }
      - alert: SodenFeedStalled
        expr: soden_lag_updates > 0 and changes(soden_clock[5m]) == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Updates of {{ $labels.lender }} are not being applied. See soden status." }
      - alert: SodenFollowerLost
        expr: soden_follower_connected == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The follower {{ $labels.follower }} has no link to its node." }
      - alert: SodenChecksSlow
        expr: histogram_quantile(0.99, rate(soden_check_duration_seconds_bucket[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Checks are slow at {{ $labels.instance }}. The store may not fit in memory." }
      - alert: SodenClientsRefused
        expr: rate(soden_client_refusals_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} turns clients away for want of {{ $labels.shortage }}. Its log names them." }
      - alert: SodenFilterLeaking
        expr: rate(soden_filter_false_positives_total[1h]) > 0.05 * rate(soden_filter_unlisted_total[1h]) and increase(soden_filter_unlisted_total[1h]) > 10000
        labels: { severity: info }
        annotations: { summary: "Many clear checks reach the tables. Answers stay right, but are slower." }
      - alert: SodenWarning
        expr: soden_warnings > 0
        for: 30m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} has a warning. See soden status." }
      - alert: SodenDisputeWaiting
        expr: min_over_time(soden_open_disputes[2d]) > 0
        for: 2d
        labels: { severity: info }
        annotations: { summary: "Disputes have awaited review for days. See soden dispute list." }
