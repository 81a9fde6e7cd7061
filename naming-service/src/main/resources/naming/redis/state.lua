-- Opens the naming scripts. The revision and the horizon count from 0 in each epoch.
local state = redis.call('HMGET', key('state'), 'epoch', 'revision', 'horizon')
local epoch_is_used = state[1] == epoch
local revision = epoch_is_used and tonumber(state[2]) or 0
local horizon = epoch_is_used and tonumber(state[3]) or 0
