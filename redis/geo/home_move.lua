#!lua
-- Points a driver's home at an area and renews its life, unless it names a third area that the caller does not expect.
-- KEYS: home.
-- ARGV: the new area, the expected area or '', the state for a driver who has no home, and home's life in seconds.
-- Returns the home as it was before.

local area, expected, default_state, life_s = unpack(ARGV)
local home = redis.call('GET', KEYS[1]) or '\0' .. default_state
local current, rest = struct.unpack('Bc0', home)
if current == '' or current == expected or current == area then
  redis.call('SET', KEYS[1], struct.pack('Bc0', #area, area) .. string.sub(home, rest), 'EX', life_s)
end
return home
