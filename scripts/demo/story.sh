# shellcheck shell=bash
# The demo's vocabulary: make a call, show its result, and stop if it is wrong.

# shellcheck disable=SC2034 # The chapters use them.
readonly NAMING=http://127.0.0.1:$NAMING_PORT BUS=http://127.0.0.1:$BUS_PORT GATEWAY=http://127.0.0.1:$GATEWAY_PORT
readonly RUN=$RANDOM$RANDOM

token=
reply=
leftovers=()

chapter() {
  printf '\n%s\n' "$1"
}

tell() {
  printf '  %s\n' "$*"
}

# request METHOD URL [JSON] prints the body, then the status on a line of its own.
request() {
  curl --silent --show-error --globoff --noproxy '*' --max-time 20 --write-out '\n%{http_code}' \
    --config - --request "$1" "$2" ${3:+--header 'Content-Type: application/json' --data-binary "$3"} \
    <<<"${token:+header = \"Authorization: Bearer $token\"}"
}

# call STATUS METHOD URL [JSON] leaves the body in $reply.
call() {
  local response status
  response=$(request "${@:2}")
  status=${response##*$'\n'}
  reply=${response%$'\n'*}
  [ "$status" != 401 ] ||
    fail "the suite asks for tokens. Set SHARDWIRE_AUTH_SECRET to its secret, or else SHARDWIRE_TOKEN to a valid token."
  [ "$status" = "$1" ] || fail "$2 $3 answered $status, not $1: $reply"
}

# field FILTER prints part of the last reply.
field() {
  jq --raw-output --compact-output --sort-keys "$1" <<<"$reply"
}

# expect WHAT ACTUAL EXPECTED
expect() {
  [ "$2" = "$3" ] || fail "$1 should be $3, but is $2."
}

delete_at_the_end() {
  leftovers+=("$1")
}

clean_up() {
  local i
  for ((i = 0; i < ${#leftovers[@]}; i++)); do
    request DELETE "${leftovers[i]}" >/dev/null || true
  done
}
