-- Goes before every script here: the layout of a driver's record, which geo-svc/core/record.c packs.
-- A record is a fix followed by a state.

local FIX_SIZE, STATE_SIZE, FLAGS_AT = 28, 11, 29
local FIX_HEAD = '<I6I6I6' -- the fix's own time, its arrival, and its geohash's text as a number
local STATE_HEAD = '<BI6' -- flags, version
local SETTLED, AVAILABLE, HAS_WORK, IN_PART = 1, 2, 4, 32

local call, band, byte, sub, decode = redis.call, bit.band, string.byte, string.sub, struct.unpack

local function with_flag(record, flag, is_set)
  local flags = byte(record, FLAGS_AT)
  local wanted = flags - band(flags, flag) + (is_set and flag or 0)
  return wanted == flags and record or sub(record, 1, FIX_SIZE) .. string.char(wanted) .. sub(record, FLAGS_AT + 1)
end

-- Whether a stored fix outranks one taken at `at`. One dated well ahead of the clock never does,
-- or a single bad date would hold the driver still until it came true.
local function outranks(stored_at, at, now)
  return stored_at > at and stored_at <= now + 10000
end

-- The buckets of the area whose drivers are KEYS[1] and whose work is KEYS[2]. They are opened on
-- demand: Redis makes every function anew at each call, and most calls move nobody.
local function open_buckets()
  local COARSEST, FINE, KIND_SIZE = 4, 6, 4
  local PREFIX = sub(KEYS[1], 1, -1 - #'drivers')
  local buckets = {}

  -- Those who enter a cell after so many of their kind are filed under its eight parts. They then
  -- change bucket three times as often, which pays only where a search would read this many.
  local CROWD = 96

  -- Where a driver is filed: the fix's cell, then the kind of vehicle. Only the available are filed at all.
  local function place_of(record)
    return band(byte(record, FLAGS_AT), AVAILABLE) ~= 0 and sub(record, 13, 18) .. sub(record, -KIND_SIZE)
  end

  -- A cell's parts lie in two rows of four, numbered from the south-west. Each is two by two cells of
  -- precision 7, and has the name of the first.
  local function part_of(record)
    local side = 180e7 / 2 ^ 16
    local lat, lon = decode('<i4i4', record, 19)
    local row, column = lat < 90e7 and lat / side % 2 or 1, lon < 180e7 and lon / side % 4 or 3
    return (row - row % 1) * 4 + (column - column % 1) + 1
  end

  local function part_key(key, part)
    return key .. sub('04hn8dsw', part, part)
  end

  local function count_in(key, field, change)
    local count = call('HINCRBY', key, field, change)
    if count == 0 then
      call('HDEL', key, field)
    end
    return count
  end

  -- A coarse bucket has a count for each part of its cell and each kind of vehicle there, so a search
  -- never opens a cell that has nothing for it. Returns how many of this kind the place's cell has.
  local function tally(place, precision, change)
    local field = sub(place, precision + 1, precision + 1) .. sub(place, -KIND_SIZE)
    local count = count_in(PREFIX .. sub(place, 1, precision), field, change)
    if precision > COARSEST and count == (change == '1' and 1 or 0) then
      tally(place, precision - 1, change)
    end
    return count
  end

  -- A fine bucket holds drivers, and under the empty name counts those that its parts hold.
  -- Returns whether the driver went into a part.
  local function file(id, record, place)
    local key = PREFIX .. sub(place, 1, FINE)
    local in_part = tally(place, FINE - 1, '1') > CROWD
    if in_part then
      count_in(key, '', '1')
    end
    call('HSET', in_part and part_key(key, part_of(record)) or key, id, '')
    return in_part
  end

  local function unfile(id, record, place)
    local key = PREFIX .. sub(place, 1, FINE)
    local in_part = band(byte(record, FLAGS_AT), IN_PART) ~= 0
    if call('HDEL', in_part and part_key(key, part_of(record)) or key, id) == 1 then
      tally(place, FINE - 1, '-1')
      if in_part then
        count_in(key, '', '-1')
      end
    end
  end

  -- Moves a driver to where their new record belongs. Returns that record as it is to be stored.
  function buckets.refile(id, old, new)
    local from, to = place_of(old), place_of(new)
    if from == to then
      return with_flag(new, IN_PART, band(byte(old, FLAGS_AT), IN_PART) ~= 0)
    elseif from then
      unfile(id, old, from)
    end
    return with_flag(new, IN_PART, to and file(id, new, to))
  end

  -- The same, for one who is in a part and has stayed in its cell.
  function buckets.change_part(id, old, new)
    local from, to = part_of(old), part_of(new)
    if from ~= to then
      local key = PREFIX .. sub(new, 13, 18)
      if call('HDEL', part_key(key, from), id) == 1 then
        call('HSET', part_key(key, to), id, '')
      end
    end
  end

  function buckets.forget(id, record)
    local place = place_of(record)
    if place then
      unfile(id, record, place)
    end
    call('HDEL', KEYS[1], id)
    call('HDEL', KEYS[2], id)
  end

  return buckets
end

