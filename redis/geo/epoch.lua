#!lua flags=allow-oom
-- Names the present life of this server's data, and follows trip-svc's resending of the states for it.
-- KEYS: epoch, refill, wanted, and on the one shard that has it, mentioned.
-- ARGV: a name never used before; 'keep', 'renew', or 'doubt' to renew and distrust what is stored;
-- now; 1 if a loss would have taken positions with it; how many wanted drivers to name; and from
-- trip-svc, the epochs that it knows, its first version since it learned of them, and 1 if it has
-- resent everything.
-- Returns {epoch, the least version to believe, when the last loss was made good, wanted drivers}.

local name, order, now, had_drivers, wanted_max, known_epochs, first_version, is_resent = unpack(ARGV)
local EPOCH, REFILL, WANTED, MENTIONED = unpack(KEYS)
local NEVER = '281474976710656' -- more than any version or time

-- A snapshot or a replica may lack the last writes. The history changes when a replica is promoted.
local info = call('INFO', 'server', 'replication')
local run, history = info:match('run_id:(%x+)'), info:match('master_replid:(%x+)')
local epoch = call('GET', EPOCH)
local stored_history = call('HGET', REFILL, 'history')
local believed_from, refilled_at = call('HGET', REFILL, 'believed_from'), call('HGET', REFILL, 'refilled_at')
local is_behind = epoch and (sub(epoch, 1, #run) ~= run or (stored_history or history) ~= history)
local is_doubted = is_behind or epoch and order == 'doubt'

local function mark_mentioned(is_complete)
  if MENTIONED then
    call('SETBIT', MENTIONED, 0, is_complete)
  end
end

-- `believed_from` is there for as long as the states are being resent.
if not epoch or not stored_history or is_behind or order ~= 'keep' then
  if had_drivers == '1' and (not epoch or is_behind) then
    refilled_at = NEVER
  end
  if not epoch or is_doubted then
    mark_mentioned(0)
  end
  epoch, believed_from = run .. '-' .. name, is_doubted and NEVER or believed_from or 0
  call('SET', EPOCH, epoch)
  call('HSET', REFILL, 'history', history, 'believed_from', believed_from, 'refilled_at', refilled_at or 0)
elseif believed_from and known_epochs:find(epoch, 1, true) then
  if is_resent == '1' then
    believed_from, refilled_at = 0, refilled_at == NEVER and now or refilled_at
    call('HDEL', REFILL, 'believed_from')
    call('HSET', REFILL, 'refilled_at', refilled_at)
    call('DEL', WANTED)
    mark_mentioned(1)
  elseif believed_from == NEVER then
    believed_from = first_version
    call('HSET', REFILL, 'believed_from', believed_from)
  end
end
return { epoch, tonumber(believed_from or 0), tonumber(refilled_at or 0), call('SRANDMEMBER', WANTED, wanted_max) }
