#!lua flags=allow-oom
-- Stores a driver's state and work at home, unless home's are newer. Only reports lengthen its life.
-- KEYS: home. ARGV: state, work, the life in seconds of a home that this has to make.
-- Returns the driver's area, or '', or nothing if there was no home.

local state, work, life_s = unpack(ARGV)
local home = call('GET', KEYS[1])
if not home then
  call('SET', KEYS[1], '\0' .. state .. work, 'EX', life_s)
  return
end

local area, rest = decode('Bc0', home)
local _, stored_version = decode(STATE_HEAD, home, rest)
local _, version = decode(STATE_HEAD, state)
if version >= stored_version then
  call('SET', KEYS[1], sub(home, 1, rest - 1) .. state .. work, 'KEEPTTL')
end
return area
