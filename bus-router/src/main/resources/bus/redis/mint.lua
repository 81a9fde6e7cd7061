-- Part of minting an epoch: notes where it begins in the log.
redis.call('HSET', key('marks'), 'epoch-first', head + 1)

-- After the meta hash alone was lost, entries count from an earlier number. A mark beyond it would refuse every write.
for _, mark in ipairs({'SHAPED', 'MOVED', 'SIMULATED', 'RETAINED', 'HISTORY', 'CLEARED', 'QUEUES', 'SIZING'}) do
  if tonumber(redis.call('HGET', key('marks'), mark) or 0) > head then
    redis.call('HSET', key('marks'), mark, head)
    if mark == 'SHAPED' then
      redis.call('UNLINK', key('placed'))
    end
  end
end

-- MQTT has no word for a gap but that no session is present. This copies their scores of 0, which makes them all due.
redis.call('ZUNIONSTORE', key('mqtt-sessions-due'), 1, key('mqtt-sessions'))
