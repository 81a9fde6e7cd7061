-- Ends a claim. What was cut off in mid-write stays claimed until it expires.
-- ARGV: the first arguments of once.lua, the claim's name, then each message followed by
--       'delivered', 'unsent' or 'cut-off'
-- Reply: nil
-- By the key of a session's claims: the highest number that was cut off, or 0.
local claim, cut_off = ARGV[5], {}
for i = 6, #ARGV, MESSAGE_FIELDS + 1 do
  local message, outcome = message_at(i), ARGV[i + MESSAGE_FIELDS]
  if message.key and outcome ~= 'cut-off' and redis.call('GET', message.key) == 'writing ' .. claim then
    if outcome == 'delivered' then
      redis.call('SET', message.key, 'delivered ' .. message.id, 'KEEPTTL')
    else
      redis.call('DEL', message.key)
    end
  end
  if message.seq_key then
    cut_off[message.claims_key] = cut_off[message.claims_key] or 0
    if outcome == 'cut-off' then
      cut_off[message.claims_key] = message.seq
    elseif outcome == 'delivered' and judge(message, max_streams) ~= 'repeat' then
      advance(message)
    end
  end
end
for claims_key, highest in pairs(cut_off) do
  if highest == 0 then
    redis.call('HDEL', claims_key, claim)
  else
    redis.call('HSET', claims_key, claim, string.format('%d', highest))
    redis.call('PEXPIRE', claims_key, KEY_MILLIS)
  end
end
save_streams()
