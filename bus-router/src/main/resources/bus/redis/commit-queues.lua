-- Goes between session-room.lua and commit.lua: what a log entry does to work queues.
-- A script may use plan_queues(list, span), which takes these lists:
--   the limits (jobs in a queue, bytes in all queues, milliseconds without a member), once
--   messages that become jobs (index, the job without its position, body); those that queues share (index, how many)
--   what each queue gets of each subject (queue, its owner, subject, the bytes of each job)
--   what each queue gets in all (queue, the indexes of the messages in order)
--   queues that open or change (id, record, owner); queues that close (id, reason, the path of its bus)
--   jobs that are dropped, from the front of a queue's dropping list (queue, its owner, the first of them, how many)
-- It writes nothing, and returns what stores the changes, given the prefix of the entry's ids. Or it returns nil and a
-- reply: {'queues-full', queue, subject, how many of its jobs fit, ...} or {'queues-changed', queue, ...}.
local function plan_queues(list, span)
  local LITTLE_BYTES = 65536
  local limits = list(3)[1]
  local first_message, last_message = span(3)
  local shared, inflows, additions, opened, closed, dropped = list(2), list(4), list(2), list(3), list(3), list(4)
  local max_depth, max_bytes, idle_millis = tonumber(limits[1]), tonumber(limits[2]), tonumber(limits[3])

  local changed = {'queues-changed'}
  for _, queue in ipairs(closed) do
    if queue[2] == 'queue-expired' and (tonumber(redis.call('ZSCORE', key('queues-due'), queue[1])) or 0) > now then
      changed[#changed + 1] = queue[1]
    end
  end
  for _, drop in ipairs(dropped) do
    if redis.call('LINDEX', queue_key(drop[1], 'dropping'), 0) ~= drop[3] then
      changed[#changed + 1] = drop[1]
    end
  end
  if #changed > 1 then
    return nil, changed
  end

  -- The jobs and bytes that a subject may add to a queue. Each share is a multiple of what it leaves free, and is
  -- smaller than the one around it. One that holds nothing may take its owner's room, or a large job would never fit.
  local function room_for(id, owner, subject, first_bytes)
    local queue, totals = queue_key(id), key('queued')
    local free_bytes = max_bytes - counted(totals, 'bytes') - (used_elsewhere.queued or 0)
    -- A session ends when a job does not fit, so one that holds little has a reserve which other queues cannot use up.
    if string.sub(id, 1, 1) == 's' and counted(queue, 'bytes') < LITTLE_BYTES then
      free_bytes = free_bytes + max_bytes / 4
    end
    local function share(held, free, multiple)
      return (multiple * free - held) / (multiple + 1)
    end
    local of_owner = free_bytes
    if owner ~= '' then
      of_owner = share(counted(totals, 'by ' .. owner) + (used_elsewhere['queued by ' .. owner] or 0), free_bytes, 1)
    end
    -- An owner without room may have a thousand queues, and none of them need be read.
    if of_owner < first_bytes then
      return 0, 0, 0
    end
    local free_jobs, held = max_depth - counted(queue, 'jobs'), counted(queue, 'bytes')
    local jobs, bytes = free_jobs, share(held, free_bytes, owner == '' and 1 or 0.75)
    if subject ~= '' then
      held = counted(queue, 'bytes by ' .. subject)
      jobs = math.min(jobs, math.ceil(share(counted(queue, 'jobs by ' .. subject), free_jobs, 1)))
      bytes = math.min(bytes, share(held, free_bytes, 0.5))
    end
    bytes = math.min(bytes, of_owner)
    return jobs, bytes, held == 0 and of_owner or bytes
  end

  local full = {'queues-full'}
  for _, inflow in ipairs(inflows) do
    local id, owner, subject, sizes = unpack(inflow)
    local most_jobs, most_bytes, most_alone = room_for(id, owner, subject, tonumber(string.match(sizes, '%d+')))
    local jobs, bytes = 0, 0
    for size in string.gmatch(sizes, '%d+') do
      local with_it = bytes + size
      if jobs >= most_jobs or with_it > (jobs == 0 and most_alone or most_bytes) then
        full[#full + 1], full[#full + 2], full[#full + 3] = id, subject, jobs
        break
      end
      jobs, bytes = jobs + 1, with_it
    end
    charge(id, owner, subject, jobs, bytes)
  end
  if #full > 1 then
    return nil, full
  end

  local function store_jobs(id_prefix)
    local values, waiting, body_key, opening = {}, {}, key('job:' .. id_prefix), '0 ' .. id_prefix
    for i = first_message, last_message, 3 do
      local index, last = ARGV[i], #values
      values[last + 1], values[last + 2] = body_key .. index, ARGV[i + 2]
      waiting[index] = opening .. index .. ' ' .. ARGV[i + 1]
    end
    for _, message in ipairs(shared) do
      values[#values + 1], values[#values + 2] = key('job-queues:' .. id_prefix .. message[1]), message[2]
    end
    call_with('MSET', nil, values)

    for _, addition in ipairs(additions) do
      local jobs = {}
      for index in string.gmatch(addition[2], '%d+') do
        jobs[#jobs + 1] = waiting[index]
      end
      call_with('RPUSH', queue_key(addition[1], 'waiting'), jobs)
    end
  end

  return function(id_prefix)
    store_jobs(id_prefix)
    for _, queue in ipairs(opened) do
      redis.call('HSET', key('queues'), queue[1], queue[2])
      redis.call('HSET', queue_key(queue[1]), 'owner', queue[3])
      if not is_mqtt(queue[1]) then
        redis.call('ZADD', key('queues-due'), now + idle_millis, queue[1])
      end
    end
    for _, queue in ipairs(closed) do
      local id, reason, path = unpack(queue)
      redis.call('HSET', queue_key(id), 'closed', reason, 'path', path, 'record', redis.call('HGET', key('queues'), id))
      redis.call('HDEL', key('queues'), id)
      redis.call('DEL', queue_key(id, 'routers'))
      redis.call('ZREM', key('queues-due'), id)
      redis.call('SADD', key('queues-dropping'), id)
      local session = redis.call('HGET', queue_key(id), 'session')
      if session then
        condemn_session(session)
      end
    end
    for _, drop in ipairs(dropped) do
      release(drop[1], drop[2], '%S+ ', redis.call('LPOP', queue_key(drop[1], 'dropping'), drop[4]))
    end
    save_counts()
  end
end
