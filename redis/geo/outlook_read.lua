#!lua flags=allow-oom
-- Reads a city's outlook, unless the caller has that one already.
-- KEYS: outlook. ARGV: the name of the caller's. Returns {name, text}, {name}, or {} if there is none.

local name = call('HGET', KEYS[1], 'name')
return { name or nil, name and name ~= ARGV[1] and call('HGET', KEYS[1], 'text') or nil }
