-- Stores a driver's state and work at home, unless home's are newer.
-- KEYS: home. ARGV: state, work. Returns the driver's area, or ''.

local state, work = unpack(ARGV)
local home = call('GET', KEYS[1]) or ('\0'):rep(1 + STATE_SIZE)
local area, rest = decode('Bc0', home)
local _, stored_version = decode(STATE_HEAD, home, rest)
local _, version = decode(STATE_HEAD, state)
if version >= stored_version then
  call('SET', KEYS[1], sub(home, 1, rest - 1) .. state .. work)
end
return area
