#!lua flags=allow-oom
-- Brings the list of areas up to date with what one copy of geo-svc has seen, and returns it.
-- KEYS: areas. ARGV: each area, followed by 1 if it has drivers and 0 if it has none.

for i = 1, #ARGV, 2 do
  call(ARGV[i + 1] == '1' and 'SADD' or 'SREM', KEYS[1], ARGV[i])
end
return call('SMEMBERS', KEYS[1])
