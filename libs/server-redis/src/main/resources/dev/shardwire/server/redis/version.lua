-- Refuses a Redis before version 7, and a cluster's node that is taken for a standalone Redis. It has no "#!lua" line,
-- as every other script has, because an old Redis takes that for a syntax error.
-- KEYS: none, unless the caller expects a cluster
-- Reply: an empty list
if not redis.REDIS_VERSION_NUM then
  return redis.error_reply('UNFIT it is too old to run scripts with flags. Shardwire needs Redis 7 or later')
end
local cluster = redis.pcall('INFO', 'cluster')
if #KEYS == 0 and not cluster.err and string.find(cluster, 'cluster_enabled:1') then
  return redis.error_reply('UNFIT it is a node of a Redis Cluster. Name it in spring.data.redis.cluster.nodes')
end
return {}
