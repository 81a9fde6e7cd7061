# shellcheck shell=bash
# Starts Redis and the services, watches them and stops them.
source scripts/common.sh
source scripts/install.sh

readonly MODULES=(naming-service bus-router p2p-gateway)
readonly PORTS=("$NAMING_PORT" "$BUS_PORT" "$GATEWAY_PORT")
readonly START_SECONDS=120
readonly CLUSTER_NODES=6

cluster=false
redis_settings=()
names=()
pids=()
port_variables=(NAMING_PORT BUS_PORT GATEWAY_PORT MQTT_PORT DEV_REDIS_PORT)
# Processes whose names start with this may end without stopping the rest.
may_end=none

listening() {
  (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

check_ports() {
  local variable port first last seen=' '
  for variable in "${port_variables[@]}"; do
    first=${!variable}
    [[ $first =~ ^[1-9][0-9]{0,4}$ ]] || fail "$variable is \"$first\", but must be a port from 1 to 65535."
    last=$first
    if $cluster && [ "$variable" = DEV_REDIS_PORT ]; then
      last=$((first + 2 * CLUSTER_NODES - 1))
    fi
    for ((port = first; port <= last; port++)); do
      if [ $port -gt 65535 ]; then
        fail "$variable is $first, but ports end at 65535."
      elif [[ $seen == *" $port "* ]]; then
        fail "$variable takes port $port, which is already given to another part of the suite."
      elif listening $port; then
        fail "port $port is taken. Stop what listens there, or choose another port: $variable=<port> ./dev $(basename "$0" .sh)"
      fi
      seen="$seen$port "
    done
  done
}

start() {
  local name=$1
  shift
  # In a process group of its own it does not hear Ctrl-C, so that stop_all decides the order.
  set -m
  "$@" </dev/null >".dev/$name.log" 2>&1 &
  set +m
  names+=("$name")
  pids+=($!)
}

start_redis() {
  local name=$1 port=$2 folder=$3
  mkdir -p "$folder"
  start "$name" redis-server --bind 127.0.0.1 --port "$port" --dir "$folder" \
    --appendonly yes --save '' --maxmemory-policy noeviction "${@:4}"
  await "$name" listening "$port"
}

start_standalone() {
  start_redis redis "$DEV_REDIS_PORT" "$1"
  redis_settings=(--spring.data.redis.host=127.0.0.1 --spring.data.redis.port="$DEV_REDIS_PORT")
}

start_cluster() {
  # The nodes remember each other's ports, so other ports make another cluster.
  local folder=.dev/cluster/$DEV_REDIS_PORT port nodes=()
  # Nodes that were interrupted while they met could not be joined again.
  [ -f "$folder/created" ] || rm -rf "$folder"
  for ((port = DEV_REDIS_PORT; port < DEV_REDIS_PORT + CLUSTER_NODES; port++)); do
    start_redis "redis-$port" $port "$folder/$port" --cluster-enabled yes --cluster-port $((port + CLUSTER_NODES)) \
      --cluster-node-timeout 5000 --cluster-require-full-coverage no --repl-diskless-sync-delay 0
    nodes+=("127.0.0.1:$port")
  done
  if [ ! -f "$folder/created" ]; then
    redis-cli --cluster create "${nodes[@]}" --cluster-replicas 1 --cluster-yes >.dev/cluster.log 2>&1 ||
      fail "the cluster could not be created. The log is .dev/cluster.log."
    touch "$folder/created"
  fi
  redis_settings=(--spring.data.redis.cluster.nodes="$(IFS=, && echo "${nodes[*]}")")
}

start_service() {
  # A copy, because a later build would replace the jar under the running JVM.
  cp "$1/target/$1.jar" .dev/
  start "$1" java -jar ".dev/$1.jar" --server.address=127.0.0.1 --server.port="$2" \
    "${redis_settings[@]}" --shardwire.naming.urls="http://127.0.0.1:$NAMING_PORT" --shardwire.mqtt.port="$MQTT_PORT" \
    --shardwire.consoles.naming="http://localhost:$NAMING_PORT" --shardwire.consoles.bus="http://localhost:$BUS_PORT" \
    --shardwire.consoles.gateway="http://localhost:$GATEWAY_PORT"
}

# Last started, first stopped: each part still has what it needs to leave cleanly.
stop_all() {
  local i
  trap '' INT TERM HUP
  for ((i = ${#pids[@]} - 1; i >= 0; i--)); do
    kill "${pids[i]}" 2>/dev/null || true
    wait "${pids[i]}" 2>/dev/null || true
  done
  say "Stopped."
}

fail_if_any_ended() {
  local i
  for i in "${!pids[@]}"; do
    if [[ ${names[i]} == "$may_end"* ]]; then
      continue
    fi
    if ! kill -0 "${pids[i]}" 2>/dev/null; then
      tail -n 20 ".dev/${names[i]}.log" >&2
      fail "${names[i]} has ended. Its log is .dev/${names[i]}.log."
    fi
  done
}

healthy() {
  curl --silent --fail --noproxy '*' --max-time 2 --output /dev/null "http://127.0.0.1:$1/actuator/health"
}

await() {
  local name=$1 deadline=$((SECONDS + START_SECONDS))
  shift
  until "$@"; do
    fail_if_any_ended
    [ $SECONDS -lt $deadline ] || fail "$name is not healthy after $START_SECONDS s. Its log is .dev/$name.log."
    sleep 0.2
  done
}

# build_and_start REDIS_FOLDER [FURTHER_MODULE...]
build_and_start() {
  local i modules=("${MODULES[@]}" "${@:2}")
  check_ports
  need jdk-17 mvn redis-server curl jq

  say "Building. The first time, Maven also downloads its libraries, which can take a few minutes."
  mvn -B -q -Dquick -Dmaven.test.skip=true -pl "$(IFS=, && echo "${modules[*]}")" -am package

  say "Starting..."
  check_ports
  trap stop_all EXIT
  trap 'exit 0' INT TERM HUP
  if $cluster; then
    start_cluster
  else
    start_standalone "$1"
  fi
  for i in "${!MODULES[@]}"; do
    start_service "${MODULES[i]}" "${PORTS[i]}"
  done
  for i in "${!MODULES[@]}"; do
    await "${MODULES[i]}" healthy "${PORTS[i]}"
  done
}

# run_until_stopped MAY_END
run_until_stopped() {
  may_end=$1
  while sleep 1; do
    fail_if_any_ended
  done
}
