-- Part of each heartbeat: what this partition has used of the limits that all share.
-- Reply: {name, number, ...}
local figures = {
  'retained', redis.call('HGET', key('retained-bytes'), 'all') or 0,
  'traces', redis.call('GET', key('trace-bytes')) or 0,
  'queues', redis.call('HLEN', key('queues')),
  'jobs', redis.call('HGET', key('queued'), 'jobs') or 0,
  'queued', redis.call('HGET', key('queued'), 'bytes') or 0,
  'queue-chores', redis.call('SCARD', key('queues-dropping')) + redis.call('ZCOUNT', key('queues-due'), '-inf', now),
  'mqtt', redis.call('HGET', key('mqtt-bytes'), 'all') or 0,
  'mqtt-sessions', redis.call('ZCARD', key('mqtt-sessions')),
  'mqtt-chores', redis.call('ZCOUNT', key('mqtt-sessions-due'), '-inf', now)
    + redis.call('ZCOUNT', key('mqtt-wills-due'), '-inf', now) + redis.call('ZCOUNT', key('mqtt-routers'), '-inf', now),
}
add_top(figures, 'retained', key('retained-bytes:top'))
add_top(figures, 'queued', key('queued:top'))
add_top(figures, 'mqtt', key('mqtt-bytes:top'))
add_spent(figures, 'keys')
add_spent(figures, 'streams')
return figures
