-- ARGV: the first arguments of once.lua, then each message
-- Reply, for each: its verdict, or nil
local verdicts = {}
for i = 5, #ARGV, MESSAGE_FIELDS do
  local message = message_at(i)
  verdicts[#verdicts + 1] = verdict(message, message.seq_key) or false
end
return verdicts
