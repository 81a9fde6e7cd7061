-- Goes between session-life.lua and sessions.lua: what only the connection that holds an MQTT session may ask.
-- A script may use as_holder(...), which replies nil to any other connection, and else {the request's own reply}.
local holder_requests = {}

local function job_of(ticket)
  return string.match(ticket, '^' .. BEFORE_HELD_JOB .. '(.*)$')
end

function holder_requests.confirm(session)
  redis.call('HDEL', session.key, 'unconfirmed')
end

function holder_requests.withdraw(session)
  redis.call('HDEL', session.key, 'will')
end

-- Reply: its will, if that is due
function holder_requests.close(session, expiry, sends_will)
  redis.call('HSET', session.key, 'expiry', expiry)
  if sends_will == '0' then
    holder_requests.withdraw(session)
  end
  disconnect(session.name)
  if is_due('mqtt-sessions-due', session.name) then
    finish(session.name)
  end
  return due_will(session.name)
end

local function join_share(name, filter, new_queue)
  local share = share_of(name, filter)
  local queue, sessions = string.match(redis.call('HGET', key('mqtt-shares'), share) or new_queue .. ' 0', '(%S+) (%d+)')
  redis.call('HSET', key('mqtt-shares'), share, queue .. ' ' .. sessions + 1)
  return queue
end

-- new_queue: the id for its share's queue if that is new, or '-' if it is not shared
-- Reply: the id of that queue or '-', or nil if there is no room
function holder_requests.subscribe(session, filter, bytes, new_queue, is_owed, options)
  local filters, queue = session_key('filters', session.name), new_queue
  local stored = redis.call('HGET', filters, filter)
  if stored then
    bytes, queue = string.match(stored, '^(%d+) (%S+)')
  elseif has_room(session.owner, tonumber(bytes)) then
    queue = queue == '-' and queue or join_share(session.name, filter, new_queue)
    redis.call('HINCRBY', session.key, 'filter-bytes', bytes)
    resize(session.name)
  else
    return false
  end
  redis.call('HSET', filters, filter, table.concat({bytes, queue, is_owed, options}, ' '))
  return queue
end

-- The filter is owed no more retained values.
function holder_requests.settle(session, filter)
  local filters = session_key('filters', session.name)
  local stored = redis.call('HGET', filters, filter)
  if stored then
    redis.call('HSET', filters, filter, (string.gsub(stored, '^(%d+ %S+) 1', '%1 0')))
  end
end

function holder_requests.unsubscribe(session, filter)
  local filters = session_key('filters', session.name)
  local stored = redis.call('HGET', filters, filter)
  if stored then
    redis.call('HDEL', filters, filter)
    redis.call('HINCRBY', session.key, 'filter-bytes', -leave_filter(session.name, filter, stored))
    resize(session.name)
  end
end

-- Stores how far a packet for the client has got, or forgets it if that is ''. In the same step it acknowledges the job
-- of the ticket, unless that is '', so a packet is either sent again or released, and never both.
function holder_requests.sent(session, packet_id, state, ticket)
  if state == '' then
    redis.call('HDEL', session_key('sent', session.name), packet_id)
  else
    redis.call('HSET', session_key('sent', session.name), packet_id, state)
  end
  if ticket ~= '' and redis.call('ZREM', queue_key(session.queue, 'held'), ticket) == 1 then
    release(session.queue, session.owner, BEFORE_HELD_JOB, {ticket})
  end
end

-- The client has released the packet id of a QoS 2 publish.
function holder_requests.released(session, packet_id)
  redis.call('SREM', session_key('received', session.name), packet_id)
end

-- Moves a job from the queue of a share to the session's own, so that no other member can ever get it.
function holder_requests.adopt(session, share, ticket)
  if redis.call('HEXISTS', key('queues'), session.queue) == 1 and redis.call('ZREM', queue_key(share, 'held'), ticket) == 1 then
    local position, bytes, shared, bus, id, subject = string.match(job_of(ticket), '^(%S+) (%d+) (%d) (%S+) (%S+) (.*)$')
    charge(share, redis.call('HGET', queue_key(share), 'owner'), subject, -1, -bytes)
    charge(session.queue, session.owner, subject, 1, tonumber(bytes))
    redis.call('RPUSH', queue_key(session.queue, 'waiting'),
      table.concat({0, position, bytes, shared, bus, (id == '-' and position or id) .. '@' .. share, subject}, ' '))
  end
end

local function as_holder(request, name, token, ...)
  local session = {name = name, key = session_key('session', name)}
  local router, holder, owner, queue = unpack(redis.call('HMGET', session.key, 'router', 'token', 'owner', 'queue'))
  session.owner, session.queue = owner, queue
  return router and holder == token and {holder_requests[request](session, ...) or false}
end
