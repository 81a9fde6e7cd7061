-- Removes a hosted peer with its inbox.
-- ARGV: peer, the log's notice
-- Reply: how many messages went with it, or nil if it is not hosted
local peer = ARGV[1]
local start, bytes, list = unpack(redis.call('HMGET', key('peer:' .. peer), 'start', 'bytes', 'ignore'))
if not start then
  return false
end
local messages = redis.call('ZCARD', key('inbox:' .. peer))
count(all_mail(), -messages, -(bytes or 0))
local shares = redis.call('HGETALL', key('shares:' .. peer))
for i = 1, #shares, 2 do
  local share = parse_tally(shares[i + 1])
  count(sent_by(shares[i]), -share.messages, -share.bytes)
end
save_tallies()
remove_id(peer)
count_peers(-1, -memory_of_peer(peer) - (list or 0))
-- For find.lua, as long as the records of the messages to this peer last.
redis.call('SET', key('removed:' .. peer), now, 'PX', 300000)
redis.call('UNLINK', key('peer:' .. peer))
redis.call('UNLINK', key('inbox:' .. peer), key('bodies:' .. peer), key('shares:' .. peer), key('ignore:' .. peer))
append(ARGV[2])
return messages
