-- Goes between quota.lua and commit.lua, and keeps the last values of topics within the room that all senders share.
-- A script may use plan_retained(...), store_retained(...) and change_retained(...).
local RETAINED_OVERHEAD = 512

-- A topic's list has '<message id> <bytes> <top> <owner>' for each value, oldest first.
local function parse_listed(listed)
  local id, bytes, owner = string.match(listed, '^(%S+) (%d+) %S+ (.*)$')
  return id, tonumber(bytes), owner
end

-- growth: bytes by owner
local function count_retained(growth)
  local function add(field, bytes)
    local held = redis.call('HINCRBY', key('retained-bytes'), field, bytes)
    if held == 0 then
      redis.call('HDEL', key('retained-bytes'), field)
    end
    return held
  end
  for owner, bytes in pairs(growth) do
    if bytes ~= 0 then
      add('all', bytes)
      rank(key('retained-bytes:top'), owner, add('by ' .. owner, bytes))
    end
  end
end

-- Works out what the values add and push out, and writes nothing.
-- values: {topic, how many to keep, top, owner, index of the message, body}
-- Returns the plan, and the owners that it would take past their share: as much as they leave free.
local function plan_retained(values, max_bytes)
  local topics, growth, total = {}, {}, 0
  for _, value in ipairs(values) do
    local topic = topics[value[1]] or {keep = tonumber(redis.call('HGET', key('retained-counts'), value[1])) or 0}
    topic.keep, topic[#topic + 1] = math.max(topic.keep, tonumber(value[2])), value
    topics[value[1]] = topic
  end
  local function grow(owner, bytes)
    growth[owner], total = (growth[owner] or 0) + bytes, total + bytes
  end
  for name, topic in pairs(topics) do
    topic.first = math.max(1, #topic - topic.keep + 1)
    for i = topic.first, #topic do
      grow(topic[i][4], #topic[i][6] + RETAINED_OVERHEAD)
    end
    local staying = topic.keep - (#topic - topic.first + 1)
    topic.leaving = redis.call('LRANGE', key('retained:' .. name), 0, -staying - 1)
    for _, listed in ipairs(topic.leaving) do
      local _, bytes, owner = parse_listed(listed)
      grow(owner, -bytes)
    end
  end

  local over = {}
  for owner, bytes in pairs(growth) do
    if bytes > 0 then
      local used = redis.call('HMGET', key('retained-bytes'), 'all', 'by ' .. owner)
      local left = max_bytes - (tonumber(used[1]) or 0) - (used_elsewhere.retained or 0) - total
      local held = (tonumber(used[2]) or 0) + (used_elsewhere['retained by ' .. owner] or 0)
      -- An owner's first may take more, or the largest value could never be kept.
      if left < (held == 0 and 0 or held + bytes) then
        over[#over + 1] = owner
      end
    end
  end
  return {topics = topics, growth = growth}, over
end

local function store_retained(plan, id_prefix)
  for name, topic in pairs(plan.topics) do
    local list = key('retained:' .. name)
    for _, listed in ipairs(topic.leaving) do
      redis.call('DEL', key('retained-value:' .. parse_listed(listed)))
    end
    for i = topic.first, #topic do
      local _, _, top, owner, index, body = unpack(topic[i])
      redis.call('SET', key('retained-value:' .. id_prefix .. index), body)
      redis.call('RPUSH', list, table.concat({id_prefix .. index, #body + RETAINED_OVERHEAD, top, owner}, ' '))
    end
    redis.call('LTRIM', list, -topic.keep, -1)
    redis.call('HSET', key('retained-counts'), name, topic.keep)
  end
  count_retained(plan.growth)
end

local function drop_all_but(name, count)
  local list, growth = key('retained:' .. name), {}
  local leaving = redis.call('LRANGE', list, 0, -count - 1)
  for _, listed in ipairs(leaving) do
    local id, bytes, owner = parse_listed(listed)
    redis.call('DEL', key('retained-value:' .. id))
    growth[owner] = (growth[owner] or 0) - bytes
  end
  count_retained(growth)
  redis.call('LTRIM', list, #leaving, -1)
end

-- top: covers all the topic's values, and is widened as the router's Reach is; '' clears the topic
-- keep: how many values it keeps from now on, or 0 to leave that to its publishers
local function change_retained(name, top, keep)
  if top == '' then
    drop_all_but(name, 0)
    redis.call('HDEL', key('retained-topics'), name)
    redis.call('HDEL', key('retained-counts'), name)
    return
  end
  local known = redis.call('HGET', key('retained-topics'), name)
  redis.call('HSET', key('retained-topics'), name, (known and known ~= top) and '-' or top)
  if keep > 0 then
    drop_all_but(name, keep)
    redis.call('HSET', key('retained-counts'), name, keep)
  end
end
