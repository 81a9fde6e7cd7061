-- Refuses a Redis before version 7. It has no "#!lua" line, as every other script has, because such a Redis takes
-- that line for a syntax error.
-- Reply: an empty list
if not redis.REDIS_VERSION_NUM then
  return redis.error_reply('UNFIT it is too old to run scripts with flags. Shardwire needs Redis 7 or later')
end
return {}
