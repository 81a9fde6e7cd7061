-- Goes after jobs.lua, before the scripts that change MQTT sessions. A session's name is
-- '<bus id>\n<client id, URL-encoded>\n<subject>'.
-- A script may use session_key(...), sessions_starting(...), condemn_session(name), charge_session(...) and drop_will(name).
local function session_key(part, name)
  return key('mqtt:' .. part .. ':' .. name)
end

local function sessions_starting(start, most)
  return redis.call('ZRANGE', key('mqtt-sessions'), '[' .. start, '(' .. start .. '\255', 'BYLEX', 'LIMIT', 0, most)
end

-- Has it end at the next sweep or login, whether or not it is connected.
local function condemn_session(name)
  redis.call('ZADD', key('mqtt-sessions-due'), 0, name)
end

local function charge_session(owner, bytes)
  count(key('mqtt-bytes'), 'all', bytes)
  if owner ~= '' then
    count(key('mqtt-bytes'), 'by ' .. owner, bytes)
  end
end

-- Removes the will that a session's last connection has left, if there is one.
local function drop_will(name)
  local owner, bytes = unpack(redis.call('HMGET', session_key('will', name), 'owner', 'bytes'))
  if owner then
    charge_session(owner, -bytes)
    redis.call('DEL', session_key('will', name))
    redis.call('ZREM', key('mqtt-wills-due'), name)
  end
end
