#!lua flags=allow-oom
-- Notes that trip-svc has sent these drivers' states.
-- KEYS: mentioned. ARGV: the drivers' bits.

for _, bit_number in ipairs(ARGV) do
  call('SETBIT', KEYS[1], bit_number, '1')
end
