#!lua
-- Stores a city's outlook, which expires unless another follows it.
-- KEYS: outlook.
-- ARGV: a new name, the text, and its life in milliseconds.

redis.call('HSET', KEYS[1], 'name', ARGV[1], 'text', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
