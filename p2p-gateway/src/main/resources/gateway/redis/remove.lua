-- Removes a hosted peer with its inbox.
-- ARGV: peer, the log's notice
-- Reply: how many messages went with it, or nil if it is not hosted
local peer = ARGV[1]
if redis.call('HDEL', key('peers'), peer) == 0 then
  return false
end
local messages = redis.call('ZCARD', key('inbox:' .. peer))
redis.call('HDEL', key('inbox-bytes'), peer)
redis.call('HDEL', key('inbox-start'), peer)
redis.call('UNLINK', key('inbox:' .. peer), key('bodies:' .. peer), key('ignore:' .. peer))
append(ARGV[2])
return messages
