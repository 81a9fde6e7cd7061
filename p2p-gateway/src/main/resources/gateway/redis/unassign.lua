-- ARGV: peer, the bus's id, the log's notice
-- Reply: nil
if remove_role(ARGV[1], ARGV[2]) then
  append(ARGV[3])
end
