# shellcheck shell=bash

readonly ZONES=demo-zone-$RUN

register_zone() {
  call 201 PUT "$NAMING/v1/services/$ZONES/instances/$1" "{\"addresses\":[\"$2\"],\"ttlSeconds\":120}"
  delete_at_the_end "$NAMING/v1/services/$ZONES/instances/$1"
  tell "The zone server $1 registers at $2."
}

watcher_catches_up() {
  local cursor
  chapter "1. Servers find each other"
  register_zone forest 10.0.0.1:7000
  register_zone harbour 10.0.0.2:7000

  call 200 GET "$NAMING/v1/changes?service=$ZONES"
  expect "The first sync" "$(field '[.mode, (.entries | map(.id) | sort)]')" '["snapshot",["forest","harbour"]]'
  tell "A watcher gets a snapshot of both, at revision $(field .revision), and goes away."
  cursor=$(field '@uri "epoch=\(.epoch)&revision=\(.revision)"')

  call 204 DELETE "$NAMING/v1/services/$ZONES/instances/harbour"
  tell "The zone server harbour shuts down."
  register_zone desert 10.0.0.3:7000

  call 200 GET "$NAMING/v1/changes?service=$ZONES&$cursor"
  expect "The second sync" "$(field '[.mode, [.entries[].id], [.tombstones[] | .id, .reason]]')" \
    '["delta",["desert"],["harbour","unregistered"]]'
  tell "The watcher returns and gets only a delta: the entry desert, and a tombstone for harbour."
}
