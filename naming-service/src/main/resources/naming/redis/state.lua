-- Opens the naming scripts. The revision and the horizons count from 0 in each epoch.
local state = redis.call('HMGET', key('state'), 'epoch', 'revision', 'horizon', 'servers-horizon', 'servers-horizon-at')
local epoch_is_used = state[1] == epoch
local revision = epoch_is_used and tonumber(state[2]) or 0
local horizon = epoch_is_used and tonumber(state[3]) or 0

-- A replica of 0.1.0 trims without noting whose tombstone it was. After any batch of such a replica, only the horizon
-- of the whole registry is safe.
local servers_horizon = epoch_is_used and tonumber(state[5]) == head and tonumber(state[4]) or horizon
