-- Puts a batch of messages into their targets' inboxes.
-- ARGV: the first arguments of once.lua, the log's notice, the caps as mail_caps takes them,
--       then each message followed by its target, whether it is from an admin, its prefix and its body
-- Reply, for each: its verdict, or else what put returns
local caps = mail_caps(ARGV[6], used_elsewhere)

local CLOCK_ERROR_MILLIS = 100

-- What the target's socket got before it had an inbox is not known here, and may have overtaken the message.
local function predates_inbox(message, target)
  local hosted_at = inbox_of(target) and inbox_of(target).made_at
  return hosted_at and hosted_at <= now and message.current_at / 1000 < hosted_at - CLOCK_ERROR_MILLIS
end

local results = {}
for i = 7, #ARGV, MESSAGE_FIELDS + 4 do
  local message = message_at(i)
  local target, from_admin, prefix, body = unpack(ARGV, i + MESSAGE_FIELDS, i + MESSAGE_FIELDS + 3)
  local result = verdict(message, true)
    or predates_inbox(message, target) and 'overtaken'
    or put(caps, target, message.owner, from_admin == 'true', prefix, body)
  if result == 'stored' or result == 'ignored' then
    take_key(message, 'delivered ' .. message.id)
    advance(message)
  end
  results[#results + 1] = result
end
save_streams()
save_mail()
append(ARGV[5])
return results
