-- One page of the hosted peers, in the order of their ids' bytes.
-- ARGV: the id to start after, the most peers
-- Reply: {peer, throttle, ...}
local page = {}
for _, peer in ipairs(ids_after(ARGV[1], tonumber(ARGV[2]))) do
  page[#page + 1] = peer
  page[#page + 1] = redis.call('HGET', key('peer:' .. peer), 'throttle')
end
return page
