# shellcheck shell=bash
# What every command starts from. Scripts run from the root of the checkout, on bash 3.2 or later.
set -euo pipefail

: "${NAMING_PORT:=8081}" "${BUS_PORT:=8082}" "${GATEWAY_PORT:=8083}"
: "${MQTT_PORT:=1883}" "${DNS_PORT:=8600}" "${DEV_REDIS_PORT:=6390}"

say() {
  printf '%s\n' "$*" >&2
}

fail() {
  say "dev: $*"
  exit 1
}
