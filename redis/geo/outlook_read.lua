#!lua flags=allow-oom
-- Reads a city's outlook, leaving out its text if the caller has that one already.
-- KEYS: outlook.
-- ARGV: the name of the outlook that the caller has.
-- Returns {name, text}, or {name}, or {} if the city has none.

local name = redis.call('HGET', KEYS[1], 'name')
return { name or nil, name and name ~= ARGV[1] and redis.call('HGET', KEYS[1], 'text') or nil }
