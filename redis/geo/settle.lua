-- Copies a driver's state and work from home into an area, unless the area's are newer.
-- KEYS: drivers, work. ARGV: driver, state, work. Returns 1 if the area has no such driver.

local id, state, work = unpack(ARGV)
local record = call('HGET', KEYS[1], id)
if not record then
  return 1
end

local old_flags, old_version = decode(STATE_HEAD, record, FIX_SIZE + 1)
local flags, version = decode(STATE_HEAD, state)
if version < old_version then
  -- Home has been heard from, though it had nothing new.
  local settled = string.char(bit.bor(old_flags, band(flags, SETTLED)))
  call('HSET', KEYS[1], id, sub(record, 1, FIX_SIZE) .. settled .. sub(record, FIX_SIZE + 2))
  return
end

rebucket(id, bucketed(record, old_flags, record), bucketed(record, flags, state))
call('HSET', KEYS[1], id, sub(record, 1, FIX_SIZE) .. state)
if work == '' then
  call('HDEL', KEYS[2], id)
else
  call('HSET', KEYS[2], id, work)
end
