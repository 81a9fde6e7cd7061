-- Shared by the scripts that follow it. The epoch comes first in a position, so that a number given out again
-- after a rollback still sorts after every old cursor.
local function next_position()
  return string.format('%s-%012x', epoch, redis.call('INCR', key('message-number')))
end
