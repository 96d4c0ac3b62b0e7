#!lua flags=allow-oom
-- Updates the list of areas that have drivers from what one copy of geo-svc has seen, and returns the whole list.
-- KEYS: areas.
-- ARGV: each area, followed by 1 if it has drivers and 0 if it has none.

for i = 1, #ARGV, 2 do
  redis.call(ARGV[i + 1] == '1' and 'SADD' or 'SREM', KEYS[1], ARGV[i])
end
return redis.call('SMEMBERS', KEYS[1])
