#!/usr/bin/env bash
# Runs the shardwire.jar beside this script.
set -euo pipefail
home=$(dirname "$(readlink -f "$0")")

# These are meant for the services: in the image, they would take half of the memory a second time.
unset JDK_JAVA_OPTIONS JAVA_TOOL_OPTIONS
# For a quick start. The JVM would log to standard output.
flags=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable)
# In a service's container, the kernel would kill the service for what this command takes.
flags+=(-XX:MaxRAMPercentage=12 -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr)
if [ -t 0 ]; then
  flags+=(-Dshardwire.cli.typed=true)
fi

# Java reads arguments in the locale's encoding, and a locale that is unset or not installed has only ASCII.
locale=${LC_ALL:-${LC_CTYPE:-${LANG:-C.UTF-8}}}
case $(locale charmap 2>/dev/null) in
  ANSI_X3.4-1968 | US-ASCII | '') locale=C.UTF-8 ;;
esac
# Only the encoding is kept, because the command knows a closed pipe by the system's English message.
unset LANG LANGUAGE "${!LC_@}"

# shellcheck disable=SC2086 # It is a list of flags.
exec env LC_CTYPE="$locale" java "${flags[@]}" ${SHARDWIRE_CLI_JAVA_OPTIONS:-} -jar "$home/shardwire.jar" "$@"
