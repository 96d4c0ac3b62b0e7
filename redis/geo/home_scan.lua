#!lua flags=allow-oom
-- Measures this server's memory, and lists the next slice of its homes if the caller insists or memory is short.
-- KEYS: any key of this shard, by which a cluster routes the call.
-- ARGV: the pattern of homes' keys, the cursor, the slice's size, 1 to insist, and the percentage that counts as short.
-- Returns {the percentage of maxmemory in use, the next cursor, the homes' keys}.

local pattern, cursor, slice, insists, short_percent = unpack(ARGV)
local info = call('INFO', 'memory')
local function figure(name)
  return tonumber(info:match('\n' .. name .. ':(%d+)'))
end

local used, limit = figure('used_memory') - figure('mem_not_counted_for_evict'), figure('maxmemory')
local percent = limit > 0 and 100 * used / limit or 0
if insists ~= '1' and percent < tonumber(short_percent) then
  return { percent, cursor, {} }
end
return { percent, unpack(call('SCAN', cursor, 'MATCH', pattern, 'COUNT', slice)) }
