-- ARGV: each peer
-- Reply, for each: {{its ban's reason and end, or nils}, {bus id, role, ...}, the memory of its ignore list}
local standings = {}
for i, peer in ipairs(ARGV) do
  standings[i] = {
    redis.call('HMGET', key('ban:' .. peer), 'reason', 'until'),
    redis.call('HGETALL', key('roles:' .. peer)),
    redis.call('HGET', key('peer:' .. peer), 'ignore') or 0,
  }
end
return standings
