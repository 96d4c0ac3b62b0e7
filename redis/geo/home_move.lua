#!lua
-- Points a driver's home at a new area, provided that it names no area or still names the one that the caller expects.
-- KEYS: home.
-- ARGV: the new area, the expected area or '', the state for a driver who has no home, and home's life in seconds.
-- Returns the home as it was before.

local area, expected, default_state, life_s = unpack(ARGV)
local home = redis.call('GET', KEYS[1]) or '\0' .. default_state
local current, rest = struct.unpack('Bc0', home)
if current == '' or current == expected then
  redis.call('SET', KEYS[1], struct.pack('Bc0', #area, area) .. string.sub(home, rest), 'EX', life_s)
end
return home
