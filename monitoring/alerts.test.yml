# promtool test rules monitoring/alerts.test.yml
rule_files:
  - alerts.yml

tests:
  - name: a service is down when its last replica fails or vanishes
    interval: 1m
    input_series:
      - series: 'up{job="shardwire", service="naming-service", instance="n1"}'
        values: 1x20
      - series: 'up{job="shardwire", service="naming-service", instance="n2"}'
        values: 0x20
      - series: 'up{job="shardwire", service="bus-router", instance="b1"}'
        values: 1x4 stale
      - series: 'up{job="shardwire", service="p2p-gateway", instance="g1"}'
        values: 1x4 0x15
    alert_rule_test:
      - alertname: ShardwireServiceDown
        eval_time: 4m
        exp_alerts: []
      - alertname: ShardwireServiceDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: shardwire, service: bus-router}
            exp_annotations:
              summary: No replica of bus-router can be scraped.
          - exp_labels: {severity: critical, job: shardwire, service: p2p-gateway}
            exp_annotations:
              summary: No replica of p2p-gateway can be scraped.
      - alertname: ShardwireReplicaUnreachable
        eval_time: 4m
        exp_alerts: []
      - alertname: ShardwireReplicaUnreachable
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: shardwire, service: naming-service, instance: n2}
            exp_annotations:
              summary: n2 is listed, but cannot be scraped.

  - name: a moment without Redis is no outage
    interval: 1m
    input_series:
      - series: 'shardwire_redis_up{job="shardwire", service="bus-router", instance="b1"}'
        values: 1 0 1 1 0x5
    alert_rule_test:
      - alertname: ShardwireRedisUnavailable
        eval_time: 1m
        exp_alerts: []
      - alertname: ShardwireRedisUnavailable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: shardwire, service: bus-router, instance: b1}
            exp_annotations:
              summary: b1 cannot use Redis.

  - name: a full Redis is one alert for a service, also while it comes and goes
    interval: 15s
    input_series:
      - series: 'shardwire_redis_full{job="shardwire", service="p2p-gateway", instance="g1"}'
        values: 0x7 1 0 1 0x20
      - series: 'shardwire_redis_full{job="shardwire", service="p2p-gateway", instance="g2"}'
        values: 0x7 1 0x22
    alert_rule_test:
      - alertname: ShardwireRedisFull
        eval_time: 1m
        exp_alerts: []
      - alertname: ShardwireRedisFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, service: p2p-gateway}
            exp_annotations:
              summary: The Redis of p2p-gateway is full.
      - alertname: ShardwireRedisFull
        eval_time: 5m
        exp_alerts: []

  - name: inboxes are announced before they reach their total
    interval: 1m
    input_series:
      - series: 'shardwire_gateway_mail_bytes{job="shardwire", service="p2p-gateway", instance="g1"}'
        values: 75x9 85x20
      - series: 'shardwire_gateway_mail_max_bytes{job="shardwire", service="p2p-gateway", instance="g1"}'
        values: 100x30
    alert_rule_test:
      - alertname: ShardwireInboxesFilling
        eval_time: 9m
        exp_alerts: []
      - alertname: ShardwireInboxesFilling
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: p2p-gateway}
            exp_annotations:
              summary: All inboxes together are close to refusing messages.

  - name: callers' own mistakes raise nothing
    interval: 1m
    input_series:
      - series: 'shardwire_refused_total{job="shardwire", service="bus-router", instance="b1", code="not-found"}'
        values: 0+600x20
      - series: 'shardwire_refused_total{job="shardwire", service="p2p-gateway", instance="g1", code="unavailable"}'
        values: 0+60x20
      - series: 'shardwire_refused_total{job="shardwire", service="naming-service", instance="n1", code="internal-error"}'
        values: 0x4 1x20
    alert_rule_test:
      - alertname: ShardwireRefusingRequests
        eval_time: 3m
        exp_alerts: []
      - alertname: ShardwireRefusingRequests
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, service: p2p-gateway}
            exp_annotations:
              summary: p2p-gateway keeps refusing requests as unavailable or past a cap.
      - alertname: ShardwireInternalErrors
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: shardwire, service: naming-service, instance: n1, code: internal-error}
            exp_annotations:
              summary: n1 failed a request unexpectedly.
      - alertname: ShardwireInternalErrors
        eval_time: 20m
        exp_alerts: []

  - name: an epoch change is one alert for all replicas
    interval: 1m
    input_series:
      - series: 'shardwire_epoch_changes_total{job="shardwire", service="bus-router", instance="b1"}'
        values: 0x4 1x20
      - series: 'shardwire_epoch_changes_total{job="shardwire", service="bus-router", instance="b2"}'
        values: 0x4 1x20
    alert_rule_test:
      - alertname: ShardwireEpochChanged
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, service: bus-router}
            exp_annotations:
              summary: bus-router began a new epoch, so Redis may have lost writes.
      - alertname: ShardwireEpochChanged
        eval_time: 20m
        exp_alerts: []

  - name: only lasting lag counts
    interval: 1m
    input_series:
      - series: 'shardwire_log_lag_entries{job="shardwire", service="bus-router", instance="b1"}'
        values: 0 5000 0x10
      - series: 'shardwire_log_lag_entries{job="shardwire", service="bus-router", instance="b2"}'
        values: 500x10
    alert_rule_test:
      - alertname: ShardwireLogLagging
        eval_time: 1m
        exp_alerts: []
      - alertname: ShardwireLogLagging
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: shardwire, service: bus-router, instance: b2}
            exp_annotations:
              summary: b2 is behind the log.

  - name: players who went offline are no fault
    interval: 1m
    input_series:
      - series: 'shardwire_dropped_total{job="shardwire", service="p2p-gateway", instance="g1", reason="peer-offline"}'
        values: 0+600x20
      - series: 'shardwire_dropped_total{job="shardwire", service="p2p-gateway", instance="g1", reason="link-lost"}'
        values: 0+60x20
    alert_rule_test:
      - alertname: ShardwireDropping
        eval_time: 5m
        exp_alerts: []
      - alertname: ShardwireDropping
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: p2p-gateway, reason: link-lost}
            exp_annotations:
              summary: p2p-gateway keeps dropping for the reason link-lost.

  - name: caps are announced before they are reached
    interval: 1m
    input_series:
      - series: 'shardwire_bus_backlog_seconds{job="shardwire", service="bus-router", instance="b1"}'
        values: 300x9 500x20
      - series: 'shardwire_gateway_queued_bytes{job="shardwire", service="p2p-gateway", instance="g1", priority="BULK"}'
        values: 25000000x30
      - series: 'shardwire_gateway_queued_bytes{job="shardwire", service="p2p-gateway", instance="g1", priority="NORMAL"}'
        values: 0x9 20000000x20
      - series: 'shardwire_naming_fill_ratio{job="shardwire", service="naming-service", instance="n1", room="servers"}'
        values: 0.7x30
      - series: 'shardwire_naming_fill_ratio{job="shardwire", service="naming-service", instance="n1", room="peers"}'
        values: 0.6x9 0.9x20
      - series: 'shardwire_sockets{job="shardwire", service="p2p-gateway", instance="g1"}'
        values: 30000x9 45000x20
      - series: 'jvm_gc_live_data_size_bytes{job="shardwire", service="p2p-gateway", instance="g1"}'
        values: 50x9 90x20
      - series: 'jvm_gc_max_data_size_bytes{job="shardwire", service="p2p-gateway", instance="g1"}'
        values: 100x30
    alert_rule_test:
      - alertname: ShardwireBusBacklog
        eval_time: 9m
        exp_alerts: []
      - alertname: ShardwireBusBacklog
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: bus-router}
            exp_annotations:
              summary: A bus is close to refusing simulated messages.
      - alertname: ShardwireGatewayQueuesFilling
        eval_time: 9m
        exp_alerts: []
      - alertname: ShardwireGatewayQueuesFilling
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: p2p-gateway, instance: g1}
            exp_annotations:
              summary: The throttle queues of g1 are nearly full.
      - alertname: ShardwireRegistryFilling
        eval_time: 9m
        exp_alerts: []
      - alertname: ShardwireRegistryFilling
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: naming-service, room: peers}
            exp_annotations:
              summary: The registry is close to refusing peers.
      - alertname: ShardwireSocketsFilling
        eval_time: 9m
        exp_alerts: []
      - alertname: ShardwireSocketsFilling
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: shardwire, service: p2p-gateway, instance: g1}
            exp_annotations:
              summary: g1 is close to refusing sockets.
      - alertname: ShardwireHeapFilling
        eval_time: 15m
        exp_alerts: []
      - alertname: ShardwireHeapFilling
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: shardwire, service: p2p-gateway, instance: g1}
            exp_annotations:
              summary: The heap of g1 stays nearly full after collection.
