#!lua flags=allow-oom
-- Goes through the next slice of an area's drivers, and deletes the records of those who have stopped reporting.
-- KEYS: drivers, work, cursor.
-- ARGV: the earliest arrival of a fix that is kept, and the number of slices in a whole pass.
-- Returns how many drivers remain.

local oldest, slices = tonumber(ARGV[1]), tonumber(ARGV[2])
local slice = math.max(10, math.ceil(call('HLEN', KEYS[1]) / slices))
local cursor, found = unpack(call('HSCAN', KEYS[1], call('GET', KEYS[3]) or '0', 'COUNT', slice))
local buckets = open_buckets()
for i = 1, #found, 2 do
  local _, arrived = decode(FIX_HEAD, found[i + 1])
  if arrived < oldest then
    buckets.forget(found[i], found[i + 1])
  end
end

local remaining = call('HLEN', KEYS[1])
if remaining > 0 then
  call('SET', KEYS[3], cursor)
else
  call('DEL', KEYS[3])
end
return remaining
