-- Goes before the scripts that change roles. A script may use memory_of_role(...) and remove_role(...).

-- A role is kept twice, with its peer and with its group, and may be the only one in either key.
local function memory_of_role(peer)
  return 250 + 2 * #peer
end

local function remove_role(peer, bus)
  if redis.call('HDEL', key('members:' .. bus), peer) == 0 then
    return false
  end
  redis.call('HDEL', key('roles:' .. peer), bus)
  redis.call('HINCRBY', key('hosted'), 'role memory', -memory_of_role(peer))
  return true
end
