-- Part of minting an epoch: notes where it begins in the log.
redis.call('HSET', key('marks'), 'epoch-first', head + 1)
