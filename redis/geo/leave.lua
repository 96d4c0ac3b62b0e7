#!lua flags=allow-oom
-- Takes a driver out of an area.
-- KEYS: drivers, work. ARGV: driver, and perhaps now and the time of the fix that led elsewhere.
-- If the area's own fix outranks that one, keeps the driver and returns its time. Otherwise returns 0.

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
