#!lua
-- Stores a city's outlook for a while.
-- KEYS: outlook. ARGV: a new name, the text, its life in milliseconds.

call('HSET', KEYS[1], 'name', ARGV[1], 'text', ARGV[2])
call('PEXPIRE', KEYS[1], ARGV[3])
