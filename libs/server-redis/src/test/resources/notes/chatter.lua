-- Appends an entry that changes no state.
-- ARGV: its payload
return append(ARGV[1])
