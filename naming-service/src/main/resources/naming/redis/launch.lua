-- Tells a replica that is launching whether it has company, and forgets replicas that died.
-- ARGV: after how many milliseconds without a beat a replica is dead
-- Reply: {1 if anything was written in this epoch, milliseconds since a live replica last beat or -1}
redis.call('ZREMRANGEBYSCORE', key('replicas'), '-inf', now - tonumber(ARGV[1]))
local latest = redis.call('ZRANGE', key('replicas'), -1, -1, 'WITHSCORES')
return {epoch_is_used and 1 or 0, latest[2] and math.max(0, now - tonumber(latest[2])) or -1}
