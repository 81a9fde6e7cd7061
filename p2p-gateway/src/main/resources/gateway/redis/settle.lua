-- Ends a claim, if this message holds it.
-- ARGV: scoped key, the message's id, 'delivered' or 'unsent'
-- Reply: nil
local once = key('key:' .. ARGV[1])
if redis.call('GET', once) ~= 'writing ' .. ARGV[2] then
  return
elseif ARGV[3] == 'delivered' then
  redis.call('SET', once, 'delivered ' .. ARGV[2], 'KEEPTTL')
else
  redis.call('DEL', once)
end
