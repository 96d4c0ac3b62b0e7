-- Unsettles whichever of these drivers an area has, so that their next reports here ask at home.
-- KEYS: drivers. ARGV: the drivers.

for i, record in ipairs(#ARGV > 0 and call('HMGET', KEYS[1], unpack(ARGV)) or {}) do
  if record then
    local flags = string.char(band(byte(record, FIX_SIZE + 1), bit.bnot(SETTLED)))
    call('HSET', KEYS[1], ARGV[i], sub(record, 1, FIX_SIZE) .. flags .. sub(record, FIX_SIZE + 2))
  end
end
