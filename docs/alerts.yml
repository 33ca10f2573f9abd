# Example alert rules for Prometheus. monitoring.md describes the metrics.
groups:
  - name: hotboard
    rules:
      - alert: HotboardPartDown
        expr: hotboard_part_up == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} cannot reach {{ $labels.part }}"
      - alert: HotboardBoardsAreLate
        expr: histogram_quantile(0.99, sum by (topic, le) (rate(hotboard_freshness_seconds_bucket[5m]))) > 2.5
        for: 10m
        annotations:
          summary: "Records of {{ $labels.topic }} wait for more than 2.5 seconds"
      - alert: HotboardStageIsStuck
        expr: >
          max by (topic) (min_over_time(hotboard_lag_records[5m])) > 16
          unless sum by (topic) (increase(hotboard_freshness_seconds_count[5m])) > 0
        annotations:
          summary: "{{ $labels.topic }} has records, and no replica has handled any for 5 minutes"
      - alert: HotboardRecordsExpired
        expr: delta(hotboard_expired_records[1h]) > 0
        annotations:
          summary: "Kafka dropped records of {{ $labels.topic }} before they were counted"
      - alert: HotboardDeadLetters
        expr: sum by (topic) (increase(hotboard_dead_lettered_total[15m])) > 0
        annotations:
          summary: "Records of {{ $labels.topic }} were refused; run hotboard dead-letters list"
      - alert: HotboardJobFailed
        expr: max by (name) (hotboard_job_failed) == 1
        annotations:
          summary: "The last run of {{ $labels.name }} failed"
      - alert: HotboardRequestsFail
        expr: >
          sum(rate(hotboard_http_request_seconds_count{status=~"5.."}[5m]))
          / sum(rate(hotboard_http_request_seconds_count[5m])) > 0.01
        for: 5m
        annotations:
          summary: More than 1% of requests get a 5xx
