#!lua
-- Names a driver's new area at home, provided home still names the area that the caller expects.
-- KEYS: home. ARGV: the new area, the expected one or '', the state of a driver who has no home,
-- home's life in seconds. Returns home as it was.

local area, expected, first_state, life_s = unpack(ARGV)
local home = call('GET', KEYS[1]) or '\0' .. first_state
local current, rest = decode('Bc0', home)
if current == '' or current == expected then
  call('SET', KEYS[1], struct.pack('Bc0', #area, area) .. sub(home, rest), 'EX', life_s)
end
return home
