#!lua flags=allow-oom
-- Notes when a driver's last trips ran. It is a script so that a full server takes it too.
-- KEYS: the note. ARGV: its text, and when it expires in Unix milliseconds.

call('SET', KEYS[1], ARGV[1], 'PXAT', ARGV[2])
