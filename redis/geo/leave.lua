-- Takes a driver out of an area.
-- KEYS: drivers, work. ARGV: driver, and perhaps now and the time of the fix that led elsewhere.
-- Returns 1, and keeps the driver, if the area's own fix outranks that one.

local id, now, at = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local record = call('HGET', KEYS[1], id)
if record and at and outranks(decode(FIX_HEAD, record), at, now) then
  return 1
end
if record then
  forget(id, record)
end
return 0
