# shellcheck shell=bash
# `need PROGRAM...` installs those that are missing, from Debian's packages or Homebrew.

need() {
  local program missing=()
  prefer_chosen_jdk
  for program; do
    have "$program" || missing+=("$program")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  if [ "$(uname)" = Darwin ] && have brew; then
    say "Installing with Homebrew, because it is missing: ${missing[*]}"
    install_with_homebrew "${missing[@]}"
  elif have apt-get; then
    say "Installing with apt-get, because it is missing: ${missing[*]}"
    (install_with_apt "${missing[@]}")
  else
    fail "install ${missing[*]} and try again: neither apt-get nor Homebrew is here to do it."
  fi

  prefer_chosen_jdk
  for program in "${missing[@]}"; do
    have "$program" || fail "$program is installed, but PATH or JAVA_HOME does not lead to it."
  done
}

# Debian 12 and Ubuntu 24.04 have Node 18, which the browser driver and the linters refuse.
need_node() {
  PATH=$PWD/.dev/node/bin:$PATH
  if ! have node-20 && have micromamba; then
    say "Installing Node 22 from conda-forge into .dev/node, because Node 20.19 or later is missing."
    micromamba create --yes --quiet --prefix "$PWD/.dev/node" --override-channels --channel conda-forge nodejs=22 >&2
  fi
  need node npm
  have node-20 || fail "the tests need Node 20.19 or later, and this is $(node --version). Install a newer one, or micromamba, and try again."
}

have() {
  case $1 in
    jdk-17) javac -version 2>&1 | grep -Eq '^javac (1[7-9]|[2-9][0-9])' ;;
    chromium) command -v "${CHROMIUM:-chromium}" >/dev/null ;;
    node-20) node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2019 ? 1 : 0)' 2>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# Maven obeys JAVA_HOME, so the jars must run on that JDK too. Homebrew keeps its own off the PATH.
prefer_chosen_jdk() {
  local brewed
  brewed=$(brew --prefix 2>/dev/null || true)/opt/openjdk@17/libexec/openjdk.jdk/Contents/Home
  if [ -z "${JAVA_HOME:-}" ] && [ -d "$brewed" ]; then
    export JAVA_HOME=$brewed
  fi
  PATH=${JAVA_HOME:+$JAVA_HOME/bin:}$PATH
}

install_with_homebrew() {
  local program
  for program; do
    case $program in
      jdk-17) brew install openjdk@17 ;;
      mvn) brew install maven ;;
      redis-server) brew install redis ;;
      npm) brew install node ;;
      shasum) brew install perl ;;
      chromium) brew install --cask chromium ;;
      *) brew install "$program" ;;
    esac >&2
  done
}

debian_package() {
  case $1 in
    jdk-17) apt-cache pkgnames openjdk-17-jdk-headless | grep . || echo default-jdk-headless ;;
    mvn) echo maven ;;
    node) echo nodejs ;;
    shasum) echo perl ;;
    etcd) echo etcd-server ;;
    *) echo "$1" ;;
  esac
}

install_with_apt() {
  local program packages=()
  as_root apt-get update -qq >&2
  for program; do
    packages+=("$(debian_package "$program")")
  done

  # Debian starts a server as soon as it is installed, and at every boot. We only want the program.
  if [ ! -e /usr/sbin/policy-rc.d ]; then
    trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin /usr/sbin/policy-rc.d
  fi
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2
  for program; do
    if [ -e "/lib/systemd/system/$program.service" ] && have systemctl; then
      as_root systemctl disable --quiet "$program.service"
    elif [ -e "/etc/init.d/$program" ]; then
      as_root update-rc.d "$program" disable
    fi >&2
  done
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}
