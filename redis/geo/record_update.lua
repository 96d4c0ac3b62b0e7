#!lua flags=allow-oom
-- Copies a driver's state and work into their record in an area, unless the record has a newer state.
-- KEYS: drivers, work.
-- ARGV: the driver, the state, and the work.
-- Returns 1 if the area has no record of the driver.

local id, state, work = unpack(ARGV)
local record = call('HGET', KEYS[1], id)
if not record then
  return 1
end

local _, old_version = decode(STATE_HEAD, record, FIX_SIZE + 1)
local flags, version = decode(STATE_HEAD, state)
if version < old_version then
  -- Home had nothing newer, but it has now been consulted, so the record is settled.
  if band(flags, SETTLED) ~= 0 then
    call('HSET', KEYS[1], id, with_flag(record, SETTLED, true))
  end
  return
end

call('HSET', KEYS[1], id, open_buckets().refile(id, record, sub(record, 1, FIX_SIZE) .. state))
if work == '' then
  call('HDEL', KEYS[2], id)
else
  call('HSET', KEYS[2], id, work)
end
