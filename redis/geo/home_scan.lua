#!lua flags=allow-oom
-- Lists the next slice of this server's homes, if the caller insists or memory is short.
-- KEYS: any on this shard. ARGV: the cursor, the slice, 1 to insist, the percentage that is short.
-- Returns {the percentage of maxmemory in use, the next cursor, the homes' keys}.

local cursor, slice, insists, short_percent = unpack(ARGV)
local info = call('INFO', 'memory')
local function figure(name)
  return tonumber(info:match('\n' .. name .. ':(%d+)'))
end

local used, limit = figure('used_memory') - figure('mem_not_counted_for_evict'), figure('maxmemory')
local percent = limit > 0 and 100 * used / limit or 0
if insists ~= '1' and percent < tonumber(short_percent) then
  return { percent, cursor, {} }
end
return { percent, unpack(call('SCAN', cursor, 'MATCH', 'geo:home:*', 'COUNT', slice)) }
