# Finds every replica of the three services through the naming service, and scrapes it.
# The token needs the scopes `naming:read metrics`. In local mode, remove both `authorization` blocks.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: shardwire
    metrics_path: /actuator/prometheus
    authorization:
      credentials_file: scrape-token
    http_sd_configs:
      - url: http://localhost:8081/v1/prometheus/targets?service=naming-service&service=bus-router&service=p2p-gateway
        refresh_interval: 15s
        authorization:
          # Older releases of Prometheus do not default to it here.
          type: Bearer
          credentials_file: scrape-token
    relabel_configs:
      - source_labels: [__meta_shardwire_service]
        target_label: service
