-- Names the present life of this server's data. The name changes when the data is emptied, and
-- when another process serves it, since a snapshot or a replica may lack the last writes.
-- KEYS: epoch. ARGV: a name never used before; 1 to begin a new epoch whatever the old.

local run = call('INFO', 'server'):match('run_id:(%x+)')
local epoch = call('GET', KEYS[1])
if not epoch or ARGV[2] == '1' or sub(epoch, 1, #run) ~= run then
  epoch = run .. '-' .. ARGV[1]
  call('SET', KEYS[1], epoch)
end
return epoch
