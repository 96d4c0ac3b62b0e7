#!lua flags=allow-oom
-- Marks any records that an area has of these drivers as unsettled, so that their next reports there check with home.
-- KEYS: drivers.
-- ARGV: the drivers.

for i, record in ipairs(#ARGV > 0 and call('HMGET', KEYS[1], unpack(ARGV)) or {}) do
  if record then
    call('HSET', KEYS[1], ARGV[i], with_flag(record, SETTLED, false))
  end
end
