# shellcheck shell=bash
# Installs a program for this checkout alone, as .dev/tools/<program>/bin, where the system has no usable one.

TOOLS=$PWD/.dev/tools

# The checksums are those that the makers publish, in Node's SHASUMS256.txt and in the repository redis/redis-hashes.
NODE_URL=https://nodejs.org/dist/v22.20.0/node-v22.20.0-linux
NODE_X64_SHA256=eeaccb0378b79406f2208e8b37a62479c70595e20be6b659125eb77dd1ab2a29
NODE_ARM64_SHA256=4181609e03dcb9880e7e5bf956061ecc0503c77a480c6631d868cb1f65a2c7dd
REDIS_URL=https://download.redis.io/releases/redis-7.2.16.tar.gz
REDIS_SHA256=960a8ec15e34ff40e57ff16837b26b33bd81f2da6d24497bb63de532a323a18e

install_privately() {
  [ "$(uname)" = Linux ] || return 0
  case $1 in
    node) install_from_conda_forge node nodejs=22 || download_node ;;
    redis-server) install_from_conda_forge redis-server 'redis-server>=7' || build_redis ;;
    chromium) download_chromium ;;
  esac
}

# Where there is a micromamba, it may be the only way out of a closed network.
install_from_conda_forge() {
  have micromamba || return
  say "Installing $2 from conda-forge into .dev/tools, because $1 is missing or too old."
  rm -rf "${TOOLS:?}/$1"
  micromamba create --yes --prefix "$TOOLS/$1" --override-channels --channel conda-forge "$2" && return
  say "conda-forge could not supply $2, for the reason above. Its makers are next."
  return 1
}

download_node() {
  case $(uname -m) in
    x86_64) unpack node "$NODE_URL-x64.tar.gz" "$NODE_X64_SHA256" ;;
    aarch64) unpack node "$NODE_URL-arm64.tar.gz" "$NODE_ARM64_SHA256" ;;
    *) return 0 ;;
  esac
  adopt node
}

build_redis() {
  need c-compiler
  unpack redis-server "$REDIS_URL" "$REDIS_SHA256"
  say "Compiling Redis, which takes a minute or two."
  make -C "$TOOLS/.redis-server/src" -j "$(nproc)" MALLOC=libc redis-server redis-cli >"$TOOLS/redis-build.log" 2>&1 ||
    fail "Redis did not compile. The log is .dev/tools/redis-build.log."
  mkdir "$TOOLS/.redis-server/bin"
  mv "$TOOLS"/.redis-server/src/{redis-server,redis-cli} "$TOOLS/.redis-server/bin"
  adopt redis-server
}

# Playwright knows which build it drives, and which of the system's libraries that needs.
download_chromium() {
  local -x PLAYWRIGHT_BROWSERS_PATH=$TOOLS/chromium
  [ -z "${CHROMIUM:-}" ] || fail "CHROMIUM is \"$CHROMIUM\", which does not run."
  need node
  say "Downloading Playwright's Chromium into .dev/tools, because the system has none that runs."
  npm ci --no-audit --no-fund
  node_modules/.bin/playwright-core install --with-deps --no-shell chromium
  mkdir -p "$TOOLS/chromium/bin"
  ln -sf "$(node -p 'require("playwright-core").chromium.executablePath()')" "$TOOLS/chromium/bin/chromium"
}

# unpack PROGRAM URL SHA256 fills a hidden folder, so that an interrupted install is never taken for a whole one.
unpack() {
  local folder=$TOOLS/.$1
  need curl
  say "Downloading $2 into .dev/tools, because $1 is missing or too old."
  rm -rf "$folder"
  mkdir -p "$folder"
  curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --output "$folder.tar.gz" "$2" ||
    fail "$2 could not be downloaded. Install $1 yourself, or try again."
  sha256sum --check --status <<<"$3  $folder.tar.gz" || fail "$2 does not have the checksum $3, so it was not installed."
  tar --extract --gzip --no-same-owner --strip-components 1 --file "$folder.tar.gz" --directory "$folder"
  rm "$folder.tar.gz"
}

adopt() {
  rm -rf "${TOOLS:?}/$1"
  mv "$TOOLS/.$1" "$TOOLS/$1"
}
