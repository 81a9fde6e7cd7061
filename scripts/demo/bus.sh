# shellcheck shell=bash

readonly LETTERS=(A B C D E F G)

# A bus's id and its feed's cursor are kept in the variables id_A, cursor_A and so on.
id_of() {
  local variable=id_$1
  echo "${!variable}"
}

create_buses() {
  local letter suffix=
  call 200 GET "$BUS/v1/buses"
  # Trees of these names may be someone's own.
  if [ "$(field 'any(.buses[]; .path | test("^/[A-G]$"))')" = true ]; then
    suffix=-$RUN
  fi
  for letter in "${LETTERS[@]}"; do
    call 201 POST "$BUS/v1/buses" "{\"path\":\"/$letter$suffix\"}"
    printf -v "id_$letter" %s "$(field .id)"
    delete_at_the_end "$BUS/v1/buses/$(id_of "$letter")?recursive=true"
  done
}

# attach STATUS LETTER LETTER
attach() {
  call "$1" POST "$BUS/v1/attach" "{\"a\":\"$(id_of "$2")\",\"b\":\"$(id_of "$3")\"}"
}

show_refused_attach() {
  attach 409 "$1" "$2"
  expect "The refusal" "$(field .code)" "$3"
  tell "Attaching $1 and $2 is refused as $3: $(field .detail)"
}

# read_feed LETTER reads on from where it last stopped on that bus.
read_feed() {
  local cursor=cursor_$1
  call 200 GET "$BUS/v1/messages?bus=$(id_of "$1")&pattern=demo.*&after=${!cursor:-now}${!cursor:+&wait=10}"
  printf -v "$cursor" %s "$(field '.cursor | @uri')"
}

# publish_from_g TOPIC SIZE
publish_from_g() {
  call 202 POST "$BUS/v1/messages" "{\"bus\":\"$(id_of G)\",\"topic\":\"$1\",\"size\":$2,\"data\":{\"run\":\"$RUN\"}}"
}

tree_carries_a_message_once() {
  local pair letter
  chapter "2. A message reaches every bus of a tree once"
  create_buses
  for pair in AB BC BD AE EF EG; do
    attach 200 "${pair:0:1}" "${pair:1:1}"
  done
  call 200 GET "$BUS/v1/buses?under=$(id_of A)"
  expect "The tree" "$(field '[.buses[].path | gsub("-[0-9]+"; "")] | sort | join(" ")')" \
    '/A /A/B /A/B/C /A/B/D /A/E /A/E/F /A/E/G'
  tell "Seven buses are attached: $(field '[.buses[].path] | sort | join(" ")')"
  show_refused_attach A G already-attached
  show_refused_attach C F both-have-parents

  for letter in "${LETTERS[@]}"; do
    read_feed "$letter"
  done
  publish_from_g demo.hello 0
  for letter in "${LETTERS[@]}"; do
    read_feed "$letter"
    expect "What $letter heard" "$(field '[.messages[] | .topic, .data.run]')" "[\"demo.hello\",\"$RUN\"]"
    tell "$(field '.messages[0] | "\(.bus) hears \(.topic) from \(.sender), once."')"
  done
}

alert_passes_telemetry() {
  local heard='' started
  chapter "3. An alert passes telemetry on a slow bus"
  call 200 PATCH "$BUS/v1/buses/$(id_of E)" '{"bandwidth":100}'
  tell "E now carries 100 units a second. G sends 200 units of telemetry, and then an alert."
  started=$(jq -n now)
  publish_from_g demo.telemetry 200
  publish_from_g demo.alert 0

  while [[ $heard != *telemetry* ]]; do
    read_feed A
    [ "$(field '.messages | length')" -gt 0 ] || fail "the telemetry never reached A."
    heard=$heard$(field '[.messages[].topic + " "] | add')
    tell "A hears $(field "\"\([.messages[].topic] | join(\" and \")) after \((now - $started) * 1000 | round) ms.\"")"
  done
  expect "The order of arrival" "$heard" 'demo.alert demo.telemetry '
  expect "That the telemetry took its two seconds" "$(jq -n "now - $started > 1.9")" true
}
