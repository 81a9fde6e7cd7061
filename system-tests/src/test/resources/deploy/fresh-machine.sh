# shellcheck shell=bash disable=SC2016,SC2034
# Turns the working folder into a machine for FreshMachine.java, and loads the install script there.
set -euo pipefail
export MACHINE=$PWD DPKG_ROOT=$PWD

# program FILE BODY
program() {
  mkdir -p "$(dirname "$1")"
  printf '#!%s\n%s\n' "$BASH" "$2" >"$1"
  chmod +x "$1"
}

# jdk FOLDER VERSION
jdk() {
  program "$1/bin/javac" "echo javac $2"
  program "$1/bin/java" "echo java $2"
  echo "JAVA_VERSION=\"$2\"" >"$1/release"
}

offered() {
  tr ' ' '\n' <<<"$PACKAGES" | sed -n "s/^$1=//p"
}

apt_get() {
  [ "$1" = install ] || return 0
  [ -n "${AS_ROOT:-}" ] && [ -x "$MACHINE/usr/sbin/policy-rc.d" ] || return
  for package; do
    case $package in
      install | -* | DPkg::*) continue ;;
      openjdk-17-jdk-headless) jdk "$MACHINE/jdk" 17.0.1 && ln -s "$MACHINE/jdk/bin/javac" "$MACHINE/bin" ;;
      maven) program "$MACHINE/bin/mvn" '' && program "$MACHINE/bin/java" 'echo java 21 without a compiler' ;;
      redis-server) program "$MACHINE/bin/redis-server" "echo Redis server v=$(offered redis-server | sed 's/.*://')" ;;
      curl) ln -s "$MACHINE/curl" "$MACHINE/bin" ;;
      gcc) program "$MACHINE/bin/cc" '' ;;
      make) program "$MACHINE/bin/make" 'program "$2/redis-server" "echo Redis server v=7.2.0"; program "$2/redis-cli" ""' ;;
      prometheus) program "$MACHINE/bin/prometheus" '' && { [ -n "$(offered promtool)" ] || program "$MACHINE/bin/promtool" ''; } ;;
      chromium*) [ -n "$(offered "$package")" ] && program "$MACHINE/bin/$package" 'echo Chromium of the system' ;;
      *) program "$MACHINE/bin/$package" '' ;;
    esac || return
    echo "apt installed $package"
  done
}

node_22() {
  case $1 in
    --version) echo v22.20.0 ;;
    -p) echo "$PLAYWRIGHT_BROWSERS_PATH/chrome" ;;
  esac
}

npm_ci() {
  program node_modules/.bin/playwright-core 'program "$PLAYWRIGHT_BROWSERS_PATH/chrome" "echo Chromium of Playwright"'
}

export -f program jdk offered apt_get node_22 npm_ci

if [ ! -d bin ]; then
  mkdir -p bin usr/sbin makers/redis/src
  ln -s "$CHECKOUT/scripts" "$(command -v curl)" .
  for tool in chmod dirname grep gzip ln mkdir mv nproc readlink rm sed sha256sum tar tr uname; do
    ln -s "$(command -v "$tool")" bin
  done
  program bin/id 'echo 1000'
  program bin/sudo 'AS_ROOT=sudo "$@"'
  program bin/su "AS_ROOT=su $BASH -c \"\$3\""
  program bin/apt-get 'apt_get "$@"'
  program bin/apt-cache 'version=$(offered "$2"); echo "  Candidate: ${version:-(none)}"'
  program makers/node/bin/node 'node_22 "$@"'
  program makers/node/bin/npm npm_ci
  tar -czf makers/node-x64.tar.gz -C makers node
  cp makers/node-x64.tar.gz makers/node-arm64.tar.gz
  tar -czf makers/redis.tar.gz -C makers redis
fi

source scripts/common.sh
source scripts/install.sh
NODE_URL=$MAKERS/node
REDIS_URL=$MAKERS/redis.tar.gz
read -r NODE_X64_SHA256 _ < <(sha256sum makers/node-x64.tar.gz)
read -r REDIS_SHA256 _ < <(sha256sum makers/redis.tar.gz)
NODE_ARM64_SHA256=$NODE_X64_SHA256
SYSTEM_JDKS=$MACHINE/jvm
PATH=$MACHINE/bin
