-- Opens every script.
-- KEYS[1]: the meta hash, {epoch, replid, head, bytes}
-- ARGV: the script's own arguments, then two that are taken off here: the highest epoch that the
--       caller knows ('' for none), and the highest log number that it has seen in that epoch
-- A script may use key(name), now, epoch, head and append(payload).
local seen_head = tonumber(table.remove(ARGV))
local known_epoch = table.remove(ARGV)

local prefix = string.sub(KEYS[1], 1, -#'meta' - 1)
local function key(name)
  return prefix .. name
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local replication = redis.pcall('INFO', 'replication')
if replication.err then
  return redis.error_reply('UNFIT its ACL denies INFO, without which lost writes would go unnoticed.'
    .. ' Grant +info to this Redis user')
end
local replid = string.match(replication, 'master_replid:(%x+)')

local meta = redis.call('HMGET', KEYS[1], 'epoch', 'replid', 'head', 'bytes')
local epoch, head, log_bytes = meta[1], tonumber(meta[3]) or 0, tonumber(meta[4]) or 0

-- The replication id changes with a restart or a failover, and the hash goes when Redis is emptied.
-- Data put back into a running Redis shows only as a history shorter than the caller's.
local history_is_unbroken = meta[2] == replid
  and (epoch > known_epoch or (epoch == known_epoch and head >= seen_head))

local appended = {}
local argument_numbers

-- Adds an entry to the log and returns its number. The index repeats the numbers without the
-- payloads, so that waiting, sizing a read and trimming never have to load one.
local function append(payload)
  local entry_overhead = 64
  local bytes = #payload + entry_overhead
  head, log_bytes = head + 1, log_bytes + bytes
  redis.call('HSET', KEYS[1], 'head', head, 'bytes', log_bytes)
  redis.call('XADD', key('log'), head .. '-0', 'epoch', epoch, 'millis', now, 'payload', payload)
  redis.call('XADD', key('log-index'), head .. '-0', 'bytes', bytes, 'millis', now)

  -- The caller still holds its arguments, so a payload that is one of them goes back as a number.
  if not argument_numbers then
    argument_numbers = {}
    for number, argument in ipairs(ARGV) do
      argument_numbers[argument] = number
    end
  end
  appended[#appended + 1] = argument_numbers[payload] or payload
  return head
end
