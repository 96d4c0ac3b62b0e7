#!lua
-- Keeps a copy of what buyers are shown, unless a later version is there.
-- KEYS: the copy. ARGV: version, text, lifetime in milliseconds.

local version, text, life_ms = unpack(ARGV)
if tonumber(version) >= tonumber(redis.call('HGET', KEYS[1], 'version') or 0) then
  redis.call('HSET', KEYS[1], 'version', version, 'text', text)
  redis.call('PEXPIRE', KEYS[1], life_ms)
end
