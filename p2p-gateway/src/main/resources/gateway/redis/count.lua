-- Reply: how many peers are hosted in this partition
return redis.call('HGET', key('hosted'), 'peers') or 0
