-- Checks that this Redis is fit for the service, migrates data of an earlier format, and mints an epoch if writes
-- may have been lost. The service's own parts are mint(previous), migrations[format]() and usage().
-- KEYS[2]: the format marker
-- ARGV: 8 random hex digits, an epoch to end in any case ('' for none)
-- Reply: {epoch, head, the last change, the bytes that count against maxmemory, maxmemory or 0,
--   {each number of partitions that the data has had}, {name, usage, ...}}
local random, epoch_to_end = ARGV[1], ARGV[2]

local memory = redis.call('INFO', 'memory')
local function memory_field(name)
  return string.match(memory, '\n' .. name .. ':([%w-]+)')
end

local policy = memory_field('maxmemory_policy')
if policy ~= 'noeviction' then
  return redis.error_reply('UNFIT its maxmemory-policy is ' .. (policy or 'unknown')
    .. ', which removes data unnoticed. Set maxmemory-policy to noeviction')
end

local marker = redis.call('GET', KEYS[2])
local stored_format = marker and (tonumber(marker) or math.huge) or caller_format
local function unfit_format(reason)
  return redis.error_reply('UNFIT ' .. KEYS[2] .. ' says that the data has format version ' .. marker .. reason)
end
if stored_format > caller_format then
  return unfit_format(', and this release knows only version ' .. caller_format .. '. Run a newer release')
end
for format = stored_format, caller_format - 1 do
  if not migrations[format] then
    return unfit_format(', which this release cannot migrate to version ' .. caller_format)
  end
end

for format = stored_format, caller_format - 1 do
  migrations[format]()
  epoch_replid = redis.call('HGET', KEYS[1], replid_field(format))
  if epoch_replid then
    redis.call('HSET', KEYS[1], replid_field(format + 1), epoch_replid)
    redis.call('HDEL', KEYS[1], replid_field(format))
  end
  redis.call('SET', KEYS[2], format + 1)
end
if not marker then
  redis.call('SET', KEYS[2], caller_format)
end

if partitions < caller_partitions then
  if epoch then
    redis.call('SADD', key('earlier-partitions'), partitions)
  end
  redis.call('HSET', KEYS[1], 'partitions', caller_partitions)
end
local counts = redis.call('SMEMBERS', key('earlier-partitions'))
counts[#counts + 1] = caller_partitions

local function start_millis(of_epoch)
  return of_epoch and tonumber(string.sub(of_epoch, 1, 12), 16) or 0
end

if not history_is_unbroken() or epoch == epoch_to_end then
  local previous = epoch
  -- A stream refuses numbers that it has had, so a log that outlived its meta hash has to go.
  if not previous or #redis.call('XRANGE', key('log-index'), head + 1, '+', 'COUNT', 1) > 0 then
    remove_payloads_up_to(2 ^ 52)
    redis.call('UNLINK', key('log'), key('log-index'), key('log-changes'), key('log-attachments'))
    log_bytes = 0
    redis.call('HSET', KEYS[1], 'bytes', log_bytes)
  end
  -- This Redis's clock may be behind the one that minted an earlier epoch.
  local millis = math.max(now, start_millis(previous) + 1, start_millis(known_epoch) + 1)
  epoch = string.format('%012x-%s', millis, random)
  mint(previous)
  redis.call('HSET', KEYS[1], 'epoch', epoch, replid_field(caller_format), replid)
end

local used_bytes = (memory_field('used_memory') or 0) - (memory_field('mem_not_counted_for_evict') or 0)
return {epoch, head, last_change, used_bytes, tonumber(memory_field('maxmemory')) or 0, counts,
  {'log', log_bytes, unpack(usage() or {})}}
