#!lua flags=allow-oom
-- Unsettles whichever of these drivers an area has, so that their next reports here ask at home.
-- KEYS: drivers. ARGV: the drivers.

for i, record in ipairs(#ARGV > 0 and call('HMGET', KEYS[1], unpack(ARGV)) or {}) do
  if record then
    call('HSET', KEYS[1], ARGV[i], with_flag(record, SETTLED, false))
  end
end
