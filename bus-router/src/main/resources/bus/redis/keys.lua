-- Goes before the scripts that store keys and producers, and bounds how many there are.
local KEY_MILLIS = 300000

-- Counts new ones against this period's limit for their kind, or returns false and counts nothing.
local function spend(counter, count, limit)
  if count == 0 then
    return true
  end
  local spent = tonumber(redis.call('GET', key(counter)) or 0)
  if spent + count > limit then
    return false
  end
  if redis.call('INCRBY', key(counter), count) == count then
    redis.call('PEXPIRE', key(counter), KEY_MILLIS)
  end
  return true
end
