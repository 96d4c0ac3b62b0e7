#!lua flags=allow-oom
-- Stores a driver's state and work at home, unless home has a newer state. It leaves the expiry of an existing home
-- alone, since only reports should keep one alive.
-- KEYS: home.
-- ARGV: the state, the work, and the life in seconds of a home that has to be made.
-- Returns the driver's area, which is '' until they have reported, or nil if there was no home.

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
