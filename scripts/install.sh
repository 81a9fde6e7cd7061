# shellcheck shell=bash
# `need PROGRAM...` installs those that are missing or too old: from apt-get or Homebrew, or else into .dev/tools.
source scripts/install/private.sh

SYSTEM_JDKS=/usr/lib/jvm

need() {
  local program missing=() packaged=()
  find_programs
  for program; do
    have "$program" && continue
    missing+=("$program")
    # Debian 12 and Ubuntu 24.04 have Node 18, which the browser driver and the linters refuse.
    if [ "$program" != node ] || have_homebrew; then
      packaged+=("$program")
    fi
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  if [ ${#packaged[@]} -gt 0 ]; then
    install_packages "${packaged[@]}" >&2 || say "The system's packages could not be installed."
    find_programs
  fi
  for program in "${missing[@]}"; do
    have "$program" || install_privately "$program" >&2
    find_programs
    have "$program" || fail "$program is missing or too old, and could not be installed. Install it, and try again."
  done
}

have() {
  case $1 in
    jdk-17) is_jdk_17 javac ;;
    redis-server) redis-server --version 2>/dev/null | grep -Eq ' v=([7-9]|[1-9][0-9])\.' ;;
    node) have npm && node --version 2>/dev/null | grep -Eq '^v(20\.(19|[2-9][0-9])|22\.(1[2-9]|[2-9][0-9])|2[3-9]|[3-9][0-9])\.' ;;
    # On Ubuntu it may be a stub that only asks for the snap.
    chromium) { "${CHROMIUM:-chromium-headless-shell}" --version || "${CHROMIUM:-chromium}" --version; } >/dev/null 2>&1 ;;
    nginx | haproxy) command -v "$1" >/dev/null || [ -x "/usr/sbin/$1" ] ;;
    # The system's packages are for the system's Python, which need not be the first on the PATH.
    paho-mqtt) python3 -c 'import paho.mqtt' 2>/dev/null || /usr/bin/python3 -c 'import paho.mqtt' 2>/dev/null ;;
    c-compiler) have make && cc -E - <<<'#include <stdio.h>' >/dev/null 2>&1 ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

have_homebrew() {
  [ "$(uname)" = Darwin ] && have brew
}

find_programs() {
  local folder
  choose_jdk
  for folder in ${JAVA_HOME:+"$JAVA_HOME/bin"} "$TOOLS"/*/bin; do
    if [ -d "$folder" ]; then
      PATH=$folder:${PATH//"$folder:"/}
    fi
  done
}

# Maven and the jars must run on a whole JDK, and the `java` on the PATH need not be one: Ubuntu's Maven can bring a
# runtime of another version with it. Homebrew keeps its JDK off the PATH altogether.
choose_jdk() {
  local home on_path brewed
  on_path=$(readlink -f "$(command -v javac)" 2>/dev/null || true)
  brewed=$(brew --prefix 2>/dev/null || true)/opt/openjdk@17/libexec/openjdk.jdk/Contents/Home
  for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" "$brewed" "$SYSTEM_JDKS"/java-17-openjdk-*; do
    if grep -Eqs '^JAVA_VERSION="(1[7-9]|[2-9][0-9])' "$home/release" && [ -x "$home/bin/javac" ]; then
      export JAVA_HOME=$home
      return
    fi
  done
  if [ -n "${JAVA_HOME:-}" ] && ! is_jdk_17 "$JAVA_HOME/bin/javac"; then
    unset JAVA_HOME
  fi
}

is_jdk_17() {
  "$1" -version 2>&1 | grep -Eq '^javac (1[7-9]|[2-9][0-9])'
}

install_packages() {
  if have_homebrew; then
    say "Installing with Homebrew, because it is missing or too old: $*"
    install_with_homebrew "$@"
  elif have apt-get; then
    say "Installing with apt-get, because it is missing or too old: $*"
    as_root "$BASH" "$PWD/scripts/install/apt.sh" "$@"
  else
    say "Neither apt-get nor Homebrew is here to install: $*"
  fi
}

install_with_homebrew() {
  local program
  for program; do
    case $program in
      jdk-17) brew install openjdk@17 ;;
      mvn) brew install maven ;;
      redis-server) brew install redis ;;
      promtool) brew install prometheus ;;
      mosquitto_sub) brew install mosquitto ;;
      paho-mqtt) python3 -m venv "$TOOLS/paho-mqtt" && "$TOOLS/paho-mqtt/bin/pip" install --quiet paho-mqtt ;;
      dig) brew install bind ;;
      chromium) brew install --cask chromium ;;
      *) brew install "$program" ;;
    esac
  done
}

# Debian has no sudo if root was given a password.
as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    say "There is no sudo, so su asks for root's password."
    su root -c "$(printf '%q ' "$@")"
  fi
}
