-- Bans a peer, or replaces its ban.
-- ARGV: peer, reason, for how many milliseconds (0 for good), how many bans this partition may have, the log's notice
-- Reply: {reason, when it ends or 0}, or nil if there is no room
local peer, millis = ARGV[1], tonumber(ARGV[3])
if not redis.call('ZSCORE', key('bans'), peer) and redis.call('ZCARD', key('bans')) >= tonumber(ARGV[4]) then
  return false
end

local ends = string.format('%d', millis > 0 and now + millis or 0)
remove_ban(peer)
redis.call('HSET', key('ban:' .. peer), 'reason', ARGV[2], 'until', ends)
redis.call('ZADD', key('bans'), 0, peer)
if millis > 0 then
  redis.call('PEXPIREAT', key('ban:' .. peer), ends)
  redis.call('ZADD', key('ban-ends'), ends, peer)
end
append(ARGV[5])
return {ARGV[2], ends}
