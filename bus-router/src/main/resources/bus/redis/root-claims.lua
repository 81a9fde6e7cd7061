-- Reply: the claims on new roots that still stand
return redis.call('ZRANGE', key('root-claims'), '(' .. now, '+inf', 'BYSCORE')
