# The suite for one machine. It asks for no tokens, so its ports are published on 127.0.0.1 only.
x-service: &service
  restart: unless-stopped
  read_only: true
  # Netty unpacks its native transport here, and must be able to load it.
  tmpfs:
    - /tmp:exec
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
  mem_limit: 1g
  depends_on:
    redis:
      condition: service_healthy

x-settings: &settings
  SPRING_DATA_REDIS_HOST: redis
  SPRING_DATA_REDIS_PORT: '6379'
  SHARDWIRE_NAMING_URLS: http://naming-service:8081
  # For the shardwire command, as in: docker compose exec bus-router shardwire peers
  SHARDWIRE_BUS_URLS: http://bus-router:8082
  SHARDWIRE_GATEWAY_URLS: http://p2p-gateway:8083
  SHARDWIRE_AUTH_TRUSTED_NETWORK: 'true'
  SHARDWIRE_AUTH_ALLOWED_HOSTS: naming-service,bus-router,p2p-gateway
  SHARDWIRE_CONSOLES_NAMING: http://localhost:${NAMING_PORT:-8081}
  SHARDWIRE_CONSOLES_BUS: http://localhost:${BUS_PORT:-8082}
  SHARDWIRE_CONSOLES_GATEWAY: http://localhost:${GATEWAY_PORT:-8083}

name: shardwire

services:
  bus-router:
    build:
      context: .
      args:
        SERVICE: bus-router
    environment:
      <<: *settings
      SERVER_PORT: '8082'
      SHARDWIRE_ADVERTISED_URL: http://bus-router:8082
      SHARDWIRE_MQTT_PORT: '1883'
    ports:
      - '127.0.0.1:${BUS_PORT:-8082}:8082'
      - '127.0.0.1:${MQTT_PORT:-1883}:1883'
    <<: *service

  naming-service:
    build:
      context: .
      args:
        SERVICE: naming-service
    environment:
      <<: *settings
      SERVER_PORT: '8081'
      SHARDWIRE_ADVERTISED_URL: http://naming-service:8081
      SHARDWIRE_DNS_PORT: '8600'
    ports:
      - '127.0.0.1:${DNS_PORT:-8600}:8600'
      - '127.0.0.1:${DNS_PORT:-8600}:8600/udp'
      - '127.0.0.1:${NAMING_PORT:-8081}:8081'
    <<: *service

  p2p-gateway:
    build:
      context: .
      args:
        SERVICE: p2p-gateway
    environment:
      <<: *settings
      SERVER_PORT: '8083'
      SHARDWIRE_ADVERTISED_URL: http://p2p-gateway:8083
    ports:
      - '127.0.0.1:${GATEWAY_PORT:-8083}:8083'
    <<: *service

  redis:
    image: redis:7.4-alpine
    volumes:
      - redis-data:/data
    # Redis's own defaults would have it rewrite and compress a busy log without pause.
    command: [redis-server, --appendonly, 'yes', --auto-aof-rewrite-percentage, '300', --auto-aof-rewrite-min-size, 512mb, --rdbcompression, 'no', --save, '', --maxmemory, 1gb, --maxmemory-policy, noeviction]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      timeout: 3s
      start_period: 60s

volumes:
  redis-data:
