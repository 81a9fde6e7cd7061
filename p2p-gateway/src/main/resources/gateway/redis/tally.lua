-- Goes after quota.lua, before the scripts that store, read or remove mail: how a message is listed, and mail counted.
-- A script may use member_of(...), parse_member(...), the tallies, count(...), memory_of(...) and save_tallies().

-- An inbox's member. It names the player whose shares the message counts against, if there is one.
local function member_of(position, bytes, prefix, player)
  return position .. ' ' .. bytes .. ' ' .. prefix .. (player and '\n' .. player or '')
end

local function parse_member(member)
  local position, bytes, prefix, player = string.match(member, '^(%S+) (%d+) ([^\n]*)\n?(.*)$')
  return position, tonumber(bytes), prefix, player ~= '' and player
end

-- What mail takes of Redis's memory. The allocator rounds a body up by as much as a quarter, and each message has
-- its member, its field and their table entries.
local function memory_of(messages, bytes)
  return math.ceil(1.25 * bytes) + 400 * messages
end

-- A tally is {messages, bytes}, kept in a hash as '<messages> <bytes>'. Each is read once and written once,
-- however many messages of a batch it counts.
local tallies = {}

local function parse_tally(text)
  local messages, bytes = string.match(text or '0 0', '(%d+) (%d+)')
  return {messages = tonumber(messages), bytes = tonumber(bytes)}
end

local function tally_at(hash, field)
  tallies[hash] = tallies[hash] or {}
  tallies[hash][field] = tallies[hash][field] or parse_tally(redis.call('HGET', hash, field))
  return tallies[hash][field]
end

local function all_mail()
  return tally_at(key('mail'), 'all')
end

-- Players are spread over 256 hashes, so that none grows too large to move to another master.
local function sent_key(player)
  return key('sent:' .. string.sub(redis.sha1hex(player), 1, 2))
end

local senders = {}

local function sent_by(player)
  if not senders[player] then
    local sent = tally_at(sent_key(player), player)
    sent.memory_before = memory_of(sent.messages, sent.bytes)
    senders[player] = sent
  end
  return senders[player]
end

-- Lets the other partitions know of a player who has sent more than a little.
local function rank_sender(player, sent, memory_before)
  local little, memory = 16 * 1024, memory_of(sent.messages, sent.bytes)
  if math.max(memory, memory_before) > little then
    rank(key('sent:top'), player, memory > little and memory or 0)
  end
end

local function share_of(peer, player)
  return tally_at(key('shares:' .. peer), player)
end

local function count(tally, messages, bytes)
  tally.messages, tally.bytes, tally.changed = tally.messages + messages, tally.bytes + bytes, true
end

local function save_tallies()
  for player, sent in pairs(senders) do
    if sent.changed then
      rank_sender(player, sent, sent.memory_before)
    end
  end
  for hash, fields in pairs(tallies) do
    for field, tally in pairs(fields) do
      if tally.changed and tally.messages > 0 then
        redis.call('HSET', hash, field, string.format('%d %d', tally.messages, tally.bytes))
      elseif tally.changed then
        redis.call('HDEL', hash, field)
      end
    end
  end
end
