-- Closes every script but open.lua: runs it only in the caller's epoch.
-- Reply: {epoch, head, now, the script's own reply, the payloads that it appended, the last change}
if not history_is_unbroken() or epoch ~= known_epoch then
  return redis.error_reply('EPOCH the epoch has ended')
end
if staged ~= '' and redis.call('EXISTS', staged) == 0 then
  -- A Redis that is nearly full refuses the large payload, and still takes the small script.
  return redis.error_reply('OOM there was no room for the payload that was sent ahead of the script')
end
local reply = script()
if staged ~= '' then
  redis.call('DEL', staged)
end
return {epoch, head, now, reply or false, appended, last_change}
