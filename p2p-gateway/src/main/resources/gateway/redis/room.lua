-- Goes before the scripts that need the default limits, which follow from the size of this Redis.
-- A script may use room_for_mail(), room_for_peers() and room_for_roles(). The rest of Redis is for the bus's log, the
-- registry and the keys, which may be in the same one.
local maxmemory

local function part_of_redis(part, bytes_without_limit)
  maxmemory = maxmemory or tonumber(string.match(redis.call('INFO', 'memory'), '\nmaxmemory:(%d+)')) or 0
  return maxmemory > 0 and math.ceil(maxmemory * part) or bytes_without_limit
end

local function room_for_mail()
  return part_of_redis(1 / 3, 512 * 1024 * 1024)
end

local function room_for_peers()
  return part_of_redis(0.3, 1024 * 1024 * 1024)
end

local function room_for_roles()
  return part_of_redis(0.1, 512 * 1024 * 1024)
end
