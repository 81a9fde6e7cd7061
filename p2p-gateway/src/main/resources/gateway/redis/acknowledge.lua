-- Removes an inbox's messages up to a position.
-- ARGV: peer, position, prefix ('' for all)
-- Reply: how many were removed, or nil if the peer is not hosted
local peer, wanted = ARGV[1], ARGV[3]
if redis.call('EXISTS', key('peer:' .. peer)) == 0 then
  return false
end
local inbox, removed, freed = key('inbox:' .. peer), 0, 0
for _, member in ipairs(redis.call('ZRANGEBYLEX', inbox, '-', '(' .. ARGV[2] .. '!')) do
  local position, bytes, prefix, player = parse_member(member)
  if wanted == '' or prefix == wanted then
    redis.call('ZREM', inbox, member)
    redis.call('HDEL', key('bodies:' .. peer), position)
    removed, freed = removed + 1, freed + bytes
    if player then
      count(share_of(peer, player), -1, -bytes)
      count(sent_by(player), -1, -bytes)
    end
  end
end
if freed > 0 then
  redis.call('HINCRBY', key('peer:' .. peer), 'bytes', -freed)
  count(all_mail(), -removed, -freed)
  save_tallies()
end
return removed
