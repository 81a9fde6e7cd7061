-- Puts a batch of messages into their targets' inboxes.
-- ARGV: the log's notice, an inbox's cap in messages and in bytes, how long a key lasts in ms,
--       then for each message: target, sender, scoped key ('' for none), id, prefix, body
-- Reply, for each: 'stored', 'ignored', 'absent', 'full', or the value of its key if that was taken (see claim.lua)
local max_messages, max_bytes, key_millis = tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]

local function put(target, sender, prefix, body)
  if redis.call('HEXISTS', key('peers'), target) == 0 then
    return 'absent'
  elseif redis.call('SISMEMBER', key('ignore:' .. target), sender) == 1 then
    return 'ignored'
  end
  local inbox = key('inbox:' .. target)
  local bytes = (tonumber(redis.call('HGET', key('inbox-bytes'), target)) or 0) + #body
  if bytes > max_bytes or redis.call('ZCARD', inbox) >= max_messages then
    return 'full'
  end
  local position = next_position()
  redis.call('ZADD', inbox, 0, position .. ' ' .. #body .. ' ' .. prefix)
  redis.call('HSET', key('bodies:' .. target), position, body)
  redis.call('HSET', key('inbox-bytes'), target, bytes)
  return 'stored'
end

local results = {}
for i = 5, #ARGV, 6 do
  local target, sender, scoped_key, id, prefix, body = unpack(ARGV, i, i + 5)
  local once = scoped_key ~= '' and key('key:' .. scoped_key)
  local result = once and redis.call('GET', once) or put(target, sender, prefix, body)
  if once and (result == 'stored' or result == 'ignored') then
    redis.call('SET', once, 'delivered ' .. id, 'PX', key_millis)
  end
  results[#results + 1] = result
end
append(ARGV[1])
return results
