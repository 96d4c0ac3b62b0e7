#!lua flags=allow-oom,allow-cross-slot-keys
-- Measures this server's memory, and goes through the next slice of its keys if memory is short or the caller is cleaning.
-- KEYS: epoch.
-- ARGV: the cursor, the slice's size, 1 to clean, and the percentage that counts as short.
-- Returns {the percentage of maxmemory in use, the next cursor, the homes' keys if memory is short}.

local cursor, slice, cleans, short_percent = unpack(ARGV)
local info = redis.call('INFO', 'memory')
local function figure(name)
  return tonumber(info:match('\n' .. name .. ':(%d+)'))
end

-- Earlier versions kept an area in several keys, and 0.2.0 gave homes no expiry. Nothing else would ever delete those.
-- A key whose slot is on the move may be refused, which is why the calls are protected ones.
local function is_left_over(key, is_home)
  if is_home then
    return redis.pcall('TTL', key) == -1
  end
  local part = key:match('^geo:{[^}]*}:(%w+)$') or ''
  local is_geohash = #part >= 4 and #part <= 7 and not part:find('[ailo]') and part ~= 'buckets'
  return is_geohash or part == 'drivers' or part == 'work' or part == 'cursor'
end

local used, limit = figure('used_memory') - figure('mem_not_counted_for_evict'), figure('maxmemory')
local percent = limit > 0 and 100 * used / limit or 0
local is_short = percent >= tonumber(short_percent)
local keys, homes, has_deleted = {}, {}, false
if is_short or cleans == '1' then
  cursor, keys = unpack(redis.call('SCAN', cursor, 'MATCH', 'geo:*', 'COUNT', slice))
end
for _, key in ipairs(keys) do
  local is_home = key:find('^geo:home:{')
  if cleans == '1' and is_left_over(key, is_home) then
    has_deleted = redis.pcall('UNLINK', key) == 1 or has_deleted
  elseif is_home and is_short then
    homes[#homes + 1] = key
  end
end

-- An old copy of geo-svc has been at work here, and may have taken states that the module never heard of. An epoch that
-- does not name this server's run makes epoch.lua doubt the stored states, and trip-svc then sends them all again.
if has_deleted then
  redis.call('SET', KEYS[1], 'upgraded')
end
return { percent, cursor, homes }
