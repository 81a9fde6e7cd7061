# shellcheck shell=bash
# Runs examples/arena on services of its own, in token mode. Its data is kept in .dev/arena.
source scripts/suite.sh

: "${ARENA_PORT:=8080}"
port_variables+=(ARENA_PORT)
readonly ZONES=(zone-1 zone-2)
readonly NAMING_URL=http://127.0.0.1:$NAMING_PORT
readonly PAGE=http://localhost:$ARENA_PORT

random_key() {
  od -An -N"$1" -tx1 /dev/urandom | tr -d ' \n'
}

has_logged() {
  grep -qs "$2" ".dev/$1.log"
}

[ $# -eq 0 ] || fail "example has no option \"$1\"."
SHARDWIRE_AUTH_SECRET=$(random_key 32)
export SHARDWIRE_AUTH_SECRET SHARDWIRE_AUTH_ALLOWED_ORIGINS=$PAGE,http://127.0.0.1:$ARENA_PORT
build_and_start .dev/arena examples/arena/lobby examples/arena/zone cli
cp examples/arena/*/target/arena-{lobby,zone}.jar .dev/

operator_key=$(random_key 16)
rm -f .dev/lobby.log .dev/zone-?.log
ARENA_OPERATOR_KEY=$operator_key start lobby java -jar .dev/arena-lobby.jar --server.address=127.0.0.1 \
  --server.port="$ARENA_PORT" --shardwire.naming.urls="$NAMING_URL" --arena.gateway-url="http://127.0.0.1:$GATEWAY_PORT"
for zone in "${ZONES[@]}"; do
  token=$(./dev token --subject "$zone" --scopes naming:read,naming:write,bus:admin,bus:subscribe,bus:publish \
    --service zone --service bus-router --bus /arena --lifetime 30d)
  # A zone gets a token of its own, and not the secret.
  ARENA_TOKEN=$token start "$zone" env -u SHARDWIRE_AUTH_SECRET java -jar .dev/arena-zone.jar "$zone" "$NAMING_URL"
done
await lobby has_logged lobby 'Started Lobby'
for zone in "${ZONES[@]}"; do
  await "$zone" has_logged "$zone" 'is open'
done

cat <<TEXT

The arena is open at $PAGE/
Open it in two windows, under two names. Then try these in another terminal:

  Kill zone-1:  kill -9 ${pids[${#pids[@]} - ${#ZONES[@]}]}
  Ban Bob:      curl $PAGE/bans -H 'Operator-Key: $operator_key' -d name=Bob -d reason=Cheating

Logs are in .dev/. Ctrl-C stops everything.
TEXT
run_until_stopped zone-
