-- Part of each heartbeat: what this partition has used of the limits that all share.
-- Reply: {name, number, ...}
local figures = {
  'retained', redis.call('HGET', key('retained-bytes'), 'all') or 0,
  'traces', redis.call('GET', key('trace-bytes')) or 0,
}
add_top(figures, 'retained', key('retained-bytes:top'))
add_spent(figures, 'keys')
add_spent(figures, 'streams')
return figures
