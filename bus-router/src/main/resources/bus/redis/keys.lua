-- Goes before the scripts that store keys and producers, and bounds how many there are.
local KEY_MILLIS = 300000

-- Counts new ones against this period's limit, or returns false and counts nothing.
local function spend_keys(count, limit)
  if count == 0 then
    return true
  end
  local spent = tonumber(redis.call('GET', key('keys-spent')) or 0)
  if spent + count > limit then
    return false
  end
  if redis.call('INCRBY', key('keys-spent'), count) == count then
    redis.call('PEXPIRE', key('keys-spent'), KEY_MILLIS)
  end
  return true
end
