-- ARGV: the ids of queues
-- Reply: for each {jobs, how many of them are held, members, bytes}
local figures = {}
for i, id in ipairs(ARGV) do
  local held, members = queue_key(id, 'held'), 0
  for _, router in pairs(routers_of(id)) do
    members = members + (lease_of(router) > now and router.members or 0)
  end
  figures[i] = {
    redis.call('LLEN', queue_key(id, 'waiting')) + redis.call('ZCARD', held),
    redis.call('ZCOUNT', held, '(' .. now, '+inf'),
    members,
    counted(queue_key(id), 'bytes'),
  }
end
return figures
