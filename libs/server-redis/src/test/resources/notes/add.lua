-- ARGV: a note
-- Reply: its entry's number
redis.call('RPUSH', key('notes'), ARGV[1])
append(ARGV[1])
changes_state()
return head
