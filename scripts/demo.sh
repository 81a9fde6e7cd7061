# shellcheck shell=bash
# One story against the running suite, through its REST calls. It removes what it made, and touches nothing else.
source scripts/common.sh
source scripts/install.sh
source scripts/demo/story.sh
source scripts/demo/naming.sh
source scripts/demo/bus.sh
source scripts/demo/gateway.sh

need curl jq
# The secret comes first, because an exported token may have expired or be too narrow.
if [ -n "${SHARDWIRE_AUTH_SECRET:-}" ]; then
  token=$(./dev token --subject demo --lifetime 10m)
elif [ -n "${SHARDWIRE_TOKEN:-}" ]; then
  token=${SHARDWIRE_TOKEN#Bearer }
fi
for url in "$NAMING" "$BUS" "$GATEWAY"; do
  request GET "$url/actuator/health" >/dev/null 2>&1 || fail "nothing answers at $url. Start the suite with ./dev up."
done

trap clean_up EXIT
watcher_catches_up
tree_carries_a_message_once
alert_passes_telemetry
profile_crosses_the_gateway
printf '\nEvery result was as it should be.\n'
