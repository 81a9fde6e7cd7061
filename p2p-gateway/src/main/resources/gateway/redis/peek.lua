-- ARGV: scoped key
-- Reply: as claim.lua, without taking the key
return redis.call('GET', key('key:' .. ARGV[1]))
