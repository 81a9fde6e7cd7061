# shellcheck shell=bash
# Builds the jars, then runs them on a private Redis, or with --cluster on a private cluster. Data and logs are kept in .dev/.
source scripts/suite.sh

for option; do
  [ "$option" = --cluster ] || fail "up has no option \"$option\". Its only option is --cluster."
  cluster=true
done
port_variables+=(DNS_PORT)
export SHARDWIRE_DNS_PORT=$DNS_PORT
build_and_start .dev/redis

printf '\nShardwire is up.\n\n  %-15s %-23s %s\n' '' Console 'Swagger UI'
for i in "${!MODULES[@]}"; do
  url=http://localhost:${PORTS[i]}/
  printf '  %-15s %-23s %sswagger-ui.html\n' "${MODULES[i]}" "$url" "$url"
done
printf '\nThe router takes MQTT on port %s.\n' "$MQTT_PORT"
printf 'DNS answers on port %s, as in: dig @127.0.0.1 -p %s bus-router.service.shardwire SRV\n' "$DNS_PORT" "$DNS_PORT"
if [ -n "${SHARDWIRE_AUTH_SECRET:-}" ]; then
  printf '\nSHARDWIRE_AUTH_SECRET is set, so every call needs a token. ./dev token mints one.\n'
fi
printf '\nTry ./dev demo or ./dev cli in another terminal. Logs are in .dev/. Ctrl-C stops everything.\n'

# A cluster outlives its nodes, and killing one is how to see that.
run_until_stopped redis-
