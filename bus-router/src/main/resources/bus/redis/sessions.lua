-- Carries out one router's requests about MQTT sessions, in order, and renews its lease.
-- ARGV: the router; how long its lease lasts; the limit on the bytes of all sessions; what the other partitions use, as
--   JSON. Then for each request: its name, its number of arguments, and these.
-- Reply: {{token, 'taken-over' or 'ended', ...} for this router's connections that have lost their sessions and
--   have yet to close, then the reply to each request}
local router, lease_millis = ARGV[1], tonumber(ARGV[2])
max_session_bytes, used_elsewhere = tonumber(ARGV[3]), cjson.decode(ARGV[4])

-- Puts the jobs that earlier connections held back at the front, in the order of the log.
local function take_queue_over(id, token)
  local jobs = {}
  for i, ticket in ipairs(redis.call('ZRANGE', queue_key(id, 'held'), 0, -1)) do
    local job, entry, index = string.match(ticket, '^%S+ %d %d+ ([^.]+%.(%d+)%.(%d+) .*)$')
    jobs[i] = {text = '0 ' .. job, place = entry * 2 ^ 22 + index}
  end
  table.sort(jobs, function(a, b) return a.place > b.place end)
  for i, job in ipairs(jobs) do
    jobs[i] = job.text
  end
  call_with('LPUSH', queue_key(id, 'waiting'), jobs)
  redis.call('DEL', queue_key(id, 'held'), queue_key(id, 'routers'))
  redis.call('HSET', queue_key(id), 'holder', token)
end

local requests = {}

-- Reply: {'full'}, {'will', will} if that has to be published first, or
--   {'new' or 'resumed', its queue or nil, {filter, stored, ...}, {packet id, stored, ...}, {received id, ...}}
function requests.open(name, token, owner, is_clean, expiry, new_queue, will, will_delay)
  local SMALL_WILL_BYTES = 1024
  local session = session_key('session', name)
  disconnect(name, 'taken-over')
  local is_new = redis.call('EXISTS', session) == 0
  if not is_new and (is_clean == '1' or is_due('mqtt-sessions-due', name)) then
    finish(name)
    is_new = true
  end
  if due_will(name) then
    return {'will', due_will(name)}
  end
  if (is_new or #will > SMALL_WILL_BYTES) and not has_room(owner, SESSION_BYTES + 4 * #name + #will) then
    return {'full'}
  end

  drop_will(name)
  redis.call('HSET', session, 'router', router, 'token', token, 'owner', owner, 'expiry', expiry)
  if is_new and expiry ~= '0' then
    redis.call('HSET', session, 'queue', new_queue, 'unconfirmed', 1)
  end
  if will ~= '' then
    redis.call('HSET', session, 'will', will, 'will-delay', will_delay)
  end
  redis.call('ZADD', key('mqtt-sessions'), 0, name)
  redis.call('ZREM', key('mqtt-sessions-due'), name)
  redis.call('SADD', key('mqtt-router:' .. router), name)
  resize(name)
  local queue = redis.call('HGET', session, 'queue')
  if queue and redis.call('HEXISTS', key('queues'), queue) == 1 then
    take_queue_over(queue, token)
  end
  return {is_new and 'new' or 'resumed', queue, redis.call('HGETALL', session_key('filters', name)),
    redis.call('HGETALL', session_key('sent', name)), redis.call('SMEMBERS', session_key('received', name))}
end

-- Reply: {its will, if that is due}, or nil if Redis does not know the connection
function requests.close(name, token, ...)
  local has_ended = redis.call('HDEL', key('mqtt-ended:' .. router), token) == 1
    or redis.call('HGET', session_key('will', name), 'token') == token
  return has_ended and {false} or as_holder('close', name, token, ...)
end

-- For a router that has nothing else to ask.
function requests.renew()
end

-- Reply: the wills that are due, or nil if there was nothing to do.
function requests.sweep()
  local MOST, MOST_BYTES = 200, 256 * 1024
  local function due(set, most)
    return redis.call('ZRANGE', key(set), '-inf', now, 'BYSCORE', 'LIMIT', 0, most)
  end
  local lapsed = due('mqtt-routers', 1)[1]
  if lapsed then
    for _, name in ipairs(redis.call('SPOP', key('mqtt-router:' .. lapsed), MOST)) do
      disconnect(name, 'ended')
    end
    if redis.call('EXISTS', key('mqtt-router:' .. lapsed)) == 0 then
      redis.call('ZREM', key('mqtt-routers'), lapsed)
    end
  end
  local expired, wills, bytes = due('mqtt-sessions-due', MOST), {}, 0
  for _, name in ipairs(expired) do
    finish(name)
  end
  for _, name in ipairs(due('mqtt-wills-due', MOST)) do
    if bytes < MOST_BYTES then
      wills[#wills + 1] = due_will(name)
      bytes = bytes + #wills[#wills][3]
    end
  end
  return (lapsed or #expired + #wills > 0) and wills
end

requests['drop-will'] = function(name, token)
  if redis.call('HGET', session_key('will', name), 'token') == token then
    drop_will(name)
  end
end

-- Reply: {how many names begin so, {name, 1 if connected, 1 if persistent, when it expires or nil}, ...}
function requests.list(start, most)
  local listed = {redis.call('ZLEXCOUNT', key('mqtt-sessions'), '[' .. start, '(' .. start .. '\255')}
  for _, name in ipairs(sessions_starting(start, most)) do
    local connected, queue = unpack(redis.call('HMGET', session_key('session', name), 'router', 'queue'))
    listed[#listed + 1] = {name, connected and 1 or 0, queue and 1 or 0,
      not connected and redis.call('ZSCORE', key('mqtt-sessions-due'), name)}
  end
  return listed
end

function requests.finish(start)
  for _, name in ipairs(sessions_starting(start, -1)) do
    finish(name)
  end
end

local function renew()
  if redis.call('EXISTS', key('mqtt-router:' .. router)) == 1 then
    redis.call('ZADD', key('mqtt-routers'), now + lease_millis, router)
  else
    redis.call('ZREM', key('mqtt-routers'), router)
  end
end

renew()
local replies, taken = {false}, 4
while taken < #ARGV do
  local request, first, last = ARGV[taken + 1], taken + 3, taken + 2 + ARGV[taken + 2]
  if requests[request] then
    replies[#replies + 1] = requests[request](unpack(ARGV, first, last)) or false
  else
    replies[#replies + 1] = as_holder(request, unpack(ARGV, first, last))
  end
  taken = last
end
renew()
save_counts()
replies[1] = redis.call('HGETALL', key('mqtt-ended:' .. router))
return replies
