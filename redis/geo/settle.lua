-- Copies a driver's state and work from home into an area, unless the area's are newer.
-- KEYS: drivers, work. ARGV: driver, state, work.

local id, state, work = unpack(ARGV)
local record = call('HGET', KEYS[1], id)
if not record then
  return
end

local old_flags, old_version = decode(STATE_HEAD, record, FIX_SIZE + 1)
local flags, version = decode(STATE_HEAD, state)
if version < old_version then
  return
end

local _, _, cell = decode(FIX_HEAD, record)
rebucket(id, bucketed(cell, old_flags), bucketed(cell, flags))
call('HSET', KEYS[1], id, sub(record, 1, FIX_SIZE) .. state)
if work == '' then
  call('HDEL', KEYS[2], id)
else
  call('HSET', KEYS[2], id, work)
end
