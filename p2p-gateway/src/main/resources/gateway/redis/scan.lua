-- One page of the hosted peers.
-- ARGV: the scan's cursor, '0' at first
-- Reply: {the next cursor or '0', {peer, throttle, ...}}
return redis.call('HSCAN', key('peers'), ARGV[1], 'COUNT', 2000)
