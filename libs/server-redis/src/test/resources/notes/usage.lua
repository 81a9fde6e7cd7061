return {'notes', redis.call('LLEN', key('notes'))}
