-- Carries out what one router's members have done with their jobs, and hands them more.
-- A waiting job is '<attempts so far> <job>'. A held one is its ticket, '<member> <1 if it is the last attempt>
-- <attempt> <job>', scored by its deadline. No two hand-overs have the same ticket, so only the holder can name one.
-- ARGV: the router; how long its members count; how long a queue lasts without any; a log entry that wakes the other
--   routers, or ''. Then for each queue: its id, the router's members, and these lists, each its length and its items:
--     steps (ack, fail, undo or the milliseconds to extend by; ticket)
--     members that want jobs (number, how many, milliseconds for each, attempts allowed, holder or '')
-- Reply: {1 if the router's members had ceased to count, then for each queue: nil if it is gone, or
--   {a '1' or '0' for each step, milliseconds until it is worth asking again or -1, {member's index, ticket, body, ...}}}
local router, lease_millis, idle_millis, wake_entry = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
-- The bytes are those that jobs count as, which is somewhat more than their bodies.
local jobs_left, bytes_left, overdue_left = 1000, 256 * 1024, 1000

local taken = 4
local function next_argument()
  taken = taken + 1
  return ARGV[taken]
end

local function list(width)
  local items = {}
  for i = 1, tonumber(next_argument()) do
    items[i], taken = {unpack(ARGV, taken + 1, taken + width)}, taken + width
  end
  return items
end

-- Puts jobs back at the front, in their order. A step whose attempt failed may have used up the last.
local function give_back(id, steps)
  local waiting = {}
  for i = #steps, 1, -1 do
    local is_last, attempt, job = string.match(steps[i][2], '^%S+ (%d) (%d+) (.*)$')
    if steps[i][1] == 'undo' then
      waiting[#waiting + 1] = (attempt - 1) .. ' ' .. job
    elseif is_last == '0' then
      waiting[#waiting + 1] = attempt .. ' ' .. job
    else
      redis.call('RPUSH', queue_key(id, 'dropping'), 'max-attempts ' .. job)
      redis.call('SADD', key('queues-dropping'), id)
    end
  end
  call_with('LPUSH', queue_key(id, 'waiting'), waiting)
end

local function take_steps(id, owner, steps)
  local held, tickets, outcomes = queue_key(id, 'held'), {}, {}
  for i, step in ipairs(steps) do
    tickets[i] = step[2]
  end
  local has_ended, ended, acked, back = {}, {}, {}, {}
  for i, deadline in ipairs(call_with('ZMSCORE', held, tickets)) do
    local kind, ticket = steps[i][1], tickets[i]
    local is_held = deadline and not has_ended[ticket]
    if is_held and (kind == 'ack' or kind == 'fail' or kind == 'undo') then
      has_ended[ticket], ended[#ended + 1] = true, ticket
      if kind == 'ack' then
        acked[#acked + 1] = ticket
      else
        back[#back + 1] = steps[i]
      end
    elseif is_held then
      redis.call('ZADD', held, now + kind + 1, ticket)
    end
    outcomes[i] = is_held and '1' or '0'
  end
  call_with('ZREM', held, ended)
  release(id, owner, BEFORE_HELD_JOB, acked)
  give_back(id, back)
  return table.concat(outcomes)
end

local function take_back_overdue(id)
  local held, steps = queue_key(id, 'held'), {}
  local overdue = redis.call('ZRANGE', held, '-inf', now, 'BYSCORE', 'LIMIT', 0, overdue_left)
  for i, ticket in ipairs(overdue) do
    steps[i] = {'fail', ticket}
  end
  call_with('ZREM', held, overdue)
  give_back(id, steps)
  overdue_left = overdue_left - #overdue
end

-- What goes before the job in a member's ticket. Nearly all of its jobs have had the same number of attempts.
local function ticket_head(member, attempts)
  if member.head_for ~= attempts then
    local attempt = attempts + 1
    member.head_for = attempts
    member.head = string.format('%s.%s %d %d ', router, member[1], attempt >= member.attempts and 1 or 0, attempt)
  end
  return member.head
end

-- Deals up to so many jobs round the members, while the reply has room.
local function deal(id, members, most)
  local dealt, scored, body_keys, body_key, turn = {}, {}, {}, key('job:'), 0
  most = bytes_left > 0 and math.min(most, jobs_left) or 0
  for i, waiting in ipairs(most > 0 and redis.call('LRANGE', queue_key(id, 'waiting'), 0, most - 1) or {}) do
    repeat
      turn = turn % #members + 1
    until members[turn].wants > 0
    local member = members[turn]
    local attempts, job_at, position, bytes = string.match(waiting, '^(%d+) ()(%S+) (%d+)')
    local ticket = ticket_head(member, attempts) .. string.sub(waiting, job_at)
    member.wants, jobs_left, bytes_left = member.wants - 1, jobs_left - 1, bytes_left - bytes
    body_keys[i], scored[2 * i - 1], scored[2 * i] = body_key .. position, member.deadline, ticket
    dealt[3 * i - 2], dealt[3 * i - 1], dealt[3 * i] = turn - 1, ticket, false
    if bytes_left <= 0 then
      break
    end
  end
  for i, body in ipairs(call_with('MGET', nil, body_keys)) do
    dealt[3 * i] = body
  end
  if #dealt > 0 then
    redis.call('LTRIM', queue_key(id, 'waiting'), #body_keys, -1)
    call_with('ZADD', queue_key(id, 'held'), scored)
  end
  return dealt
end

-- A queue's time without members counts from here at the earliest, so routers that have gone can be forgotten.
local function members_changed(id, routers, own)
  if not is_mqtt(id) then
    redis.call('ZADD', key('queues-due'), now + idle_millis, id)
  end
  for name, other in pairs(routers) do
    if other ~= own and lease_of(other) <= now then
      routers[name], other.members = nil, 0
      save_router(id, other)
    end
  end
end

local function serve(id, member_count, steps, members)
  local owner, closed, holder = unpack(redis.call('HMGET', queue_key(id), 'owner', 'closed', 'holder'))
  if not owner or closed then
    return false
  end
  local routers = routers_of(id)
  local own = routers[router] or {name = router, members = 0, wants = 0, place = 0}
  if own.members ~= member_count then
    members_changed(id, routers, own)
  end
  own.members, own.owed = member_count, 0

  local outcomes, wanted = take_steps(id, owner, steps), 0
  for _, member in ipairs(members) do
    -- A connection may not have heard yet that another has taken its session over.
    member.wants, member.attempts = member[5] == (holder or '') and tonumber(member[2]) or 0, tonumber(member[4])
    -- Redis's clock is rounded down, and the member's time must never outlast this one.
    member.deadline, wanted = string.format('%d', now + member[3] + 1), wanted + member.wants
  end
  local dealt, again = {}, -1
  if wanted > 0 then
    take_back_overdue(id)
    local waiting = redis.call('LLEN', queue_key(id, 'waiting'))
    local part = fair_part(id, routers, own, wanted, waiting)
    dealt = deal(id, members, part)
    own.place = own.place + #dealt / 3 * step_of(own)
    local first_deadline = redis.call('ZRANGE', queue_key(id, 'held'), 0, 0, 'WITHSCORES')[2]
    again = first_deadline and math.max(0, first_deadline - now) or -1
    if #dealt / 3 < part then
      again = 0
    elseif part < math.min(wanted, waiting) then
      again = again < 0 and PATIENCE_MILLIS or math.min(again, PATIENCE_MILLIS)
    end
  end
  own.wants = wanted - #dealt / 3
  save_router(id, own)
  return {outcomes, again, dealt}
end

local had_lapsed = lease_of({name = router}) <= now
if had_lapsed then
  redis.call('ZREMRANGEBYSCORE', key('queue-routers'), '-inf', now - idle_millis)
end
redis.call('ZADD', key('queue-routers'), now + lease_millis, router)

local reply = {had_lapsed and 1 or 0}
while taken < #ARGV do
  local id, member_count = next_argument(), tonumber(next_argument())
  local steps = list(2)
  reply[#reply + 1] = serve(id, member_count, steps, list(5))
end
save_counts()
if wake_entry ~= '' then
  append(wake_entry)
end
return reply
