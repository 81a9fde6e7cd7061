# The thresholds on sizes are about four fifths of the default caps: change them with the caps.
groups:
  - name: shardwire
    rules:
      # A replica that dies also leaves the list of targets, so `up == 0` alone would miss it.
      - alert: ShardwireServiceDown
        expr: >-
          absent(up{job="shardwire", service="naming-service"})
          or absent(up{job="shardwire", service="bus-router"})
          or absent(up{job="shardwire", service="p2p-gateway"})
          or max by (job, service) (up{job="shardwire"}) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "No replica of {{ $labels.service }} can be scraped."

      - alert: ShardwireReplicaUnreachable
        expr: up{job="shardwire"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is listed, but cannot be scraped."

      - alert: ShardwireRedisUnavailable
        expr: shardwire_redis_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis."

      # A Redis at its limit may be found full only now and then.
      - alert: ShardwireRedisFull
        expr: max by (service) (max_over_time(shardwire_redis_full[1m])) == 1
        labels:
          severity: critical
        annotations:
          summary: "The Redis of {{ $labels.service }} is full."

      - alert: ShardwireRefusingRequests
        expr: sum by (service) (rate(shardwire_refused_total{code=~"unavailable|too-many"}[2m])) > 0.5
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.service }} keeps refusing requests as unavailable or past a cap."

      - alert: ShardwireInternalErrors
        expr: increase(shardwire_refused_total{code="internal-error"}[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} failed a request unexpectedly."

      - alert: ShardwireEpochChanged
        expr: max by (service) (increase(shardwire_epoch_changes_total[10m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.service }} began a new epoch, so Redis may have lost writes."

      - alert: ShardwireLogLagging
        expr: shardwire_log_lag_entries > 100
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is behind the log."

      - alert: ShardwireDropping
        expr: >-
          sum by (service, reason)
          (rate(shardwire_dropped_total{reason!~"ignored|peer-offline|no-handler|inbox-removed"}[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.service }} keeps dropping for the reason {{ $labels.reason }}."

      - alert: ShardwireBusBacklog
        expr: max by (service) (shardwire_bus_backlog_seconds) > 480
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "A bus is close to refusing simulated messages."

      - alert: ShardwireGatewayQueuesFilling
        expr: sum by (service, instance) (shardwire_gateway_queued_bytes) > 38 * 1024 * 1024
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The throttle queues of {{ $labels.instance }} are nearly full."

      - alert: ShardwireInboxesFilling
        expr: max by (service) (shardwire_gateway_mail_bytes / shardwire_gateway_mail_max_bytes) > 0.8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "All inboxes together are close to refusing messages."

      - alert: ShardwireRegistryFilling
        expr: max by (service, room) (shardwire_naming_fill_ratio) > 0.8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The registry is close to refusing {{ $labels.room }}."

      - alert: ShardwireSocketsFilling
        expr: shardwire_sockets > 40000
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is close to refusing sockets."

      - alert: ShardwireHeapFilling
        expr: jvm_gc_live_data_size_bytes{job="shardwire"} / jvm_gc_max_data_size_bytes > 0.85
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The heap of {{ $labels.instance }} stays nearly full after collection."
