-- Reply: the number of keys removed
return redis.call('DEL', key('notes'))
