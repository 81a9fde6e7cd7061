-- ARGV: a claim on a new root
redis.call('ZREM', key('root-claims'), ARGV[1])
