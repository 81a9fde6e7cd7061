-- Hosts a peer, or replaces its settings.
-- ARGV: peer, throttle ('' to keep it), whether it may be new, the cap on the number of peers (0 to cap their memory
--       instead), how much of that cap the other partitions use, then each ignored peer
-- Reply: 'created', 'updated' or 'full', or nil if it is not hosted and may not be new
local peer, throttle, may_be_new = ARGV[1], ARGV[2], ARGV[3] == 'true'
local max_peers, used_elsewhere = tonumber(ARGV[4]), tonumber(ARGV[5])
local ignored = {}
for i = 6, #ARGV do
  ignored[#ignored + 1] = ARGV[i]
end

local exists, list_before = unpack(redis.call('HMGET', key('peer:' .. peer), 'throttle', 'ignore'))
if not exists and not may_be_new then
  return false
end

local list = memory_of_ignore_list(ignored)
local added_peers, added_memory = exists and 0 or 1, (exists and 0 or memory_of_peer(peer)) + list - (list_before or 0)
local peers, memory = unpack(redis.call('HMGET', key('hosted'), 'peers', 'memory'))
if max_peers > 0 then
  if not exists and (peers or 0) + used_elsewhere >= max_peers then
    return 'full'
  end
elseif added_memory > 0 and (memory or 0) + used_elsewhere + added_memory > room_for_peers() then
  return 'full'
end

if not exists then
  redis.call('HSET', key('peer:' .. peer), 'start', next_position(), 'at', now)
  add_id(peer)
end
count_peers(added_peers, added_memory)
throttle = throttle == '' and exists or throttle
redis.call('HSET', key('peer:' .. peer), 'throttle', throttle)
if list > 0 or list_before then
  redis.call('HSET', key('peer:' .. peer), 'ignore', list)
end
redis.call('DEL', key('ignore:' .. peer))
for _, id in ipairs(ignored) do
  redis.call('SADD', key('ignore:' .. peer), id)
end
append(cjson.encode({peer = peer, throttle = throttle}))
return exists and 'updated' or 'created'
