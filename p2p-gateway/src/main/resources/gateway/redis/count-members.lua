-- ARGV: a bus's id
-- Reply: how many members it has in this partition
return redis.call('HLEN', key('members:' .. ARGV[1]))
