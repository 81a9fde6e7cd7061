-- Goes before the scripts that add, remove or list hosted peers.
-- A script may use add_id(...), remove_id(...), ids_after(...), split_ids(...), and the memory that peers take.

-- The ids are sorted, in ranges. Each range is a key named after its lowest possible id, and 'peer-ids' lists those.
-- Redis packs a sorted set of up to this size tightly, and no key grows too large to move to another master.
local IDS_IN_RANGE = 128

local function range_key(range)
  return key('peer-ids:' .. range)
end

local function range_of(id)
  return redis.call('ZREVRANGEBYLEX', key('peer-ids'), '[' .. id, '-', 'LIMIT', 0, 1)[1] or ''
end

-- Makes a new range of the last ids of this one.
local function split_ids(range, count)
  local lowest = redis.call('ZRANGE', range_key(range), -count, -count)[1]
  redis.call('ZRANGESTORE', range_key(lowest), range_key(range), -count, -1)
  redis.call('ZREMRANGEBYRANK', range_key(range), -count, -1)
  redis.call('ZADD', key('peer-ids'), 0, lowest)
end

local function add_id(id)
  local range = range_of(id)
  redis.call('ZADD', key('peer-ids'), 0, range)
  redis.call('ZADD', range_key(range), 0, id)
  if redis.call('ZCARD', range_key(range)) >= IDS_IN_RANGE then
    split_ids(range, IDS_IN_RANGE / 2)
  end
end

local function remove_id(id)
  local range = range_of(id)
  redis.call('ZREM', range_key(range), id)
  if redis.call('EXISTS', range_key(range)) == 0 then
    redis.call('ZREM', key('peer-ids'), range)
  end
end

local function ids_after(after, limit)
  local ids, range = {}, range_of(after)
  while range and #ids < limit do
    for _, id in ipairs(redis.call('ZRANGEBYLEX', range_key(range), '(' .. after, '+', 'LIMIT', 0, limit - #ids)) do
      ids[#ids + 1] = id
    end
    range = redis.call('ZRANGEBYLEX', key('peer-ids'), '(' .. range, '+', 'LIMIT', 0, 1)[1]
  end
  return ids
end

-- What a peer without mail takes of Redis's memory: its hash, and its id in that key and in a range.
local function memory_of_peer(id)
  return 240 + 2 * #id
end

local function memory_of_ignore_list(ids)
  local bytes = #ids > 0 and 250 or 0
  for _, id in ipairs(ids) do
    bytes = bytes + 64 + #id
  end
  return bytes
end

local function count_peers(peers, memory)
  redis.call('HINCRBY', key('hosted'), 'peers', peers)
  redis.call('HINCRBY', key('hosted'), 'memory', string.format('%d', memory))
end
