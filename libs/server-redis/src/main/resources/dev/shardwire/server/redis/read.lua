-- Reads the log from the oldest kept entry in a range.
-- ARGV: the first number, the last number, the bytes after which to stop
-- Reply: the entries as XRANGE gives them; at least one, if any of the range is kept
local oldest = head - redis.call('XLEN', key('log')) + 1
local first, budget = math.max(tonumber(ARGV[1]), oldest), tonumber(ARGV[3])

local last
for _, entry in ipairs(redis.call('XRANGE', key('log-index'), first, ARGV[2], 'COUNT', 256)) do
  budget = budget - entry[2][2]
  if last and budget < 0 then
    break
  end
  last = entry[1]
end
return last and read_log(first, last) or {}
