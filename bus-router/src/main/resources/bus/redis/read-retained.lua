-- ARGV: the ids of retained values
-- Reply: {message id, value, ...} of those that are still kept
local values = {}
for _, id in ipairs(ARGV) do
  local value = redis.call('GET', key('retained-value:' .. id))
  if value then
    values[#values + 1] = id
    values[#values + 1] = value
  end
end
return values
