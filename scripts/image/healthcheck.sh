#!/usr/bin/env bash
# Passes if the service answers a path with 200. It speaks HTTP by itself, because a JRE image need not have curl.
set -euo pipefail

exec 3<>"/dev/tcp/127.0.0.1/$SERVER_PORT"
printf 'GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' "${1:-/actuator/health}" >&3
read -r _ status _ <&3
[ "$status" = 200 ]
