-- Lists the retained values of topics, as many topics as a short script can. It sends the newest values along, as
-- those are the likeliest to be replaced before they could be asked for.
-- ARGV: the bytes of values to send along, then the topics
-- Reply: {{the list of each topic that it got to}, {message id, value, ...}}
local MAX_LISTED = 4000
local budget = tonumber(ARGV[1])

local lists, listed = {}, {}
for i = 2, #ARGV do
  lists[i - 1] = redis.call('LRANGE', key('retained:' .. ARGV[i]), 0, -1)
  for _, item in ipairs(lists[i - 1]) do
    local id, entry, bytes = string.match(item, '^([^.]+%.(%d+)%S+) (%d+)')
    listed[#listed + 1] = {id = id, entry = tonumber(entry), bytes = tonumber(bytes)}
  end
  if #listed >= MAX_LISTED then
    break
  end
end

if budget > 0 then
  table.sort(listed, function(a, b)
    return a.entry > b.entry
  end)
end
local values = {}
for _, value in ipairs(listed) do
  if value.bytes <= budget then
    budget = budget - value.bytes
    values[#values + 1] = value.id
    values[#values + 1] = redis.call('GET', key('retained-value:' .. value.id))
  end
end
return {lists, values}
