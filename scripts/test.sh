# shellcheck shell=bash
# Runs every linter and test. With --quick, it runs only the quick tests.
source scripts/common.sh
source scripts/install.sh
source scripts/background.sh

quick=false
for option; do
  [ "$option" = --quick ] || fail "test has no option \"$option\". Its only option is --quick."
  quick=true
done

maven=(mvn -B --no-transfer-progress)
build=("${maven[@]}" --threads 3 -DskipTests package)
# These runs share what the build has left, so they must write no class or jar. They name the compile phase only
# because Maven finds a module's classes by it.
built=("${maven[@]}" -Dquick -Dmaven.main.skip -Dmaven.resources.skip compile)
if $quick; then
  build+=(-Dquick)
  built+=(-DexcludedGroups=slow -Dschedules=100)
fi

need jdk-17 mvn
start_in_background "Build" "${build[@]}"

if $quick; then
  need redis-server curl jq node

  say "== JavaScript"
  npm ci --no-audit --no-fund
  npm test
else
  browsers=(chromium)
  # Other systems have no such package, and there the test in Firefox is skipped.
  if grep -qs '^ID=debian$' /etc/os-release; then
    browsers+=(firefox-esr)
  fi
  need redis-server curl jq shellcheck node "${browsers[@]}" nginx prometheus promtool dig haproxy mosquitto_sub paho-mqtt

  say "== ShellCheck"
  find . \( -name .git -o -name .dev -o -name node_modules -o -name target \) -prune -o \
    -type f \( -name '*.sh' -o -name dev -o -name run \) -exec shellcheck --external-sources {} +

  say "== Dockerfile and compose linters"
  (cd scripts/linters && npm ci --no-audit --no-fund && npm run --silent check)

  say "== JavaScript"
  npm ci --no-audit --no-fund
  npm run check
fi
finish_background

# Unit tests and the shared suites' tests often wait, so together they leave no core idle.
start_in_background "System tests on shared suites" \
  "${built[@]}" -pl system-tests -am failsafe:integration-test@default failsafe:verify
say "== Unit tests"
"${built[@]}" --threads 4 surefire:test
finish_background

if ! $quick; then
  say "== System tests with suites of their own"
  "${built[@]}" -pl system-tests -am failsafe:integration-test@slow failsafe:verify
fi
