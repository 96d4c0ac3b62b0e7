#!lua
-- Goes before every script: the layout of a driver's record, which geo-svc/core/record.c packs.
-- A record is a fix followed by a state.

local FIX_SIZE, STATE_SIZE = 28, 11
local FIX_HEAD = '<I6I6I6' -- the fix's own time, its arrival, and its geohash's text as a number
local STATE_HEAD = '<BI6' -- flags, version
local COARSEST = 4
local SETTLED, AVAILABLE, HAS_WORK = 1, 2, 4

local call, band, byte, sub, decode = redis.call, bit.band, string.byte, string.sub, struct.unpack

-- The cell whose bucket holds a driver: only the available are in any.
local function bucketed(fix, flags)
  return band(flags, AVAILABLE) ~= 0 and sub(fix, 13, 18)
end

-- A finest bucket holds drivers. Each coarser one holds the cells within it that have a bucket.
local function bucket_add(prefix, cell, member)
  local key = prefix .. cell
  if call('HSET', key, member, '') == 1 and #cell > COARSEST and call('HLEN', key) == 1 then
    bucket_add(prefix, sub(cell, 1, -2), sub(cell, -1))
  end
end

local function bucket_remove(prefix, cell, member)
  local key = prefix .. cell
  if call('HDEL', key, member) == 1 and #cell > COARSEST and call('EXISTS', key) == 0 then
    bucket_remove(prefix, sub(cell, 1, -2), sub(cell, -1))
  end
end

-- Moves a driver between the buckets of two cells, either of which may be false.
-- KEYS[1] is the area's drivers, whose hash tag the buckets share.
local function rebucket(id, from, to)
  local prefix = sub(KEYS[1], 1, -1 - #'drivers')
  if to and to ~= from then
    bucket_add(prefix, to, id)
  end
  if from and from ~= to then
    bucket_remove(prefix, from, id)
  end
end

-- KEYS[2] is the area's work.
local function forget(id, record)
  rebucket(id, bucketed(record, byte(record, FIX_SIZE + 1)), false)
  call('HDEL', KEYS[1], id)
  call('HDEL', KEYS[2], id)
end

-- Whether a stored fix outranks one taken at `at`. One dated well ahead of the clock never does,
-- or a single bad date would hold the driver still until it came true.
local function outranks(stored_at, at, now)
  return stored_at > at and stored_at <= now + 10000
end

