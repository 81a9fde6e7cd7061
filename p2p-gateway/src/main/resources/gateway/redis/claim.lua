-- Takes the keys and numbers of messages before they are written to a socket.
-- ARGV: the first arguments of once.lua, the claim's name, then each message
-- Reply, for each: 'claimed', or its verdict
local claim, results, claimed = ARGV[5], {}, {}
for i = 6, #ARGV, MESSAGE_FIELDS do
  local message = message_at(i)
  -- The socket's gateway keeps the order by itself, so only numbered messages need their stream's records.
  local refusal = verdict(message, message.seq_key)
  if not refusal then
    take_key(message, 'writing ' .. claim)
    if message.seq_key then
      -- Only for the messages behind it in this batch: settle.lua saves the stream.
      advance(message)
      claimed[message.claims_key] = message.seq
      highest_claimed[message.claims_key] = math.max(highest_claimed[message.claims_key], message.seq)
    end
  end
  results[#results + 1] = refusal or 'claimed'
end
for claims_key, highest in pairs(claimed) do
  redis.call('HSET', claims_key, claim, string.format('%d', highest))
  redis.call('PEXPIRE', claims_key, KEY_MILLIS)
end
return results
