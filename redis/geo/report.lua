#!lua
-- Stores a batch of fixes in one area, and moves drivers between buckets where that is needed.
-- KEYS: drivers, work.
-- ARGV: the time now, the packed fixes end to end, and then their drivers, each at most once.
-- Returns nothing for a driver whose fix was stored and who is settled, available and idle. For each other driver it
-- returns {index, outranked, settled, work}, followed by the state's version if their record is not settled.

local ARGV = ARGV
local now, fixes = tonumber(ARGV[1]), ARGV[2]
local records = call('HMGET', KEYS[1], unpack(ARGV, 3))
local writes, written, notes = {}, 0, {}
local buckets

for i = 1, #records do
  local id, old = ARGV[i + 2], records[i]
  local fix = sub(fixes, (i - 1) * FIX_SIZE + 1, i * FIX_SIZE)
  local new = fix .. (old and sub(old, FIX_SIZE + 1) or ('\0'):rep(STATE_SIZE))
  local flags, outranked = 0, false

  if old then
    local at, _, cell = decode(FIX_HEAD, fix)
    local stored_at, _, stored_cell = decode(FIX_HEAD, old)
    flags = byte(old, FLAGS_AT)
    outranked = stored_at > at and outranks(stored_at, at, now)
    if cell ~= stored_cell and not outranked then
      buckets = buckets or open_buckets()
      new = buckets.refile(id, old, new)
    elseif flags >= IN_PART and not outranked then -- IN_PART is the highest flag
      buckets = buckets or open_buckets()
      buckets.change_part(id, old, new)
    end
  end

  if not outranked then
    writes[written + 1], writes[written + 2] = id, new
    written = written + 2
  end
  if outranked or flags % IN_PART ~= SETTLED + AVAILABLE then
    local work = band(flags, HAS_WORK) ~= 0 and call('HGET', KEYS[2], id)
    local settled = band(flags, SETTLED)
    notes[#notes + 1] = { i - 1, outranked and 1 or 0, settled, work }
    if settled == 0 and old then
      notes[#notes][5] = select(2, decode(STATE_HEAD, old, FIX_SIZE + 1))
    end
  end
end

if written > 0 then
  call('HSET', KEYS[1], unpack(writes))
end
return notes
