-- Goes after quota.lua and streams.lua, before the scripts that let a message take effect once and in its turn.
-- ARGV starts with: the caps on one sender's keys, on all keys and on streams, then '' or what the other partitions
--   hold, as JSON: {used = {name = number}, verdicts = {message id = its verdict as a repeat}}
-- A script may use MESSAGE_FIELDS, message_at(...), verdict(...), take_key(...) and highest_claimed.
local MESSAGE_FIELDS = STREAM_FIELDS + 2
local max_keys, max_total_keys, max_streams = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])

local verdicts_elsewhere = {}
if ARGV[4] ~= '' then
  local elsewhere = cjson.decode(ARGV[4])
  used_elsewhere, verdicts_elsewhere = elsewhere.used, elsewhere.verdicts
end

-- Reads from ARGV, starting at index i: the fields of stream_message, the scoped key ('' for none), the id.
local function message_at(i)
  local message = stream_message(i)
  local scoped_key = ARGV[i + STREAM_FIELDS]
  message.key = scoped_key ~= '' and key('key:' .. scoped_key)
  message.id = ARGV[i + STREAM_FIELDS + 1]
  message.claims_key = message.seq_key and message.seq_key .. '\nclaims'
  return message
end

-- By the key of a session's claims: the highest number that any of them holds.
local highest_claimed = {}

local function is_claimed(message)
  local claims_key = message.claims_key
  if claims_key and not highest_claimed[claims_key] then
    highest_claimed[claims_key] = 0
    for _, highest in ipairs(redis.call('HVALS', claims_key)) do
      highest_claimed[claims_key] = math.max(highest_claimed[claims_key], tonumber(highest))
    end
  end
  -- Read afresh, as this script may have advanced the stream without saving it.
  return claims_key and message.seq <= highest_claimed[claims_key]
    and message.seq > tonumber(string.match(redis.call('GET', message.seq_key) or '0', '%d+'))
end

-- Returns nil if the message may pass. Otherwise 'delivered <id>' for a repeat, 'writing' and perhaps more while an
-- earlier attempt's outcome is unknown, 'too-many-keys', or what judge says. Writes nothing.
local function verdict(message, judges_stream)
  local earlier = verdicts_elsewhere[message.id]
    or message.key and redis.call('GET', message.key)
    or is_claimed(message) and 'writing'
  local judgement = not earlier and judges_stream and judge(message, max_streams)
  if earlier or judgement then
    return earlier or judgement == 'repeat' and 'delivered ' .. message.id or judgement
  elseif message.key and not within_quota('keys', message.owner, 1, max_total_keys, max_keys) then
    return 'too-many-keys'
  end
end

local function take_key(message, value)
  if message.key then
    redis.call('SET', message.key, value, 'PX', KEY_MILLIS)
    spend('keys', message.owner, 1)
  end
end
