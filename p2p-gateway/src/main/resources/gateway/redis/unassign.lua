-- ARGV: peer, the bus's id, the log's notice
-- Reply: the notice's number, or nil if the peer had no role there
return remove_role(ARGV[1], ARGV[2]) and append(ARGV[3])
