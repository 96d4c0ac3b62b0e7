#!lua flags=allow-oom
-- Notes when a driver's last trips ran. It is a script only so that a server which is out of memory takes it too.
-- KEYS: ended, or spare-ended.
-- ARGV: the text, and when it expires in Unix milliseconds.

redis.call('SET', KEYS[1], ARGV[1], 'PXAT', ARGV[2])
