#!lua
-- Stores an entry of market-svc's cache, unless Redis already has a later version of it.
-- KEYS: the entry. ARGV: its version, its JSON text, and its lifetime in milliseconds.

local version, text, life_ms = unpack(ARGV)
if tonumber(version) >= tonumber(redis.call('HGET', KEYS[1], 'version') or 0) then
  redis.call('HSET', KEYS[1], 'version', version, 'text', text)
  redis.call('PEXPIRE', KEYS[1], life_ms)
end
