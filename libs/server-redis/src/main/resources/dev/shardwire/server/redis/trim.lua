-- Removes the oldest entries while the log is too old or too large, a bounded number in one call.
-- ARGV: the greatest age in milliseconds, the greatest size in bytes
-- Reply: 1 if there may be more to remove, else 0
local oldest_millis, max_bytes = now - ARGV[1], tonumber(ARGV[2])

local last_removed, more, attachments_removed = nil, 1, 0
for _ = 1, 64 do
  local from = last_removed and last_removed + 1 or '-'
  local entries = redis.call('XRANGE', key('log-index'), from, '+', 'COUNT', 16)
  more = #entries == 16 and 1 or 0
  for _, entry in ipairs(entries) do
    local bytes, millis = tonumber(entry[2][2]), tonumber(entry[2][4])
    if log_bytes <= max_bytes and millis >= oldest_millis then
      more = 0
      break
    end
    log_bytes = log_bytes - bytes
    last_removed = tonumber(string.match(entry[1], '%d+'))
    for name in string.gmatch(entry[2][6] or '', '%S+') do
      attachments_removed = attachments_removed + redis.call('HDEL', key('log-attachments'), name)
    end
  end
  if more == 0 or attachments_removed > 10000 then
    break
  end
end

if last_removed then
  remove_payloads_up_to(last_removed)
  redis.call('XTRIM', key('log'), 'MINID', last_removed + 1)
  redis.call('XTRIM', key('log-index'), 'MINID', last_removed + 1)
  redis.call('XTRIM', key('log-changes'), 'MINID', last_removed + 1)
  redis.call('HSET', KEYS[1], 'bytes', log_bytes)
end
return more
