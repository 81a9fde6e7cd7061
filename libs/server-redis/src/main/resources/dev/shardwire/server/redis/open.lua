-- Checks that this Redis is fit for the service, and mints an epoch if writes may have been lost.
-- Here script(previous) is the service's own part of minting.
-- KEYS[2]: the format marker
-- ARGV: the service's format version, 8 random hex digits, an epoch to end in any case ('' for none)
-- Reply: {epoch, head}
local format, random, epoch_to_end = tonumber(ARGV[1]), ARGV[2], ARGV[3]

local policy = string.match(redis.call('INFO', 'memory'), 'maxmemory_policy:([%w-]+)')
if policy ~= 'noeviction' then
  return redis.error_reply('UNFIT its maxmemory-policy is ' .. tostring(policy)
    .. ', which removes data unnoticed. Set maxmemory-policy to noeviction')
end

local stored_format = redis.call('GET', KEYS[2])
if stored_format and (tonumber(stored_format) or math.huge) > format then
  return redis.error_reply('UNFIT ' .. KEYS[2] .. ' says that the data has format version ' .. stored_format
    .. ', and this release knows only version ' .. format .. '. Run a newer release')
end
if tonumber(stored_format) ~= format then
  redis.call('SET', KEYS[2], format)
end

local function start_millis(of_epoch)
  return of_epoch and tonumber(string.sub(of_epoch, 1, 12), 16) or 0
end

if not history_is_unbroken or epoch == epoch_to_end then
  local previous = epoch
  -- A stream refuses numbers that it has had, so a log that outlived its meta hash has to go.
  if not previous or #redis.call('XRANGE', key('log-index'), head + 1, '+', 'COUNT', 1) > 0 then
    redis.call('UNLINK', key('log'), key('log-index'))
    log_bytes = 0
    redis.call('HSET', KEYS[1], 'bytes', log_bytes)
  end
  -- This Redis's clock may be behind the one that minted an earlier epoch.
  local millis = math.max(now, start_millis(previous) + 1, start_millis(known_epoch) + 1)
  epoch = string.format('%012x-%s', millis, random)
  script(previous)
  redis.call('HSET', KEYS[1], 'epoch', epoch, 'replid', replid)
end
return {epoch, head}
