#!lua flags=allow-oom
-- Takes a driver out of an area.
-- KEYS: drivers, work.
-- ARGV: the driver. For one who has moved to another area, also the time now and the time of the fix there.
-- Returns 0. But if this area's fix outranks the other, the driver stays, and it returns that fix's time.

local id, now, at = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local record = call('HGET', KEYS[1], id)
if not record then
  return 0
end
local stored_at = decode(FIX_HEAD, record)
if at and outranks(stored_at, at, now) then
  return stored_at
end
open_buckets().forget(id, record)
return 0
