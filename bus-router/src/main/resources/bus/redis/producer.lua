-- Hands a producer to a new socket. From here on, batches of its earlier socket are refused.
-- ARGV: the producer's name, the new socket's token, whose quota a new producer counts against, the limit on them
-- Reply: its stored runs, or nil if it is new and there are too many
local producer = key('producer:' .. ARGV[1])
if redis.call('EXISTS', producer) == 0 then
  if not within_quota('producers', ARGV[3], 1, tonumber(ARGV[4])) then
    return false
  end
  spend('producers', ARGV[3], 1)
end
redis.call('HSET', producer, 'token', ARGV[2])
redis.call('PEXPIRE', producer, KEY_MILLIS)
return redis.call('HGET', producer, 'runs') or ''
