-- Records each epoch with the one before it.
redis.call('RPUSH', key('epochs'), (previous or 'none') .. ' ' .. epoch)
