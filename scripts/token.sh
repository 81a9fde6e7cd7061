# shellcheck shell=bash
# Mints an HS256 JWT that services with the same secret accept.
source scripts/common.sh
source scripts/install.sh

readonly USER_SCOPES='naming:read naming:write bus:subscribe bus:publish bus:admin metrics peer peer:admin'

usage() {
  cat <<USAGE
Usage: SHARDWIRE_AUTH_SECRET=... ./dev token [option...]

  --subject NAME     the sub claim, which is a peer's id (default: developer)
  --scopes LIST      separated by commas or spaces (default: all but service)
                     $USER_SCOPES service
  --service NAME     narrows the token to this service; repeat it for more
  --bus PATH         narrows the token to this subtree, and lets a peer use its groups; repeat it for more
  --throttle BYTES   a peer's bytes a second, or 0 for no limit (default: the gateway's)
  --audience NAME    the aud claim (default: those in SPRING_SECURITY_OAUTH2_RESOURCESERVER_JWT_AUDIENCES)
  --lifetime TIME    such as 90s, 15m, 12h or 30d (default: 1h)
USAGE
}

seconds() {
  [[ $1 =~ ^([1-9][0-9]{0,8})([smhd])$ ]] || fail "--lifetime is \"$1\", but must be a time such as 90s, 15m, 12h or 30d."
  case ${BASH_REMATCH[2]} in
    d) echo $((BASH_REMATCH[1] * 86400)) ;;
    h) echo $((BASH_REMATCH[1] * 3600)) ;;
    m) echo $((BASH_REMATCH[1] * 60)) ;;
    *) echo "${BASH_REMATCH[1]}" ;;
  esac
}

set_scopes() {
  local scope scopes
  read -ra scopes <<<"${1//,/ }"
  [ ${#scopes[@]} -gt 0 ] || fail "--scopes names no scope."
  for scope in "${scopes[@]}"; do
    [[ " $USER_SCOPES service " == *" $scope "* ]] || fail "there is no scope \"$scope\". Choose from: $USER_SCOPES service"
  done
  claim set scope "${scopes[*]}"
}

set_throttle() {
  [[ $1 =~ ^(0|[1-9][0-9]{0,11})$ ]] || fail "--throttle is \"$1\", but must be a whole number of bytes a second."
  claims=$(jq -c --argjson bytes "$1" '.throttle = $bytes' <<<"$claims")
}

# claim set|add NAME VALUE
claim() {
  claims=$(jq -c --arg how "$1" --arg name "$2" --arg value "$3" \
    'if $how == "add" then .[$name] += [$value] else .[$name] = $value end' <<<"$claims")
}

base64url() {
  base64 | tr -d '=\n' | tr '+/' '-_'
}

need jq shasum
claims=$(jq -nc --arg scope "$USER_SCOPES" '{sub: "developer", scope: $scope}')
lifetime=3600
audiences=${SPRING_SECURITY_OAUTH2_RESOURCESERVER_JWT_AUDIENCES:-}
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help) usage && exit ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
  esac
  case $1 in
    --subject | --scope | --scopes | --service | --bus | --throttle | --audience | --lifetime) [ -n "${2:-}" ] || fail "$1 needs a value." ;;
    *) fail "token has no option \"$1\". See ./dev token --help." ;;
  esac
  case $1 in
    --subject) claim set sub "$2" ;;
    --scope | --scopes) set_scopes "$2" ;;
    --service) claim add services "$2" ;;
    --bus) claim add buses "$2" ;;
    --throttle) set_throttle "$2" ;;
    --audience) audiences=$2 ;;
    --lifetime) lifetime=$(seconds "$2") ;;
  esac
  shift 2
done
if [ -n "$audiences" ]; then
  claims=$(jq -c --arg list "$audiences" '.aud = [$list | splits(" *, *")]' <<<"$claims")
fi
[ -n "${SHARDWIRE_AUTH_SECRET:-}" ] || fail "set SHARDWIRE_AUTH_SECRET to the secret that the services run with."
[ "$(printf %s "$SHARDWIRE_AUTH_SECRET" | wc -c)" -ge 32 ] || fail "SHARDWIRE_AUTH_SECRET must be at least 32 bytes, or no service starts with it."

header=$(printf '{"alg":"HS256","typ":"JWT"}' | base64url)
payload=$(jq -jc --argjson lifetime "$lifetime" '.iat = (now | floor) | .exp = .iat + $lifetime' <<<"$claims" | base64url)
# openssl would need the secret as an argument, which other users of the machine can read.
# The services ignore white space around it, so the same goes here.
signature=$(perl -MDigest::SHA=hmac_sha256 \
  -e 'print hmac_sha256($ARGV[0], $ENV{SHARDWIRE_AUTH_SECRET} =~ s/^\s+|\s+$//gr)' "$header.$payload" | base64url)
echo "$header.$payload.$signature"
