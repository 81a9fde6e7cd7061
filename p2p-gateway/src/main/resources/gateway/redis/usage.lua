-- What this partition uses of each limit, for the heartbeat.
-- Reply: {name, number, ...}
local peers, peer_memory, role_memory = unpack(redis.call('HMGET', key('hosted'), 'peers', 'memory', 'role memory'))
local figures = {
  -- The same for all partitions that share one Redis's memory.
  'redis', tonumber(string.sub(replid, 1, 12), 16),
  'room for mail', room_for_mail(),
  'mail', memory_of(all_mail().messages, all_mail().bytes),
  'peers', peers or 0,
  'peer memory', peer_memory or 0,
  'role memory', role_memory or 0,
  'bans', redis.call('ZCARD', key('bans')) - redis.call('ZCOUNT', key('ban-ends'), '-inf', now),
}
add_top(figures, 'mail', key('sent:top'))
add_spent(figures, 'keys')
add_spent(figures, 'streams')
return figures
