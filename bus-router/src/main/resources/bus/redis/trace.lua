-- ARGV: a simulated message's id
-- Reply: its launch and steps, or nil
return redis.call('GET', key('flight:' .. ARGV[1]))
