-- Takes a sender's key before its message is written to a socket.
-- ARGV: scoped key, the message's id, how long a key lasts in ms
-- Reply: nil if the key is now this message's; otherwise 'delivered <id>', or 'writing <id>' while that is unknown
return redis.call('SET', key('key:' .. ARGV[1]), 'writing ' .. ARGV[2], 'NX', 'GET', 'PX', ARGV[3])
