#!lua
-- Goes before every script: the layout of a driver's record, which geo-svc/core/record.c packs.
-- A record is a fix followed by a state.

local FIX_SIZE, STATE_SIZE = 28, 11
local FIX_HEAD = '<I6I6c6' -- the fix's own time, its arrival, its geohash
local RECORD_HEAD = FIX_HEAD .. 'xxxxxxxxxxB' -- and the state's flags
local STATE_HEAD = '<BI6' -- flags, version
local SETTLED, AVAILABLE, HAS_WORK = 1, 2, 4

local call, band, sub, decode = redis.call, bit.band, string.sub, struct.unpack

-- The cell whose buckets hold a driver: only the available are in any.
local function bucketed(cell, flags)
  return band(flags, AVAILABLE) ~= 0 and cell
end

-- Moves a driver between the buckets of two cells, either of which may be false.
-- KEYS[1] is the area's drivers, whose hash tag the buckets share.
local function rebucket(id, from, to)
  local prefix = sub(KEYS[1], 1, -1 - #'drivers')
  for precision = 6, 4, -1 do
    local old, new = from and sub(from, 1, precision), to and sub(to, 1, precision)
    if old == new then
      return
    end
    if old then
      call('SREM', prefix .. old, id)
    end
    if new then
      call('SADD', prefix .. new, id)
    end
  end
end

-- KEYS[2] is the area's work.
local function forget(id, record)
  local _, _, cell, flags = decode(RECORD_HEAD, record)
  rebucket(id, bucketed(cell, flags), false)
  call('HDEL', KEYS[1], id)
  call('HDEL', KEYS[2], id)
end

-- Whether a stored fix outranks one taken at `at`. One dated well ahead of the clock never does,
-- or a single bad date would hold the driver still until it came true.
local function outranks(stored_at, at, now)
  return stored_at > at and stored_at <= now + 10000
end

