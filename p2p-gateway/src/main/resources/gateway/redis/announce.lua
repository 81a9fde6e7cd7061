-- ARGV: a notice for the log
-- Reply: nil
append(ARGV[1])
