-- Stores a claim on a new root. It runs out by itself, so a router that dies keeps no name for good.
-- ARGV: the claim
-- Reply: 1, or 0 if there are too many
local CLAIM_MILLIS, MAX_CLAIMS = 5000, 2000
redis.call('ZREMRANGEBYSCORE', key('root-claims'), '-inf', now)
if redis.call('ZCARD', key('root-claims')) >= MAX_CLAIMS then
  return 0
end
redis.call('ZADD', key('root-claims'), now + CLAIM_MILLIS, ARGV[1])
return 1
