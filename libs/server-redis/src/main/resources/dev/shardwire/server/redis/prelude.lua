-- Opens every script.
-- KEYS[1]: the meta hash, {epoch, replid, head, bytes, last-change, partitions}
-- ARGV: the script's own arguments, then five that are taken off here: the key of a staged payload ('' for none), the
--       caller's number of partitions, its format version, the highest epoch that it knows ('' for none), and the
--       highest log number that it has seen in it
-- A script may use key(name), now, epoch, head, append(payload, attachments), changes_state(), attachment(name),
--   read_log(first, last) and remove_payloads_up_to(number).
local seen_head = tonumber(table.remove(ARGV))
local known_epoch = table.remove(ARGV)
local caller_format = tonumber(table.remove(ARGV))
local caller_partitions = tonumber(table.remove(ARGV))
local staged = table.remove(ARGV)

local prefix = string.sub(KEYS[1], 1, -#'meta' - 1)
local function key(name)
  return prefix .. name
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local replication = redis.pcall('INFO', 'replication')
if replication.err then
  return redis.error_reply('UNFIT its scripts may not call INFO (' .. replication.err .. '), without which lost writes'
    .. ' would go unnoticed. Grant +info to this Redis user, or choose a provider that allows it')
end
local replid = string.match(replication, 'master_replid:(%x+)')
if not replid then
  return redis.error_reply('UNFIT its INFO has no master_replid, without which lost writes would go unnoticed.'
    .. ' Choose a provider that shows it')
end

-- Each format keeps the replication id under a name of its own, and a migration moves it. Replicas of an
-- earlier format then find their history broken, and none of their scripts runs.
local function replid_field(format)
  return format == 1 and 'replid' or 'replid-v' .. format
end

local meta = redis.call('HMGET', KEYS[1], 'epoch', replid_field(caller_format), 'head', 'bytes', 'last-change',
  'partitions')
local epoch, epoch_replid, head, log_bytes = meta[1], meta[2], tonumber(meta[3]) or 0, tonumber(meta[4]) or 0
local last_change = tonumber(meta[5]) or 0

-- A replica that knows too few partitions would take what lies in the others for missing.
local partitions = tonumber(meta[6]) or 1
if partitions > caller_partitions then
  return redis.error_reply('UNFIT its data is spread over ' .. partitions .. ' partitions, and this replica has '
    .. caller_partitions .. '. Set shardwire.redis.partitions to ' .. partitions .. ' or more')
end

-- The replication id changes with a restart or a failover, and the hash goes when Redis is emptied.
-- Data put back into a running Redis shows only as a history shorter than the caller's.
local function history_is_unbroken()
  return epoch_replid == replid and (epoch > known_epoch or (epoch == known_epoch and head >= seen_head))
end

local appended = {}

-- The caller still holds its arguments, so a payload that is one of them goes back as its number.
local function short_form(payload)
  for number, argument in ipairs(ARGV) do
    if argument == payload then
      return number
    end
  end
  return payload
end

-- Adds an entry to the log and returns its number. The index repeats the numbers without the
-- payloads, so that waiting, sizing a read and trimming never have to load one.
-- attachments, if any: values by names without spaces. They count towards the entry's size, and are trimmed with it.
local function append(payload, attachments)
  local entry_overhead = 64
  local is_staged = staged ~= '' and payload == staged
  local bytes = (is_staged and redis.call('STRLEN', staged) or #payload) + entry_overhead
  local names = {}
  for name, value in pairs(attachments or {}) do
    redis.call('HSET', key('log-attachments'), name, value)
    names[#names + 1] = name
    bytes = bytes + 2 * #name + #value + entry_overhead
  end
  head, log_bytes = head + 1, log_bytes + bytes
  redis.call('HSET', KEYS[1], 'head', head, 'bytes', log_bytes)
  if is_staged then
    redis.call('RENAME', staged, key('log-payload:' .. head))
    redis.call('PERSIST', key('log-payload:' .. head))
    redis.call('RPUSH', key('log-payloads'), head)
  end
  redis.call('XADD', key('log'), head .. '-0', 'epoch', epoch, 'millis', now, is_staged and 'payload-at' or 'payload',
    is_staged and head or payload)
  redis.call('XADD', key('log-index'), head .. '-0', 'bytes', bytes, 'millis', now,
    'attachments', table.concat(names, ' '))

  appended[#appended + 1] = short_form(payload)
  return head
end

-- Marks the entry just appended as one that every replica needs, even one that passes over the others. Each mark names
-- the one before it, so that a reader can tell whether it has them all.
local function changes_state()
  redis.call('XADD', key('log-changes'), head .. '-0', 'previous', last_change)
  last_change = head
  redis.call('HSET', KEYS[1], 'last-change', last_change)
end

-- The entries as XRANGE gives them, but each with its payload. One that has lost it counts as trimmed, with all before it.
local function read_log(first, last)
  local entries = {}
  for _, entry in ipairs(redis.call('XRANGE', key('log'), first, last)) do
    local fields = entry[2]
    if fields[5] == 'payload-at' then
      fields[6] = redis.call('GET', key('log-payload:' .. fields[6]))
    end
    entries[#entries + 1] = entry
    entries = fields[6] and entries or {}
  end
  return entries
end

local function remove_payloads_up_to(number)
  while tonumber(redis.call('LINDEX', key('log-payloads'), 0) or number + 1) <= number do
    redis.call('DEL', key('log-payload:' .. redis.call('LPOP', key('log-payloads'))))
  end
end

local function attachment(name)
  return redis.call('HGET', key('log-attachments'), name)
end
