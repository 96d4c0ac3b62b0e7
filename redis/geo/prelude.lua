#!lua
-- Goes before every script here: the layout of a driver's record, which geo-svc/core/record.c packs.
-- A record is a fix followed by a state.

local FIX_SIZE, STATE_SIZE, KIND_SIZE = 28, 11, 4
local FIX_HEAD = '<I6I6I6' -- the fix's own time, its arrival, and its geohash's text as a number
local STATE_HEAD = '<BI6' -- flags, version
local COARSEST, FINEST = 4, 6
local SETTLED, AVAILABLE, HAS_WORK = 1, 2, 4

local call, band, byte, sub, decode = redis.call, bit.band, string.byte, string.sub, struct.unpack

-- Where a driver is filed: the fix's cell, then the kind of vehicle, which ends a state or a record.
-- Only the available are filed at all.
local function bucketed(fix, flags, state)
  return band(flags, AVAILABLE) ~= 0 and sub(fix, 13, 18) .. sub(state, -KIND_SIZE)
end

-- A finest bucket holds drivers. A coarser one has a count for each part of its cell and each kind
-- of vehicle there, so a search never opens a cell that has nothing for it.
local function tally(prefix, place, change)
  for precision = FINEST - 1, COARSEST, -1 do
    local key = prefix .. sub(place, 1, precision)
    local field = sub(place, precision + 1, precision + 1) .. sub(place, -KIND_SIZE)
    local count = call('HINCRBY', key, field, change)
    if count == 0 then
      call('HDEL', key, field)
    elseif count > 1 or change ~= '1' then
      return
    end
  end
end

-- Moves a driver between two places, either of which may be false.
-- KEYS[1] is the area's drivers, whose hash tag the buckets share.
local function rebucket(id, from, to)
  local prefix = sub(KEYS[1], 1, -1 - #'drivers')
  if from and from ~= to and call('HDEL', prefix .. sub(from, 1, FINEST), id) == 1 then
    tally(prefix, from, '-1')
  end
  if to and to ~= from and call('HSET', prefix .. sub(to, 1, FINEST), id, '') == 1 then
    tally(prefix, to, '1')
  end
end

-- KEYS[2] is the area's work.
local function forget(id, record)
  rebucket(id, bucketed(record, byte(record, FIX_SIZE + 1), record), false)
  call('HDEL', KEYS[1], id)
  call('HDEL', KEYS[2], id)
end

-- Whether a stored fix outranks one taken at `at`. One dated well ahead of the clock never does,
-- or a single bad date would hold the driver still until it came true.
local function outranks(stored_at, at, now)
  return stored_at > at and stored_at <= now + 10000
end

