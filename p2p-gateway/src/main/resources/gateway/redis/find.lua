-- Says whether each peer is hosted in this partition.
-- ARGV: each peer
-- Reply, for each: {its throttle, when it was hosted}, or else {nil, the last time at which a record of a message to it
--   may have been written here, if this is not where new peers of its id go}
local spread_at = tonumber(redis.call('HGET', key('hosted'), 'spread over ' .. caller_partitions)) or now
local found = {}
for i, peer in ipairs(ARGV) do
  local throttle, hosted_at = unpack(redis.call('HMGET', key('peer:' .. peer), 'throttle', 'at'))
  local since = throttle and (hosted_at or 0) or math.max(spread_at, redis.call('GET', key('removed:' .. peer)) or 0)
  found[i] = {throttle, since}
end
return found
