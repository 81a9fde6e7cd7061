-- ARGV: the id to start after, how many bans to list
-- Reply: {peer, {reason, when it ends or 0}, ...}
local after, wanted = ARGV[1], 2 * tonumber(ARGV[2])
local bans = {}
while #bans < wanted do
  after = redis.call('ZRANGEBYLEX', key('bans'), '(' .. after, '+', 'LIMIT', 0, 1)[1]
  if not after then
    break
  end
  local ban = read_ban(after)
  if ban[1] then
    bans[#bans + 1] = after
    bans[#bans + 1] = ban
  else
    remove_ban(after)
  end
end
return bans
