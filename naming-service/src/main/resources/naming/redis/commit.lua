-- Commits one batch, unless another has written something that it relied on.
-- ARGV[1]: the epoch in which it was decided
-- ARGV[2]: the last log entry that it took into account
-- ARGV[3]: the names that it read, one a line, but for those of its puts, which the steps give
-- ARGV[4]: its steps, each a line of verb, name and value, separated by tabs
-- Reply: {'committed', the revision before it}, {'conflict'} or {'epoch-over'}
local decided_in, seen, reads, steps = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]

-- Yields each step's verb and name, and where its value starts and ends. Plain searches are many
-- times faster than a pattern.
local find, sub = string.find, string.sub
local function each_step(text)
  local line_end = 0
  return function()
    local start = line_end + 1
    local first_tab = find(text, '\t', start, true)
    if first_tab then
      local second_tab = find(text, '\t', first_tab + 1, true)
      line_end = find(text, '\n', second_tab, true)
      return sub(text, start, first_tab - 1), sub(text, first_tab + 1, second_tab - 1), second_tab + 1, line_end - 1
    end
  end
end

-- A replica that is further behind should catch up, rather than make Redis read for it.
local MAX_MISSED = 64

local function conflicts()
  if seen == head then
    return false
  end
  local was_read = {}
  for name in string.gmatch(reads, '[^\n]+') do
    was_read[name] = true
  end
  for verb, name in each_step(steps) do
    if verb == 'put' then
      was_read[name] = true
    end
  end
  if next(was_read) == nil then
    return false
  end
  local missed = redis.call('XRANGE', key('log'), seen + 1, '+', 'COUNT', MAX_MISSED)
  if #missed ~= head - seen then
    return true
  end
  for _, entry in ipairs(missed) do
    local fields = entry[2]
    local payload = fields[#fields]
    for _, name in each_step(payload) do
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

local entries, tombstones, leases = key('entries'), key('tombstones'), key('leases')

-- Puts in a row are stored together, as far as unpack allows.
local MAX_ROW = 1024
local names, fields, row = {}, {}, 0
local function store_row()
  -- Only an instance without an entry can have a tombstone.
  if row > 0 and redis.call('HSET', entries, unpack(fields, 1, 2 * row)) > 0 then
    redis.call('HDEL', tombstones, unpack(names, 1, row))
  end
  row = 0
end

local stamp = epoch .. '\t'
local function stamped(value)
  revision = revision + 1
  return stamp .. string.format('%d\t', revision) .. value
end

-- How the name of a connected player's entry starts.
local PEER = 'p2p-peer\31'

-- 'renew' and 'mark' live only in the log.
for verb, name, from, to in each_step(steps) do
  local value = sub(steps, from, to)
  if verb == 'put' then
    row = row + 1
    names[row], fields[2 * row - 1], fields[2 * row] = name, name, stamped(value)
    if row == MAX_ROW then
      store_row()
    end
  elseif verb == 'bury' then
    store_row()
    redis.call('HSET', tombstones, name, stamped(value))
    redis.call('HDEL', entries, name)
    redis.call('HDEL', leases, name)
  elseif verb == 'date' then
    redis.call('HSET', leases, name, value)
  elseif verb == 'forget' then
    redis.call('HDEL', tombstones, name)
    horizon = math.max(horizon, tonumber(value))
    if sub(name, 1, #PEER) ~= PEER then
      servers_horizon = math.max(servers_horizon, tonumber(value))
    end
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
store_row()
redis.call('HSET', key('state'), 'epoch', epoch, 'revision', revision, 'horizon', horizon,
  'servers-horizon', servers_horizon, 'servers-horizon-at', append(steps))
return {'committed', revision_before}
