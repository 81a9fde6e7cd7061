-- Goes before the scripts that store records for a sender's repeats, and bounds how many are new in each period.
-- A script may use KEY_MILLIS, within_quota(...), spend(...), reserve(...) and spend_reserved(...).
-- With several partitions, the usage script calls add_spent(...), and the others set used_elsewhere from its figures.
local KEY_MILLIS = 300000

local FEW = 100

-- What the other partitions have used, as '<kind>' and '<kind> by <owner>'.
local used_elsewhere = {}

-- Keeps the owners who use the most of something in a sorted set, which is short enough for every heartbeat to carry.
local function rank(top, owner, used)
  if used > 0 then
    redis.call('ZADD', top, used, owner)
    redis.call('ZREMRANGEBYRANK', top, 0, -65)
  else
    redis.call('ZREM', top, owner)
  end
end

local function add_top(figures, kind, top)
  local ranked = caller_partitions > 1 and redis.call('ZRANGE', top, 0, -1, 'WITHSCORES') or {}
  for i = 1, #ranked, 2 do
    figures[#figures + 1] = kind .. ' by ' .. ranked[i]
    figures[#figures + 1] = tonumber(ranked[i + 1])
  end
end

local function add_spent(figures, kind)
  figures[#figures + 1] = kind
  figures[#figures + 1] = redis.call('HGET', key('spent:' .. kind), 'all') or 0
  add_top(figures, kind, key('spent:' .. kind .. ':top'))
end

-- By kind: {all = count, by = {owner = count}}
local reserved = {}

local function reserved_of(kind)
  reserved[kind] = reserved[kind] or {all = 0, by = {}}
  return reserved[kind]
end

-- Whether an owner may add this many records of a kind. The last tenth is kept for owners that have few. Of the rest
-- an owner gets more only while it has fewer than are left, so those who use the most are the first to be refused.
local function within_quota(kind, owner, count, max_total, max_own)
  local spent = redis.call('HMGET', key('spent:' .. kind), 'all', 'by ' .. owner)
  local total = (tonumber(spent[1]) or 0) + reserved_of(kind).all + count + (used_elsewhere[kind] or 0)
  local own = (tonumber(spent[2]) or 0) + (reserved_of(kind).by[owner] or 0) + count
    + (used_elsewhere[kind] and used_elsewhere[kind .. ' by ' .. owner] or 0)
  return own <= (max_own or max_total) and total <= max_total and (own <= FEW or own <= 0.9 * max_total - total)
end

local function spend(kind, owner, count)
  local own = redis.call('HINCRBY', key('spent:' .. kind), 'by ' .. owner, count)
  redis.call('HINCRBY', key('spent:' .. kind), 'all', count)
  redis.call('PEXPIRE', key('spent:' .. kind), KEY_MILLIS, 'NX')
  if caller_partitions > 1 and own > FEW then
    local top = key('spent:' .. kind .. ':top')
    rank(top, owner, own)
    redis.call('PEXPIREAT', top, redis.call('PEXPIRETIME', key('spent:' .. kind)))
  end
end

-- Counts records for the later checks of this script, which may yet decide to write nothing.
local function reserve(kind, owner, count)
  local counts = reserved_of(kind)
  counts.all, counts.by[owner] = counts.all + count, (counts.by[owner] or 0) + count
end

local function spend_reserved(kind)
  for owner, count in pairs(reserved_of(kind).by) do
    spend(kind, owner, count)
  end
  reserved[kind] = nil
end
