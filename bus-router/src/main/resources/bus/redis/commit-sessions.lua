-- Goes between session-room.lua and commit.lua: what a log entry does to MQTT sessions.
-- A step is {session, token, action}. The action is 'check', 'will', or the packet id of a QoS 2 publish.
-- A script may use lost_sessions(steps), take_session_steps(steps) and condemn_sessions_on(bus_id).

-- The tokens of those steps that may no longer be taken.
local function lost_sessions(steps)
  local lost, seen = {}, {}
  for _, step in ipairs(steps) do
    local name, token, is_will = step[1], step[2], step[3] == 'will'
    local holder = session_key(is_will and 'will' or 'session', name)
    if not seen[holder .. token] then
      seen[holder .. token] = true
      local is_condemned = not is_will and redis.call('ZSCORE', key('mqtt-sessions-due'), name) == '0'
      if is_condemned or redis.call('HGET', holder, 'token') ~= token then
        lost[#lost + 1] = token
      end
    end
  end
  return lost
end

local function take_session_steps(steps)
  for _, step in ipairs(steps) do
    local name, token, action = unpack(step)
    if action == 'will' then
      drop_will(name)
    elseif action == 'check' then
      -- It comes with the opening of a queue, which may be the session's own.
      local queue = redis.call('HGET', session_key('session', name), 'queue')
      if queue and redis.call('HEXISTS', key('queues'), queue) == 1 then
        redis.call('HSET', queue_key(queue), 'session', name, 'holder', token)
      end
    else
      redis.call('SADD', session_key('received', name), action)
    end
  end
  save_counts()
end

local function condemn_sessions_on(bus_id)
  for _, name in ipairs(sessions_starting(bus_id .. '\n', -1)) do
    condemn_session(name)
  end
end
