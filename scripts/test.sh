# shellcheck shell=bash
# Runs every linter and test, the quick ones first. With --quick, it runs only the quick tests.
source scripts/common.sh
source scripts/install.sh

quick=false
for option; do
  [ "$option" = --quick ] || fail "test has no option \"$option\". Its only option is --quick."
  quick=true
done

if $quick; then
  need jdk-17 mvn redis-server curl jq node

  say "== JavaScript"
  npm ci --no-audit --no-fund
  npm test

  say "== Maven"
  # Unit tests often wait, so more modules than cores run at once.
  exec mvn -B --no-transfer-progress --threads 4 -Dquick -DskipSlowITs -DexcludedGroups=slow verify
fi

need jdk-17 mvn redis-server curl jq shasum shellcheck node chromium nginx prometheus promtool

say "== ShellCheck"
find . \( -name .git -o -name .dev -o -name node_modules -o -name target \) -prune -o \
  -type f \( -name '*.sh' -o -name dev -o -name run \) -exec shellcheck --external-sources {} +

say "== Dockerfile and compose linters"
(cd scripts/linters && npm ci --no-audit --no-fund && npm run --silent check)

say "== JavaScript"
npm ci --no-audit --no-fund
npm run check

say "== Maven"
exec mvn -B --no-transfer-progress --threads 2 verify
