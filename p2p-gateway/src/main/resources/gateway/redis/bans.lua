-- Goes before the scripts that change or list bans. A script may use read_ban(...) and remove_ban(...).
local function read_ban(peer)
  return redis.call('HMGET', key('ban:' .. peer), 'reason', 'until')
end

local function remove_ban(peer)
  redis.call('ZREM', key('bans'), peer)
  redis.call('ZREM', key('ban-ends'), peer)
  return redis.call('DEL', key('ban:' .. peer))
end

-- A ban's own key expires by itself. Its place in the lists is freed here, a few at a time.
for _, peer in ipairs(redis.call('ZRANGEBYSCORE', key('ban-ends'), '-inf', now, 'LIMIT', 0, 100)) do
  remove_ban(peer)
end
