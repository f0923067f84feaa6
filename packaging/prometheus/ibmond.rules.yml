# Sample alerts for a scrape job named "ibmond".
#
# ibmond judges links, errors, supplies, fans, temperatures and cables itself, so one rule passes
# all its alarms on, and its thresholds and silences hold here too.
groups:
  - name: ibmond
    rules:
      # The alarm's own severity label stays on the alert. A silenced alarm has the value 0.
      - alert: IbmondAlarm
        expr: ibmond_alarm{severity=~"warning|critical"} == 1
        annotations:
          summary: >-
            {{ $labels.kind }} at {{ or $labels.device $labels.source }}
            {{- with $labels.port_name }}, {{ . }}{{ end }}
            {{- with $labels.item }}, {{ . }}{{ end }}
            {{- with $labels.peer_device }} (to {{ . }}){{ end }}

      # These are notices, which the rule above leaves out, but somebody has to act on them.
      - alert: IbmondNeedsAttention
        expr: ibmond_alarm{severity="notice", kind=~"signal_weak|device_replaced"} == 1
        for: 1h
        annotations:
          summary: >-
            {{ $labels.kind }} at {{ $labels.device }}
            {{- with $labels.port_name }}, {{ . }}{{ end }}; see ibmonctl alarms

      - alert: IbmondDown
        expr: up{job="ibmond"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: ibmond on {{ $labels.instance }} cannot be scraped

      - alert: IbmondDataStale
        expr: ibmond_source_fresh == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: >-
            ibmond on {{ $labels.instance }} has no current readings from {{ $labels.source }}

      - alert: IbmondSweepsOverrun
        expr: ibmond_source_sweep_duration_seconds > ibmond_source_interval_seconds
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Sweeps of {{ $labels.source }} take {{ $value }} s, longer than their interval

      - alert: IbmondMadsTimeOut
        expr: >-
          rate(ibmond_source_mad_timeouts_total[10m])
          / rate(ibmond_source_mads_sent_total[10m]) > 0.05
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the queries on {{ $labels.source }} go unanswered

      - alert: InfinibandLinkFull
        expr: rate(ibmond_port_transmit_bytes_total[5m]) / ibmond_port_rate_bytes_per_second > 0.9
        for: 30m
        labels:
          severity: notice
        annotations:
          summary: >-
            {{ $labels.device }} port {{ $labels.port }} sends at
            {{ $value | humanizePercentage }} of its rate
