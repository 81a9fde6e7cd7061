-- Lists the retained values of topics, as many topics as a short script can.
-- ARGV: the bytes of values to send along, then the topics
-- Reply: {{the list of each topic that it got to}, {message id, value, ...}}
local MAX_LISTED = 4000
local budget = tonumber(ARGV[1])

local lists, values, listed = {}, {}, 0
for i = 2, #ARGV do
  local list = redis.call('LRANGE', key('retained:' .. ARGV[i]), 0, -1)
  for _, item in ipairs(list) do
    local id, bytes = string.match(item, '^(%S+) (%d+)')
    if tonumber(bytes) <= budget then
      budget = budget - bytes
      values[#values + 1] = id
      values[#values + 1] = redis.call('GET', key('retained-value:' .. id))
    end
  end
  lists[#lists + 1], listed = list, listed + #list
  if listed >= MAX_LISTED then
    break
  end
end
return {lists, values}
