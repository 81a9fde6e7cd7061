-- ARGV: peer
-- Reply: {throttle, messages, bytes, {ignored peers}}, or nil if it is not hosted
local peer = ARGV[1]
local throttle = redis.call('HGET', key('peers'), peer)
return throttle and {
  throttle,
  redis.call('ZCARD', key('inbox:' .. peer)),
  redis.call('HGET', key('inbox-bytes'), peer) or 0,
  redis.call('SMEMBERS', key('ignore:' .. peer)),
}
