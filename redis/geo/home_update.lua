#!lua flags=allow-oom
-- Stores a driver's state and work at home, unless home has a newer state. It leaves the expiry of an existing home
-- alone, since only reports should keep one alive.
-- KEYS: home.
-- ARGV: the state, the work, the life in seconds of a home that has to be made, and the offset and the size of the
--       version within a state.
-- Returns the driver's area, which is '' until they have reported, or nil if there was no home.

local state, work, life_s, version_at, version_size = unpack(ARGV)
local home = redis.call('GET', KEYS[1])
if not home then
  redis.call('SET', KEYS[1], '\0' .. state .. work, 'EX', life_s)
  return
end

local area, rest = struct.unpack('Bc0', home)
local VERSION = '<I' .. version_size
if struct.unpack(VERSION, state, 1 + version_at) >= struct.unpack(VERSION, home, rest + version_at) then
  redis.call('SET', KEYS[1], string.sub(home, 1, rest - 1) .. state .. work, 'KEEPTTL')
end
return area
