-- The build puts this before every script in this folder. It reads drivers' records, and keeps the buckets.
--
-- A record is a fix followed by a state, as geo-svc/core/drivers/record.h lays them out. geo-svc replaces each name
-- between at signs by the C constant of that name. C's offsets count from 0, and Lua's positions from 1.

local FIX_SIZE, STATE_SIZE, FLAGS_AT = @FIX_SIZE@, @STATE_SIZE@, @FIX_SIZE@ + 1
local FIX_HEAD = '<I@TIME_SIZE@I@TIME_SIZE@I@BUCKET_FINE@' -- the fix's time, its arrival, and its geohash as a number
local STATE_HEAD = '<BI@TIME_SIZE@' -- the flags and the version
local SETTLED, AVAILABLE, HAS_WORK, IN_PART = @DRIVER_SETTLED@, @DRIVER_AVAILABLE@, @DRIVER_HAS_WORK@, @DRIVER_IN_PART@

local call, band, byte, sub, decode = redis.call, bit.band, string.byte, string.sub, struct.unpack

local function with_flag(record, flag, is_set)
  local flags = byte(record, FLAGS_AT)
  local wanted = flags - band(flags, flag) + (is_set and flag or 0)
  return wanted == flags and record or sub(record, 1, FIX_SIZE) .. string.char(wanted) .. sub(record, FLAGS_AT + 1)
end

-- Whether a stored fix outranks one that was taken at `at`. A fix that is dated well ahead of the clock never does.
-- Otherwise a single bad date would freeze the driver's position until that time came.
local function outranks(stored_at, at, now)
  return stored_at > at and stored_at <= now + @FIX_AHEAD_TRUSTED_MS@
end

-- Returns the functions that keep the buckets of the area whose drivers are KEYS[1] and whose work is KEYS[2]. They are
-- made on demand, because Redis makes every function anew at each call, and most calls move nobody.
local function open_buckets()
  local COARSEST, FINE, KIND_SIZE = @BUCKET_COARSEST@, @BUCKET_FINE@, @KIND_SIZE@
  local PREFIX = sub(KEYS[1], 1, -1 - #'drivers')
  local buckets = {}

  -- Once a cell has this many drivers with one kind of vehicle, further ones are filed under its eight parts. Those
  -- change bucket three times as often, which pays off only where a search would otherwise read this many.
  local CROWD = 96

  -- A driver's place is their fix's geohash followed by their kind of vehicle. One who is not available has none.
  local function place_of(record)
    return band(byte(record, FLAGS_AT), AVAILABLE) ~= 0
      and sub(record, @FIX_CELL_OFFSET@ + 1, @FIX_POINT_OFFSET@) .. sub(record, -KIND_SIZE)
  end

  -- A cell's parts lie in two rows of four, and are numbered from the south-west. Each covers two by two cells of
  -- precision 7, and its bucket is named after the first of those.
  local function part_of(record)
    local side = 180 * @STEPS_PER_DEGREE@ / 2 ^ 16
    local lat, lon = decode('<i@DEGREES_SIZE@i@DEGREES_SIZE@', record, @FIX_POINT_OFFSET@ + 1)
    local row = lat < 90 * @STEPS_PER_DEGREE@ and lat / side % 2 or 1
    local column = lon < 180 * @STEPS_PER_DEGREE@ and lon / side % 4 or 3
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
  -- never opens a cell that has nothing for it. Returns how many of this kind the part now has.
  local function count_vehicle(place, precision, change)
    local field = sub(place, precision + 1, precision + 1) .. sub(place, -KIND_SIZE)
    local count = count_in(PREFIX .. sub(place, 1, precision), field, change)
    if precision > COARSEST and count == (change == '1' and 1 or 0) then
      count_vehicle(place, precision - 1, change)
    end
    return count
  end

  -- A fine bucket has a field for each of its drivers. Its field with the empty name counts the drivers in its parts.
  -- Returns whether the driver went into a part.
  local function file(id, record, place)
    local key = PREFIX .. sub(place, 1, FINE)
    local in_part = count_vehicle(place, FINE - 1, '1') > CROWD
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
      count_vehicle(place, FINE - 1, '-1')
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

  -- Moves a driver who is filed in a part, and is still in the same cell, to the right part.
  function buckets.change_part(id, old, new)
    local from, to = part_of(old), part_of(new)
    if from ~= to then
      local key = PREFIX .. sub(new, @FIX_CELL_OFFSET@ + 1, @FIX_POINT_OFFSET@)
      if call('HDEL', part_key(key, from), id) == 1 then
        call('HSET', part_key(key, to), id, '')
      end
    end
  end

  -- Deletes all that the area has of a driver.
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

