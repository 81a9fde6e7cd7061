# shellcheck shell=bash
# Runs one step beside the script's own. It holds the step's output back, so that the two do not mix.

# start_in_background TITLE COMMAND...
start_in_background() {
  background_title=$1
  background_log=$(mktemp)
  # In a process group of its own, it can be stopped with all that it has started.
  set -m
  "${@:2}" </dev/null >"$background_log" 2>&1 &
  background_pid=$!
  set +m
  trap 'kill -- -$background_pid 2>/dev/null || true; rm -f "$background_log"' EXIT
}

# Waits for the step, shows its output, and fails if the step does.
finish_background() {
  local status=0
  say "== $background_title"
  wait "$background_pid" || status=$?
  trap - EXIT
  cat "$background_log"
  rm "$background_log"
  return $status
}
