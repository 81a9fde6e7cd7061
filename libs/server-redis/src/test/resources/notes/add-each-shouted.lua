-- ARGV: notes, each of which is stored in capitals and gets an entry of its own
for _, note in ipairs(ARGV) do
  redis.call('RPUSH', key('notes'), string.upper(note))
  append(string.upper(note))
end
