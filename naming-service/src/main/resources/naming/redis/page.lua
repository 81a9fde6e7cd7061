-- Reads a page of one of the registry's hashes.
-- ARGV: the hash's name, an HSCAN cursor
-- Reply: {revision, horizon, the next cursor, {field, value, ...}, the servers' horizon}
local page = redis.call('HSCAN', key(ARGV[1]), ARGV[2], 'COUNT', 1000)
return {revision, horizon, page[1], page[2], servers_horizon}
