-- Closes every script but open.lua: runs it only in the caller's epoch.
-- Reply: {epoch, head, now, the script's own reply, the payloads that it appended, the last change}
if not history_is_unbroken() or epoch ~= known_epoch then
  return redis.error_reply('EPOCH the epoch has ended')
end
local reply = script()
return {epoch, head, now, reply or false, appended, last_change}
