-- Begins a gateway's following of the log, and notes since when no gateway with fewer partitions can have written here.
-- Reply: nil
redis.call('HSETNX', key('hosted'), 'spread over ' .. caller_partitions, now)
