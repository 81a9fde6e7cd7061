-- ARGV: peer
-- Reply: {throttle, messages, bytes, {ignored peers}}, or nil if it is not hosted
local peer = ARGV[1]
local throttle, bytes = unpack(redis.call('HMGET', key('peer:' .. peer), 'throttle', 'bytes'))
return throttle and {
  throttle,
  redis.call('ZCARD', key('inbox:' .. peer)),
  bytes or 0,
  redis.call('SMEMBERS', key('ignore:' .. peer)),
}
