-- ARGV: the caps, target, sender, whether it is an admin, prefix, the bytes of each message, how many to try
-- Reply: {how many were stored, what put returned last}
local caps, body = mail_caps(ARGV[1], {}), string.rep('x', ARGV[6])
local stored, result = 0, nil
repeat
  result = put(caps, ARGV[2], ARGV[3], ARGV[4] == 'true', ARGV[5], body)
  stored = stored + (result == 'stored' and 1 or 0)
until result ~= 'stored' or stored == tonumber(ARGV[7])
save_mail()
return {stored, result}
