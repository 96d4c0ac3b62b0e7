#!lua flags=allow-oom
-- Asks trip-svc for some drivers' states, and checks whether those that were asked for earlier have come.
-- KEYS: wanted.
-- ARGV: the set's life in milliseconds, how many drivers are new, and then the drivers, the new ones first.
-- Returns 1 for each driver who is still wanted, and 0 for each who is not.

local life_ms, new = ARGV[1], tonumber(ARGV[2])
if new > 0 then
  redis.call('SADD', KEYS[1], unpack(ARGV, 3, 2 + new))
  redis.call('PEXPIRE', KEYS[1], life_ms, 'NX')
end
return redis.call('SMISMEMBER', KEYS[1], unpack(ARGV, 3))
