-- From format 2, which had all peers in three hashes, and all players' sent mail in one. Ignore lists are not read, to
-- keep this quick, so each counts as memory only once it is replaced.
local function fields_of(hash)
  local fields, list = {}, redis.call('HGETALL', hash)
  for i = 1, #list, 2 do
    fields[list[i]] = list[i + 1]
  end
  return fields
end

local starts, sizes = fields_of(key('inbox-start')), fields_of(key('inbox-bytes'))
local throttles = redis.call('HGETALL', key('peers'))
local memory, unlisted = 0, {}
for i = 1, #throttles, 2 do
  local peer = throttles[i]
  redis.call('HSET', key('peer:' .. peer), 'throttle', throttles[i + 1], 'start', starts[peer], 'bytes', sizes[peer] or '0')
  memory = memory + memory_of_peer(peer)
  unlisted[#unlisted + 1] = '0'
  unlisted[#unlisted + 1] = peer
  if #unlisted == 2000 or i + 1 == #throttles then
    redis.call('ZADD', range_key(''), unpack(unlisted))
    unlisted = {}
  end
end

if #throttles > 0 then
  redis.call('ZADD', key('peer-ids'), 0, '')
  while redis.call('ZCARD', range_key('')) >= IDS_IN_RANGE do
    split_ids('', IDS_IN_RANGE * 3 / 4)
  end
  redis.call('HSET', key('hosted'), 'peers', #throttles / 2, 'memory', memory)
end
redis.call('UNLINK', key('peers'), key('inbox-start'), key('inbox-bytes'))

for field, text in pairs(fields_of(key('mail'))) do
  local player = string.match(field, '^by (.*)$')
  if player then
    local before, sent = parse_tally(text), sent_by(player)
    count(sent, before.messages - sent.messages, before.bytes - sent.bytes)
  end
end
save_tallies()
local all = redis.call('HGET', key('mail'), 'all')
redis.call('UNLINK', key('mail'))
if all then
  redis.call('HSET', key('mail'), 'all', all)
end
