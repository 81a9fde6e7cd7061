-- ARGV: any bytes, a number
-- Reply: one value of each shape
return {ARGV[1], ARGV[2] + 1, false, {}, {{'deep'}, {}}, '', #ARGV}
