# shellcheck shell=bash
# Runs the shardwire command, and builds it first if its sources have changed. Only the command writes to standard output.
source scripts/common.sh
source scripts/install.sh

readonly JAR=cli/target/shardwire.jar
readonly SOURCES=(pom.xml {cli,libs/{wire,naming-client,bus-client,peer-client}}/{pom.xml,src/main})
# A copy, because a later build would replace the jars under a command that still runs.
readonly COPY=.dev/cli
readonly LOCK=.dev/cli.lock

is_built() {
  [ -f $JAR ] && [ -z "$(find "${SOURCES[@]}" -newer $JAR)" ]
}

is_copied() {
  [ -f $COPY/shardwire ] && [ -z "$(find $JAR cli/shardwire.sh -newer $COPY/shardwire)" ]
}

# Both ends of a pipe may get here at once. macOS has no flock.
lock() {
  mkdir -p .dev
  until ln -s $$ $LOCK 2>/dev/null; do
    [ -w .dev ] || fail "cannot write to .dev/."
    local holder
    if holder=$(readlink $LOCK) && ! kill -0 "$holder" 2>/dev/null; then
      rm -f $LOCK
    fi
    sleep 0.2
  done
  trap 'rm -f $LOCK' EXIT
}

prepare() {
  # Piped data is for the command, whereas su needs the terminal to ask for a password.
  [ -t 0 ] || exec </dev/null
  lock
  if ! is_built; then
    need jdk-17 mvn
    say "Building the shardwire command. The first time, Maven also downloads its libraries."
    mvn -B -q -Dquick -Dmaven.test.skip=true -pl cli -am package </dev/null
  fi
  if ! is_copied; then
    rm -rf $COPY
    mkdir $COPY
    cp -R $JAR cli/target/lib $COPY
    install cli/shardwire.sh $COPY/shardwire
  fi
}

find_programs
if ! is_built || ! is_copied; then
  (prepare) >&2
  find_programs
fi
exec $COPY/shardwire "$@"
