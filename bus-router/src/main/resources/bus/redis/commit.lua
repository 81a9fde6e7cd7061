-- Appends one entry and stores what it changes, if all that it was planned on still holds.
-- ARGV: the last entry that the plan knew; the entry ('' for none); the limit on keys; what the other partitions use,
--   as JSON; the limits on bytes of traces and of retained values; the replica's name. Then these lists, each its
--   length and then its items:
--     claims on new roots
--     marks relied on; marks to set
--     keys (key, index of its message or 0); new keys (owner, count)
--     places in streams (their fields, the verdict that the plan expects or '', 1 if the plan refuses the publish for a
--       reason of its own)
--     producers (name, token, runs)
--     buses (id, state, 1 if its path is new); removed buses (id); worlds (name, state or '' if it is gone)
--     simulated messages that start (index, launch, data, world); those that progress (id, steps, 1 if they are its last)
--     values to retain, and changes to retained topics, as retain.lua takes them
--     steps of MQTT sessions, as commit-sessions.lua takes them
--     if it touches queues, the lists of commit-queues.lua, whose replies it may also give
-- Reply: {'committed'}, or with nothing stored {'stale'}, {'known-keys', key, id, ...}, {'streams', verdict, ...},
--   {'too-many-keys', owner, ...}, {'retained-full', owner, ...}, {'not-our-turn'}, {'claim-lost', claim},
--   {'fenced', token} or {'sessions-lost', token, ...}
local planned_on, entry, replica = tonumber(ARGV[1]), ARGV[2], ARGV[7]
local max_keys, max_trace_bytes, max_retained_bytes = tonumber(ARGV[3]), tonumber(ARGV[5]), tonumber(ARGV[6])
used_elsewhere = cjson.decode(ARGV[4])
local TRACE_MILLIS, TURN_MILLIS = 3600000, 200

local taken = 7

-- Passes over the next list, and returns where in ARGV its first and last fields are.
local function span(width)
  local first = taken + 2
  taken = taken + 1 + ARGV[taken + 1] * width
  return first, taken
end

local function list(width)
  local items, from, to = {}, span(width)
  for first = from, to, width do
    items[#items + 1] = {first = first, unpack(ARGV, first, first + width - 1)}
  end
  return items
end

local claims, relied_on, marks, keys, new_keys = list(1), list(1), list(1), list(2), list(2)
local places, producers = list(STREAM_FIELDS + 2), list(3)
local buses, removed, worlds, starts, progress = list(3), list(1), list(2), list(4), list(3)
local retained_values, retained_changes, session_steps = list(6), list(3), list(3)

-- A replica that lost a race gets the next turn. The winner learns its own entry first, so it would win for good.
local turn = redis.call('GET', key('turn'))
if turn and turn ~= replica and #marks > 0 then
  return {'not-our-turn'}
end
for i, mark in ipairs(relied_on) do
  relied_on[i] = mark[1]
end
for _, marked_entry in ipairs(redis.call('HMGET', key('marks'), unpack(relied_on))) do
  if tonumber(marked_entry or 0) > planned_on then
    redis.call('SET', key('turn'), replica, 'NX', 'PX', TURN_MILLIS)
    return {'stale'}
  end
end

for _, claim in ipairs(claims) do
  if tonumber(redis.call('ZSCORE', key('root-claims'), claim[1]) or 0) <= now then
    return {'claim-lost', claim[1]}
  end
end

for _, producer in ipairs(producers) do
  local holder = redis.call('HGET', key('producer:' .. producer[1]), 'token')
  if holder and holder ~= producer[2] then
    return {'fenced', producer[2]}
  end
end

local lost = lost_sessions(session_steps)
if #lost > 0 then
  return {'sessions-lost', unpack(lost)}
end

local known = {'known-keys'}
for _, use in ipairs(keys) do
  local id = redis.call('GET', key('key:' .. use[1]))
  if id then
    known[#known + 1] = use[1]
    known[#known + 1] = id
  end
end
if #known > 1 then
  return known
end

-- Those that were turned down before are judged again, since a verdict may rest on a publish that has dropped out.
local verdicts, as_expected = {'streams'}, true
for i, place in ipairs(places) do
  local message, expected, refused = stream_message(place.first), place[STREAM_FIELDS + 1], place[STREAM_FIELDS + 2]
  local verdict = judge(message, max_keys) or ''
  if verdict == '' and refused == '0' then
    advance(message)
  end
  verdicts[i + 1], as_expected = verdict, as_expected and verdict == expected
end
if not as_expected then
  return verdicts
end

local over_quota = {'too-many-keys'}
for _, wanted in ipairs(new_keys) do
  local owner, count = wanted[1], tonumber(wanted[2])
  if within_quota('keys', owner, count, max_keys) then
    reserve('keys', owner, count)
  else
    over_quota[#over_quota + 1] = owner
  end
end
if #over_quota > 1 then
  return over_quota
end

local retaining, out_of_room = plan_retained(retained_values, max_retained_bytes)
if #out_of_room > 0 then
  return {'retained-full', unpack(out_of_room)}
end

local store_queues, refused_by_queues
if taken < #ARGV then
  store_queues, refused_by_queues = plan_queues(list, span)
  if refused_by_queues then
    return refused_by_queues
  end
end

if turn == replica then
  redis.call('DEL', key('turn'))
end

-- Arrivals are logged without their data, which therefore stays for as long as the last of them.
local landing = {}
for _, flight in ipairs(progress) do
  if flight[3] == '1' then
    landing[flight[1]] = redis.call('HGET', key('in-transit'), flight[1])
  end
end
local number = entry ~= '' and append(entry, landing) or head
if #marks > 0 then
  changes_state()
end
local id_prefix = string.format('%s.%d.', epoch, number)

save_streams()
spend_reserved('keys')
for _, mark in ipairs(marks) do
  redis.call('HSET', key('marks'), mark[1], number)
end
for _, use in ipairs(keys) do
  if use[2] ~= '0' then
    redis.call('SET', key('key:' .. use[1]), id_prefix .. use[2], 'PX', KEY_MILLIS)
  end
end
for _, producer in ipairs(producers) do
  local runs = string.gsub(producer[3], '@', id_prefix)
  redis.call('HSET', key('producer:' .. producer[1]), 'token', producer[2], 'runs', runs)
  redis.call('PEXPIRE', key('producer:' .. producer[1]), KEY_MILLIS)
end

if store_queues then
  store_queues(id_prefix)
end
take_session_steps(session_steps)
store_retained(retaining, id_prefix)
for _, change in ipairs(retained_changes) do
  change_retained(change[1], change[2], tonumber(change[3]))
end

for _, bus in ipairs(buses) do
  redis.call('HSET', key('buses'), bus[1], bus[2])
  if bus[3] == '1' then
    redis.call('HSET', key('placed'), bus[1], number)
  end
end
for _, bus in ipairs(removed) do
  redis.call('HDEL', key('buses'), bus[1])
  redis.call('HDEL', key('placed'), bus[1])
  condemn_sessions_on(bus[1])
end

for _, world in ipairs(worlds) do
  if world[2] ~= '' then
    redis.call('HSET', key('worlds'), world[1], world[2])
  else
    redis.call('HDEL', key('worlds'), world[1])
    redis.call('HDEL', key('world-messages'), world[1])
  end
end

for _, start in ipairs(starts) do
  redis.call('HINCRBY', key('world-messages'), start[4], 1)
  redis.call('SET', key('flight:' .. id_prefix .. start[1]), start[2])
  redis.call('HSET', key('in-transit'), id_prefix .. start[1], start[3])
end

-- A flight that has landed stays as its trace, until it is an hour old or newer ones need the room.
local function keep_trace(id, bytes)
  redis.call('PEXPIRE', key('flight:' .. id), TRACE_MILLIS)
  redis.call('RPUSH', key('traces'), bytes .. ' ' .. id)
  local total = redis.call('INCRBY', key('trace-bytes'), bytes)
  while total > max_trace_bytes do
    local oldest_bytes, oldest = string.match(redis.call('LPOP', key('traces')), '(%d+) (.+)')
    redis.call('DEL', key('flight:' .. oldest))
    total = redis.call('DECRBY', key('trace-bytes'), oldest_bytes)
  end
end

for _, flight in ipairs(progress) do
  local bytes = redis.call('APPEND', key('flight:' .. flight[1]), flight[2])
  if flight[3] == '1' then
    redis.call('HDEL', key('in-transit'), flight[1])
    keep_trace(flight[1], bytes + 200)
  end
end
return {'committed'}
