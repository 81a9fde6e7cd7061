-- Hosts a peer, or replaces its settings.
-- ARGV: peer, throttle, the cap on hosted peers (0 if the peer must exist), the log's notice, then each ignored peer
-- Reply: 'created', 'updated' or 'refused'
local peer, throttle, max_peers, notice = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local exists = redis.call('HEXISTS', key('peers'), peer) == 1
if not exists and redis.call('HLEN', key('peers')) >= max_peers then
  return 'refused'
end
if not exists then
  redis.call('HSET', key('inbox-start'), peer, next_position())
end
redis.call('HSET', key('peers'), peer, throttle)
redis.call('DEL', key('ignore:' .. peer))
for i = 5, #ARGV do
  redis.call('SADD', key('ignore:' .. peer), ARGV[i])
end
append(notice)
return exists and 'updated' or 'created'
