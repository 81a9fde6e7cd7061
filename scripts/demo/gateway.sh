# shellcheck shell=bash

peer_url() {
  echo "$GATEWAY/v1/peers/$(jq -rn --arg id "$1" '$id | @uri')"
}

profile_crosses_the_gateway() {
  local sender=Éowyn-$RUN target=Théoden-$RUN peer profile
  chapter "4. A profile crosses the gateway in packets"
  for peer in "$sender" "$target"; do
    call 201 PUT "$(peer_url "$peer")" '{}'
    delete_at_the_end "$(peer_url "$peer")"
  done

  profile=$(jq -ncS '{
    name: "Éowyn", level: 60, mounted: true, titles: ["Dame du Rohan", "Schildmaid"], debts: [],
    journal: [range(240) | "Jour \(.) : la forêt était déjà gelée, mais le cœur tient bon."]
  }')
  call 200 POST "$(peer_url "$sender")/messages" "{\"target\":\"$target\",\"prefix\":\"profile\",\"data\":$profile}"
  expect "The outcome" "$(field .state)" delivered
  expect "That 20 KB took over 80 packets" "$(field '.bytes >= 20000 and .packets > 80')" true
  tell "$sender sends her profile to $target: $(field '"\(.bytes) bytes in \(.packets) packets"'), delivered."

  call 200 GET "$(peer_url "$target")/inbox"
  expect "The inbox" "$(field '[.messages[] | .sender, .prefix]')" "[\"$sender\",\"profile\"]"
  [ "$(field '.messages[0].data')" = "$profile" ] || fail "the profile changed on its way."
  tell "It is in his inbox, equal to what she sent: \"$(field '.messages[0].data.journal[-1]')\""
}
