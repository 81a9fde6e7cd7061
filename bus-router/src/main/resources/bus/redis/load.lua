-- Reads the whole state.
-- Reply: {the epoch's first entry, the last entry that moved a bus, {bus state, ...},
--   {bus id, entry that placed it, ...}, {{message id, flight, data}, ...}, {retained topic, top, ...},
--   {queue, ...}, {world state, ...}, {world, its simulated messages so far, ...}}
local marks = redis.call('HMGET', key('marks'), 'epoch-first', 'MOVED')
local flights = {}
local in_transit = redis.call('HGETALL', key('in-transit'))
for i = 1, #in_transit, 2 do
  flights[#flights + 1] = {in_transit[i], redis.call('GET', key('flight:' .. in_transit[i])), in_transit[i + 1]}
end
return {marks[1] or 1, marks[2] or 0, redis.call('HVALS', key('buses')), redis.call('HGETALL', key('placed')), flights,
  redis.call('HGETALL', key('retained-topics')), redis.call('HVALS', key('queues')), redis.call('HVALS', key('worlds')),
  redis.call('HGETALL', key('world-messages'))}
