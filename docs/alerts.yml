# Example alert rules for Prometheus. monitoring.md describes the metrics.
groups:
  - name: hotboard
    rules:
      - alert: HotboardDown
        expr: up{job="hotboard"} == 0 or absent(up{job="hotboard"})
        for: 2m
        annotations:
          summary: "Prometheus cannot scrape hotboard {{ $labels.instance }}"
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
        expr: max by (topic) (hotboard_stalled_lanes) > 0
        for: 5m
        annotations:
          summary: "{{ $value }} lanes of {{ $labels.topic }} have records and do not move"
      - alert: HotboardRecordsExpired
        expr: max by (topic) (hotboard_expired_timestamp_seconds) > time() - 86400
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
