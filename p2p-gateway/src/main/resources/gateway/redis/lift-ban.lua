-- ARGV: peer
-- Reply: 1 if it was banned, or else 0
return remove_ban(ARGV[1])
