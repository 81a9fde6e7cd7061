# shellcheck shell=bash
source scripts/common.sh

[ -x benchmarks/run ] || fail "this checkout has no benchmarks/run."
exec benchmarks/run "$@"
