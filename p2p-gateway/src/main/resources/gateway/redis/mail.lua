-- Goes after position.lua, room.lua and tally.lua, before the scripts that store mail.
-- A script may use mail_caps(...), inbox_of(...), put(...) and save_mail().

-- Reads the caps from one argument: an inbox's messages and bytes, then the memory for one player's sent mail and
-- for all mail, which is 0 if it follows from Redis's maxmemory.
-- used_elsewhere: the other partitions' part of those two, as 'mail by <player>' and 'mail'
local function mail_caps(argument, used_elsewhere)
  local messages, bytes, sent, total = string.match(argument, '(%d+) (%d+) (%d+) (%d+)')
  return {
    messages = tonumber(messages),
    bytes = tonumber(bytes),
    sent = tonumber(sent),
    total = total == '0' and room_for_mail() or tonumber(total),
    elsewhere = used_elsewhere,
  }
end

-- How much of a cap may be used once a message is in. Players who have sent much stop first, and those who have sent
-- little next, so that neither can keep out a friend's word or a server's.
local PART_FOR_MUCH, PART_FOR_LITTLE = 0.9, 0.95
local LITTLE_IN_INBOX = {messages = 10, bytes = 16 * 1024}

local function fits(tally, bytes, caps, part)
  return tally.messages + 1 <= math.ceil(part * caps.messages) and tally.bytes + bytes <= math.ceil(part * caps.bytes)
end

local function memory_with(tally, bytes)
  return memory_of(tally.messages + 1, tally.bytes + bytes)
end

local function total_with(caps, bytes)
  return memory_with(all_mail(), bytes) + (caps.elsewhere.mail or 0)
end

local function refusal_of_admin(caps, inbox, bytes)
  if not fits(inbox, bytes, caps, 1) then
    return 'full inbox'
  elseif total_with(caps, bytes) > caps.total then
    return 'full total'
  end
end

local function refusal_of_player(caps, inbox, bytes, share, player)
  local own = memory_with(sent_by(player), bytes) + (caps.elsewhere['mail by ' .. player] or 0)
  local total = total_with(caps, bytes)
  -- A player gets more only while it has less than is left, so those who have the most are the first to be refused.
  -- Little is a hundredth of what is left, so that hundreds of players cannot use up the part that is kept for it.
  local total_has_room = own <= PART_FOR_MUCH * caps.total - total or own <= (PART_FOR_LITTLE * caps.total - total) / 100
  local part_of_inbox = fits(share, bytes, LITTLE_IN_INBOX, 1) and PART_FOR_LITTLE or PART_FOR_MUCH
  if not fits(share, bytes, caps, 0.5) then
    return 'full share'
  elseif not fits(inbox, bytes, caps, part_of_inbox) then
    return 'full inbox'
  elseif own > caps.sent then
    return 'full sent'
  elseif not total_has_room then
    return 'full total'
  end
end

local inboxes = {}

-- The tally of a peer's inbox, or false if it is not hosted.
local function inbox_of(peer)
  if inboxes[peer] == nil then
    local start, bytes, hosted_at = unpack(redis.call('HMGET', key('peer:' .. peer), 'start', 'bytes', 'at'))
    inboxes[peer] = start and {
      messages = redis.call('ZCARD', key('inbox:' .. peer)),
      bytes = tonumber(bytes) or 0,
      made_at = tonumber(hosted_at),
    }
  end
  return inboxes[peer]
end

-- Returns 'stored', 'ignored', 'absent', or 'full ' and the cap: 'inbox', 'share', 'sent' or 'total'.
local function put(caps, target, sender, from_admin, prefix, body)
  local inbox = inbox_of(target)
  if not inbox then
    return 'absent'
  elseif redis.call('SISMEMBER', key('ignore:' .. target), sender) == 1 then
    return 'ignored'
  end

  local player = not from_admin and sender
  local refusal
  if player then
    refusal = refusal_of_player(caps, inbox, #body, share_of(target, player), player)
  else
    refusal = refusal_of_admin(caps, inbox, #body)
  end
  if refusal then
    return refusal
  end

  local position = next_position()
  redis.call('ZADD', key('inbox:' .. target), 0, member_of(position, #body, prefix, player))
  redis.call('HSET', key('bodies:' .. target), position, body)
  count(inbox, 1, #body)
  count(all_mail(), 1, #body)
  if player then
    count(share_of(target, player), 1, #body)
    count(sent_by(player), 1, #body)
  end
  return 'stored'
end

-- Must follow the last put of a script.
local function save_mail()
  for peer, inbox in pairs(inboxes) do
    if inbox and inbox.changed then
      redis.call('HSET', key('peer:' .. peer), 'bytes', string.format('%d', inbox.bytes))
    end
  end
  save_tallies()
end
