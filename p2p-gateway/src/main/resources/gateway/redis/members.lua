-- ARGV: a bus's id
-- Reply: {peer, role, ...} of its members in this partition
return redis.call('HGETALL', key('members:' .. ARGV[1]))
