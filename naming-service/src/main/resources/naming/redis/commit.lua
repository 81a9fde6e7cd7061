-- Commits one batch, unless another has written something that it relied on.
-- ARGV[1]: the epoch in which it was decided
-- ARGV[2]: the last log entry that it took into account
-- ARGV[3]: the names that it read, one a line
-- ARGV[4]: its steps, each a line of verb, name and value, separated by tabs
-- Reply: {'committed', the revision before it}, {'conflict'} or {'epoch-over'}
local decided_in, seen, reads, steps = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]
local STEP = '(%l+)\t([^\t]*)\t([^\n]*)\n'
-- A replica that is further behind should catch up, rather than make Redis read for it.
local MAX_MISSED = 64

local function conflicts()
  if reads == '' or seen == head then
    return false
  end
  local missed = redis.call('XRANGE', key('log'), seen + 1, '+', 'COUNT', MAX_MISSED)
  if #missed ~= head - seen then
    return true
  end
  local was_read = {}
  for name in string.gmatch(reads, '[^\n]+') do
    was_read[name] = true
  end
  for _, entry in ipairs(missed) do
    local fields = entry[2]
    local payload = fields[#fields]
    for _, name in string.gmatch(payload, STEP) do
      if was_read[name] then
        return true
      end
    end
  end
  return false
end

if decided_in ~= epoch then
  return {'epoch-over'}
end
if conflicts() then
  return {'conflict'}
end
local revision_before = revision
if steps == '' then
  return {'committed', revision_before}
end

local entries, tombstones = key('entries'), key('tombstones')
local stamp = epoch .. '\t'

local function replace(name, value, into, out_of)
  revision = revision + 1
  redis.call('HSET', into, name, stamp .. string.format('%d\t', revision) .. value)
  redis.call('HDEL', out_of, name)
end

-- 'renew' and 'mark' live only in the log.
for verb, name, value in string.gmatch(steps, STEP) do
  if verb == 'put' then
    replace(name, value, entries, tombstones)
  elseif verb == 'bury' then
    replace(name, value, tombstones, entries)
  elseif verb == 'forget' then
    redis.call('HDEL', tombstones, name)
    horizon = math.max(horizon, tonumber(value))
  elseif verb == 'attach' then
    redis.call('HSET', key('sessions'), name, value)
  elseif verb == 'detach' then
    redis.call('HDEL', key('sessions'), name)
  elseif verb == 'beat' then
    redis.call('ZADD', key('replicas'), now, name)
  elseif verb == 'leave' then
    redis.call('ZREM', key('replicas'), name)
  end
end
redis.call('HSET', key('state'), 'epoch', epoch, 'revision', revision, 'horizon', horizon)
append(steps)
return {'committed', revision_before}
