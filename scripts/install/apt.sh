# shellcheck shell=bash
# Installs the packages of the named programs, as root. It leaves out those of which the system has no usable version.
set -euo pipefail
export LC_ALL=C DEBIAN_FRONTEND=noninteractive PATH=$PATH:/usr/sbin:/sbin

readonly ROOT=${DPKG_ROOT:-}
readonly POLICY=$ROOT/usr/sbin/policy-rc.d

# Empty if there is no such package.
version_of() {
  apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]*:\)\{0,1\}\([0-9]\)/\2/p'
}

first_offered() {
  if [ -n "$(version_of "$1")" ]; then echo "$1"; else echo "$2"; fi
}

packages_of() {
  case $1 in
    jdk-17) first_offered openjdk-17-jdk-headless default-jdk-headless ;;
    mvn) echo maven ;;
    curl) echo curl ca-certificates ;;
    dig) echo bind9-dnsutils ;;
    mosquitto_sub) echo mosquitto-clients ;;
    paho-mqtt) echo python3-paho-mqtt ;;
    etcd) echo etcd-server ;;
    promtool) first_offered promtool prometheus ;;
    c-compiler) echo gcc libc6-dev make ;;
    # Ubuntu 22.04 has Redis 6.
    redis-server) if [[ $(version_of redis-server) =~ ^([7-9]|[1-9][0-9])\. ]]; then echo redis-server; fi ;;
    # On Ubuntu the name only leads to a stub for the snap, which containers and many servers cannot run.
    # Debian's headless shell is all that the tests need, and takes less CPU.
    chromium) first_offered chromium-headless-shell "$(first_offered chromium '')" ;;
    *) echo "$1" ;;
  esac
}

# One source that is out of reach is no reason to give up on the others.
apt-get update -qq || true
packages=()
for program; do
  read -ra more <<<"$(packages_of "$program")"
  packages+=("${more[@]}")
done
[ ${#packages[@]} -gt 0 ] || exit 0

# Debian starts a server as soon as it is installed, and at every boot. We only want the program.
if [ ! -e "$POLICY" ]; then
  trap 'rm -f "$POLICY"' EXIT
  printf '#!/bin/sh\nexit 101\n' >"$POLICY"
  chmod 755 "$POLICY"
fi
new_packages=()
for package in "${packages[@]}"; do
  if [ ! -e "$ROOT/var/lib/dpkg/info/$package.list" ]; then
    new_packages+=("$package")
  fi
done
# A machine that has just booted is often still installing its updates.
apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${packages[@]}"
for package in "${new_packages[@]}"; do
  service=${package/etcd-server/etcd}
  if [ -e "$ROOT/lib/systemd/system/$service.service" ] && command -v systemctl >/dev/null; then
    systemctl disable --quiet "$service.service"
  elif [ -e "$ROOT/etc/init.d/$service" ]; then
    update-rc.d "$service" disable
  fi
done
