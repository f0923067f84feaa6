# For `promtool test rules`. Each rule meets a case that fires it and one that must not.
rule_files: [../../../packaging/prometheus/ibmond.rules.yml]

tests:
  - interval: 1m
    input_series:
      - series: >-
          ibmond_alarm{id="1", kind="link_down", severity="warning", source="IB", device="leaf1",
          port_name="port 8", peer_device="spine1"}
        values: 1 1 stale
      - series: ibmond_alarm{id="2", kind="no_master_sm", severity="critical", source="IB"}
        values: 1 0 0
      - series: ibmond_alarm{id="3", kind="link_down", severity="notice", source="IB"}
        values: 1 1 1
    alert_rule_test:
      - alertname: IbmondAlarm
        eval_time: 0m
        exp_alerts:
          - exp_labels: {id: "1", kind: link_down, severity: warning, source: IB, device: leaf1,
                         port_name: port 8, peer_device: spine1}
            exp_annotations: {summary: "link_down at leaf1, port 8 (to spine1)"}
          - exp_labels: {id: "2", kind: no_master_sm, severity: critical, source: IB}
            exp_annotations: {summary: no_master_sm at IB}
      - alertname: IbmondAlarm
        eval_time: 2m

  - interval: 1m
    input_series:
      - series: ibmond_alarm{kind="signal_weak", severity="notice", device="a", port_name="port 8"}
        values: 1x70
      - series: ibmond_alarm{kind="link_down", severity="notice", device="b"}
        values: 1x70
    alert_rule_test:
      - alertname: IbmondNeedsAttention
        eval_time: 65m
        exp_alerts:
          - exp_labels: {kind: signal_weak, severity: notice, device: a, port_name: port 8}
            exp_annotations: {summary: "signal_weak at a, port 8; see ibmonctl alarms"}

  - interval: 1m
    input_series:
      - series: up{job="ibmond", instance="gone"}
        values: 0x5
      - series: up{job="ibmond", instance="restarted"}
        values: 1 1 1 0 1
      - series: up{job="node", instance="other"}
        values: 0x5
      - series: ibmond_source_fresh{instance="a", source="IB"}
        values: 0x5
      - series: ibmond_source_fresh{instance="a", source="host"}
        values: 1x5
    alert_rule_test:
      - alertname: IbmondDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: ibmond, instance: gone, severity: critical}
            exp_annotations: {summary: ibmond on gone cannot be scraped}
      - alertname: IbmondDataStale
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: a, source: IB, severity: critical}
            exp_annotations: {summary: ibmond on a has no current readings from IB}

  - interval: 1m
    input_series:
      - {series: 'ibmond_source_interval_seconds{source="bad"}', values: 10x40}
      - {series: 'ibmond_source_interval_seconds{source="good"}', values: 10x40}
      - {series: 'ibmond_source_sweep_duration_seconds{source="bad"}', values: 12x40}
      - {series: 'ibmond_source_sweep_duration_seconds{source="good"}', values: 9x40}
      - {series: 'ibmond_source_mads_sent_total{source="bad"}', values: 0+1000x40}
      - {series: 'ibmond_source_mads_sent_total{source="good"}', values: 0+1000x40}
      - {series: 'ibmond_source_mad_timeouts_total{source="bad"}', values: 0+100x40}
      - {series: 'ibmond_source_mad_timeouts_total{source="good"}', values: 0+10x40}
      - {series: 'ibmond_port_rate_bytes_per_second{device="leaf1", port="1"}', values: 100x40}
      - {series: 'ibmond_port_rate_bytes_per_second{device="leaf1", port="2"}', values: 100x40}
      - {series: 'ibmond_port_transmit_bytes_total{device="leaf1", port="1"}', values: 0+5700x40}
      - {series: 'ibmond_port_transmit_bytes_total{device="leaf1", port="2"}', values: 0+4800x40}
    alert_rule_test:
      - alertname: IbmondSweepsOverrun
        eval_time: 40m
        exp_alerts:
          - exp_labels: {source: bad, severity: warning}
            exp_annotations: {summary: "Sweeps of bad take 12 s, longer than their interval"}
      - alertname: IbmondMadsTimeOut
        eval_time: 40m
        exp_alerts:
          - exp_labels: {source: bad, severity: warning}
            exp_annotations: {summary: 10% of the queries on bad go unanswered}
      - alertname: InfinibandLinkFull
        eval_time: 40m
        exp_alerts:
          - exp_labels: {device: leaf1, port: "1", severity: notice}
            exp_annotations: {summary: leaf1 port 1 sends at 95% of its rate}
