-- Goes between quota.lua and the scripts that add jobs to queues or remove them, and counts what the jobs take.
-- A job is the text '<position> <bytes> <1 if other queues share its body> <sender's bus> <id> <subject>', which the
-- router's StoredJob reads too.
-- A script may use BEFORE_HELD_JOB, queue_key(...), is_mqtt(id), call_with(...), count(...), counted(...), charge(...),
-- release(...) and save_counts().
local BEFORE_HELD_JOB = '%S+ %d %d+ '

local function queue_key(id, part)
  return key('queue:' .. id .. (part and ':' .. part or ''))
end

-- Such a queue never expires by itself: it becomes due when its last session ends.
local function is_mqtt(id)
  return string.find(id, '^[sg]') ~= nil
end

-- Runs a command on many values, or pairs of values. Lua can pass only so many at once.
-- Returns the answers, if the command gives one for each value.
local function call_with(command, name, values)
  local answers = {}
  for first = 1, #values, 1000 do
    local last = math.min(first + 999, #values)
    local reply
    if name then
      reply = redis.call(command, name, unpack(values, first, last))
    else
      reply = redis.call(command, unpack(values, first, last))
    end
    for i = 1, type(reply) == 'table' and #reply or 0 do
      answers[first + i - 1] = reply[i]
    end
  end
  return answers
end

-- By hash and field: what this script has yet to add.
local uncounted = {}

local function count(hash, field, change)
  uncounted[hash] = uncounted[hash] or {}
  uncounted[hash][field] = (uncounted[hash][field] or 0) + change
end

-- By hash and field: what Redis held before this script, so that each is read once.
local stored_counts = {}

local function counted(hash, field)
  local stored = stored_counts[hash] or {}
  stored_counts[hash], stored[field] = stored, stored[field] or tonumber(redis.call('HGET', hash, field)) or 0
  return stored[field] + (uncounted[hash] and uncounted[hash][field] or 0)
end

local function save_counts()
  for hash, changes in pairs(uncounted) do
    for field, change in pairs(changes) do
      local sum = change ~= 0 and redis.call('HINCRBY', hash, field, change)
      if sum == 0 then
        redis.call('HDEL', hash, field)
      end
      if sum and string.sub(field, 1, 3) == 'by ' then
        rank(hash .. ':top', string.sub(field, 4), sum)
      end
    end
  end
  uncounted, stored_counts = {}, {}
end

-- owner: the subject that made the queue; subject: the one that sent the jobs. Either is '' for none.
local function charge(id, owner, subject, jobs, bytes)
  local queue, totals = queue_key(id), key('queued')
  count(totals, 'jobs', jobs)
  count(totals, 'bytes', bytes)
  count(queue, 'jobs', jobs)
  count(queue, 'bytes', bytes)
  if owner ~= '' then
    count(totals, 'by ' .. owner, bytes)
  end
  if subject ~= '' then
    count(queue, 'jobs by ' .. subject, jobs)
    count(queue, 'bytes by ' .. subject, bytes)
  end
end

-- Frees what these jobs took. They have left the queue's lists already.
-- before: the pattern of what stands before the job in each text
local function release(id, owner, before, texts)
  local by_subject, unused, body_key = {}, {}, key('job:')
  local pattern = '^' .. before .. '(%S+) (%d+) (%d) %S+ %S+ (.*)$'
  for _, text in ipairs(texts) do
    local position, bytes, shared, subject = string.match(text, pattern)
    local freed = by_subject[subject] or {jobs = 0, bytes = 0}
    by_subject[subject], freed.jobs, freed.bytes = freed, freed.jobs + 1, freed.bytes + bytes
    if shared == '0' then
      unused[#unused + 1] = body_key .. position
    elseif redis.call('DECR', key('job-queues:' .. position)) <= 0 then
      redis.call('DEL', body_key .. position, key('job-queues:' .. position))
    end
  end
  call_with('DEL', nil, unused)
  for subject, freed in pairs(by_subject) do
    charge(id, owner, subject, -freed.jobs, -freed.bytes)
  end
end
