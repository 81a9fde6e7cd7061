-- Reads the entries that changed the state, and passes over the others.
-- ARGV: the number to read after, the last number, the bytes after which to stop
-- Reply: {the number to read after next, the entries as XRANGE gives them}, or nil if a change has been trimmed
local after, last, budget = tonumber(ARGV[1]), math.min(tonumber(ARGV[2]), head), tonumber(ARGV[3])

local entries = {}
for _, change in ipairs(redis.call('XRANGE', key('log-changes'), after + 1, '+', 'COUNT', 256)) do
  local number, previous = tonumber(string.match(change[1], '%d+')), tonumber(change[2][2])
  if previous > after then
    return false
  elseif number > last then
    return {last, entries}
  elseif budget < 0 then
    break
  end
  local entry = read_log(number, number)[1]
  if not entry then
    return false
  end
  entries[#entries + 1] = entry
  after, budget = number, budget - #entry[2][6]
end

if last_change <= after then
  return {last, entries}
end
return #entries > 0 and {after, entries}
