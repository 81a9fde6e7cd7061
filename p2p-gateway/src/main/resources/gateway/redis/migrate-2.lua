-- From format 2, which had all peers in three hashes, and all players' sent mail in one. Ignore lists are not read, to
-- keep this quick, so each counts as memory only once it is replaced.

-- In pages, as Lua slows down with a large heap. Each is {name, value, ...}.
local function for_each_page(hash, action)
  local cursor = '0'
  repeat
    local scan = redis.call('HSCAN', hash, cursor, 'COUNT', 500)
    cursor = scan[1]
    if #scan[2] > 0 then
      action(scan[2])
    end
  until cursor == '0'
end

local peer_prefix, peers, memory = key('peer:'), 0, 0
for_each_page(key('peers'), function(page)
  local ids, members = {}, {}
  for i = 1, #page / 2 do
    ids[i] = page[2 * i - 1]
    members[2 * i - 1], members[2 * i] = '0', ids[i]
  end
  local starts = redis.call('HMGET', key('inbox-start'), unpack(ids))
  local sizes = redis.call('HMGET', key('inbox-bytes'), unpack(ids))
  for i, id in ipairs(ids) do
    redis.call('HSET', peer_prefix .. id, 'throttle', page[2 * i], 'start', starts[i], 'bytes', sizes[i] or '0')
    memory = memory + memory_of_peer(id)
  end
  peers = peers + #ids
  redis.call('ZADD', range_key(''), unpack(members))
end)

if peers > 0 then
  redis.call('ZADD', key('peer-ids'), 0, '')
  while redis.call('ZCARD', range_key('')) >= IDS_IN_RANGE do
    split_ids('', IDS_IN_RANGE / 2)
  end
  redis.call('HSET', key('hosted'), 'peers', peers, 'memory', memory)
end
redis.call('UNLINK', key('peers'), key('inbox-start'), key('inbox-bytes'))

for_each_page(key('mail'), function(page)
  for i = 1, #page, 2 do
    local player = string.match(page[i], '^by (.*)$')
    if player then
      redis.call('HSET', sent_key(player), player, page[i + 1])
      rank_sender(player, parse_tally(page[i + 1]), 0)
    end
  end
end)
local all = redis.call('HGET', key('mail'), 'all')
redis.call('UNLINK', key('mail'))
if all then
  redis.call('HSET', key('mail'), 'all', all)
end
