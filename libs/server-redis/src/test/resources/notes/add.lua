-- ARGV: a note
-- Reply: its entry's number
redis.call('RPUSH', key('notes'), ARGV[1])
return append(ARGV[1])
