-- Gives a peer a role in a group.
-- ARGV: peer, the bus's id, role, how many roles a peer may have, how many members the group may have in this partition,
--       the memory of the roles in this Redis's other partitions, the log's notice
-- Reply: 'assigned', 'peer-full', 'group-full' or 'redis-full'
local peer, bus, role = ARGV[1], ARGV[2], ARGV[3]
local roles, members = key('roles:' .. peer), key('members:' .. bus)

if redis.call('HEXISTS', members, peer) == 0 then
  if redis.call('HLEN', roles) >= tonumber(ARGV[4]) then
    return 'peer-full'
  elseif redis.call('HLEN', members) >= tonumber(ARGV[5]) then
    return 'group-full'
  elseif (redis.call('HGET', key('hosted'), 'role memory') or 0) + ARGV[6] + memory_of_role(peer) > room_for_roles() then
    return 'redis-full'
  end
  redis.call('HINCRBY', key('hosted'), 'role memory', memory_of_role(peer))
end
redis.call('HSET', roles, bus, role)
redis.call('HSET', members, peer, role)
append(ARGV[7])
return 'assigned'
