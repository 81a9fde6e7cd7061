-- A page of an inbox.
-- ARGV: peer, the position to read after, prefix ('' for all), the page's cap in messages and in bytes,
--       and how many bytes a message may have that is alone on it
-- Reply: {the position reached, {position, body, ...}, the position at which the inbox was made,
--        1 if a message follows that did not fit}, or nil if the peer is not hosted
local peer, reached, wanted = ARGV[1], ARGV[2], ARGV[3]
local messages_left, bytes_left = tonumber(ARGV[4]), tonumber(ARGV[5])
local max_alone = tonumber(ARGV[6])
local start = redis.call('HGET', key('peer:' .. peer), 'start')
if not start then
  return false
end
local page = {}
repeat
  -- '!' sorts right after the space that ends a member's position.
  local members = redis.call('ZRANGEBYLEX', key('inbox:' .. peer), '(' .. reached .. '!', '+', 'LIMIT', 0, 200)
  for _, member in ipairs(members) do
    local position, bytes, prefix = parse_member(member)
    if wanted == '' or prefix == wanted then
      messages_left, bytes_left = messages_left - 1, bytes_left - bytes
      local fits = messages_left >= 0 and bytes_left >= 0
      if not fits and (#page > 0 or bytes > max_alone) then
        return {reached, page, start, 1}
      end
      page[#page + 1] = position
      page[#page + 1] = redis.call('HGET', key('bodies:' .. peer), position)
    end
    reached = position
  end
until #members < 200
return {reached, page, start, 0}
