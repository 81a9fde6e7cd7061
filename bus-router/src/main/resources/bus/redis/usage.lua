-- Part of each heartbeat: what this partition has used of the limits that all share.
return {
  'keys', redis.call('HGET', key('spent:keys'), 'all') or 0,
  'streams', redis.call('HGET', key('spent:streams'), 'all') or 0,
  'retained', redis.call('HGET', key('retained-bytes'), 'all') or 0,
  'traces', redis.call('GET', key('trace-bytes')) or 0,
}
