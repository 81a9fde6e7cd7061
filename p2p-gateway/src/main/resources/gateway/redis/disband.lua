-- Removes some of the roles in a bus that is gone. The router tells their sockets, so there is no notice.
-- ARGV: the bus's id
-- Reply: how many are left
local members = key('members:' .. ARGV[1])
for _, peer in ipairs(redis.call('HRANDFIELD', members, 500)) do
  remove_role(peer, ARGV[1])
end
return redis.call('HLEN', members)
