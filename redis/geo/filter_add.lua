#!lua flags=allow-oom
-- Adds drivers to the Bloom filter of those whose states trip-svc has sent.
-- KEYS: mentioned.
-- ARGV: the numbers of the drivers' bits.

for _, bit_number in ipairs(ARGV) do
  redis.call('SETBIT', KEYS[1], bit_number, '1')
end
