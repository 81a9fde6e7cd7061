#!/usr/bin/env bash
# The image's health check. It speaks HTTP by itself, because a JRE image need not have curl.
set -euo pipefail

exec 3<>"/dev/tcp/127.0.0.1/$SERVER_PORT"
printf 'GET /actuator/health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
read -r _ status _ <&3
[ "$status" = 200 ]
