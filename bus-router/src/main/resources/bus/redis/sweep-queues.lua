-- Finds the queues that have expired and the jobs that are to be dropped. Neither goes before a commit announces it.
-- ARGV: how long a queue lasts without members
-- Reply: {{expired queue, ...}, {{queue's record, its bus's last path if it has closed, {'<reason> <job>', ...}}, ...}}
local idle_millis = tonumber(ARGV[1])
local MAX_QUEUES, MAX_JOBS = 200, 1000

local expired = {}
for _, id in ipairs(redis.call('ZRANGE', key('queues-due'), '-inf', now, 'BYSCORE', 'LIMIT', 0, MAX_QUEUES)) do
  local due = 0
  for _, router in pairs(is_mqtt(id) and {} or routers_of(id)) do
    due = math.max(due, lease_of(router) + idle_millis)
  end
  if due > now then
    redis.call('ZADD', key('queues-due'), due, id)
  else
    expired[#expired + 1] = id
  end
end

local function drop_from_closed(id, reason, most)
  local jobs = redis.call('ZRANGE', queue_key(id, 'held'), 0, most - 1)
  call_with('ZREM', queue_key(id, 'held'), jobs)
  for i, ticket in ipairs(jobs) do
    jobs[i] = reason .. string.match(ticket, '^%S+ %d %d+( .*)$')
  end
  for _, waiting in ipairs(redis.call('LPOP', queue_key(id, 'waiting'), most - #jobs) or {}) do
    jobs[#jobs + 1] = reason .. string.match(waiting, '^%d+( .*)$')
  end
  call_with('RPUSH', queue_key(id, 'dropping'), jobs)
  return jobs
end

local dropping, jobs_left = {}, MAX_JOBS
for _, id in ipairs(redis.call('SRANDMEMBER', key('queues-dropping'), MAX_QUEUES)) do
  local reason, path, record = unpack(redis.call('HMGET', queue_key(id), 'closed', 'path', 'record'))
  local jobs = redis.call('LRANGE', queue_key(id, 'dropping'), 0, jobs_left - 1)
  if reason and #jobs == 0 then
    jobs = drop_from_closed(id, reason, jobs_left)
  end
  if #jobs > 0 then
    dropping[#dropping + 1] = {record or redis.call('HGET', key('queues'), id), path, jobs}
  else
    redis.call('SREM', key('queues-dropping'), id)
    if reason then
      redis.call('DEL', queue_key(id))
    end
  end
  jobs_left = jobs_left - #jobs
  if jobs_left == 0 then
    break
  end
end
return {expired, dropping}
