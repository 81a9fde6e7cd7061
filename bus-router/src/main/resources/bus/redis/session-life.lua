-- Goes between session-room.lua and sessions.lua: how an MQTT session loses its connection, and how it ends.
-- A script sets max_session_bytes, and may use SESSION_BYTES, has_room(...), resize(name), disconnect(...),
-- share_of(...), leave_filter(...), finish(name), is_due(...) and due_will(name).
local SESSION_BYTES, IN_FLIGHT_BYTES, WILL_BYTES = 512, 128, 256

-- A router that has not asked for so long has dropped all its connections anyway.
local ENDED_MILLIS = 60000

local max_session_bytes

-- An owner gets more only while it holds less than stays free.
local function has_room(owner, bytes)
  local totals = key('mqtt-bytes')
  local held = owner == '' and 0 or counted(totals, 'by ' .. owner) + (used_elsewhere['mqtt by ' .. owner] or 0)
  return held <= max_session_bytes - counted(totals, 'all') - (used_elsewhere.mqtt or 0) - bytes
end

-- Returns by how much it has grown.
local function resize(name)
  local session = session_key('session', name)
  local owner, before, filters = unpack(redis.call('HMGET', session, 'owner', 'bytes', 'filter-bytes'))
  local bytes = SESSION_BYTES + 4 * #name + (filters or 0) + redis.call('HSTRLEN', session, 'will')
    + IN_FLIGHT_BYTES * (redis.call('SCARD', session_key('received', name)) + redis.call('HLEN', session_key('sent', name)))
  redis.call('HSET', session, 'bytes', bytes)
  charge_session(owner, bytes - (before or 0))
  return bytes - (before or 0)
end

-- Starts the clocks of a connected session and of its will.
-- why: what its router is told, or nil if it is that router which asks
local function disconnect(name, why)
  local session = session_key('session', name)
  local router, token, owner, expiry, will, delay, unconfirmed =
    unpack(redis.call('HMGET', session, 'router', 'token', 'owner', 'expiry', 'will', 'will-delay', 'unconfirmed'))
  if not router then
    return
  end
  redis.call('SREM', key('mqtt-router:' .. router), name)
  if why then
    redis.call('HSET', key('mqtt-ended:' .. router), token, why)
    redis.call('PEXPIRE', key('mqtt-ended:' .. router), ENDED_MILLIS)
  end
  if will then
    local bytes = WILL_BYTES + 2 * #name + #will
    redis.call('HSET', session_key('will', name), 'token', token, 'owner', owner, 'bytes', bytes, 'message', will)
    redis.call('ZADD', key('mqtt-wills-due'), now + math.min(delay, expiry), name)
    charge_session(owner, bytes)
  end
  redis.call('HDEL', session, 'router', 'will', 'will-delay')
  redis.call('ZADD', key('mqtt-sessions-due'), 'NX', now + expiry, name)
  -- Packet ids are counted only here, so they may pass their owner's share by a reserve, and no further.
  local has_overflown = resize(name) > 0 and not has_room(owner, -max_session_bytes / 4)
  -- The client of an unconfirmed one may take it for the session that it had before.
  if has_overflown or unconfirmed then
    condemn_session(name)
  end
end

-- A later log entry closes it, and announces its jobs.
local function end_queue(id)
  if redis.call('HEXISTS', key('queues'), id) == 1 then
    redis.call('HDEL', queue_key(id), 'session')
    redis.call('ZADD', key('queues-due'), 0, id)
  end
end

-- The field of 'mqtt-shares' that holds '<queue id> <sessions>' for a shared filter on a session's bus.
local function share_of(name, filter)
  return string.match(name, '^[^\n]*\n') .. filter
end

-- stored: '<bytes> <the queue of its share, or -> <1 if it is owed retained values> <options>'. Returns the bytes.
local function leave_filter(name, filter, stored)
  local bytes, queue = string.match(stored, '^(%d+) (%S+)')
  if queue ~= '-' then
    local share = share_of(name, filter)
    local sessions = string.match(redis.call('HGET', key('mqtt-shares'), share), '%d+$') - 1
    if sessions > 0 then
      redis.call('HSET', key('mqtt-shares'), share, queue .. ' ' .. sessions)
    else
      redis.call('HDEL', key('mqtt-shares'), share)
      end_queue(queue)
    end
  end
  return tonumber(bytes)
end

local function finish(name)
  disconnect(name, 'ended')
  local owner, bytes, queue = unpack(redis.call('HMGET', session_key('session', name), 'owner', 'bytes', 'queue'))
  local filters = redis.call('HGETALL', session_key('filters', name))
  for i = 1, #filters, 2 do
    leave_filter(name, filters[i], filters[i + 1])
  end
  if queue then
    end_queue(queue)
  end
  if owner then
    charge_session(owner, -bytes)
  end
  redis.call('DEL', session_key('session', name), session_key('filters', name), session_key('sent', name),
    session_key('received', name))
  redis.call('ZREM', key('mqtt-sessions'), name)
  redis.call('ZREM', key('mqtt-sessions-due'), name)
  redis.call('ZADD', key('mqtt-wills-due'), 'XX', 'LT', now, name)
end

local function is_due(set, name)
  return (tonumber(redis.call('ZSCORE', key(set), name)) or math.huge) <= now
end

-- {session, token, message} if it is time to publish one, or else false.
local function due_will(name)
  return is_due('mqtt-wills-due', name) and {name, unpack(redis.call('HMGET', session_key('will', name), 'token', 'message'))}
end
