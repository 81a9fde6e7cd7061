-- Reply: the notes
return redis.call('LRANGE', key('notes'), 0, -1)
