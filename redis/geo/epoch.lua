#!lua flags=allow-oom
-- Reads this shard's epoch, which names one unbroken life of its data, and begins a new one if data may have been lost.
-- It also follows trip-svc's progress in sending every driver's state again for the new epoch.
-- KEYS: epoch, refill, wanted, and on the one shard that has it, mentioned.
-- ARGV: a name that has never been used;
--       'keep', or 'renew' to begin a new epoch, or 'doubt' to do that and also distrust the stored states;
--       the time now;
--       1 if a loss of data would have taken positions with it;
--       how many wanted drivers to return;
--       from trip-svc: the epochs that it knows, the first version that it sent after learning of them, and 1 if it
--       has resent everything;
--       a number that is greater than any version or time.
-- Returns {the epoch, the least version to believe, when the last loss was made good, wanted drivers}.

local name, order, now, had_drivers, wanted_max, known_epochs, first_version, is_resent, NEVER = unpack(ARGV)
local EPOCH, REFILL, WANTED, MENTIONED = unpack(KEYS)

-- Data that was loaded from disk, or taken over by a replica, may lack the last writes. A restart changes the run id,
-- and a promotion changes the replication id.
local info = redis.call('INFO', 'server', 'replication')
local run, history = info:match('run_id:(%x+)'), info:match('master_replid:(%x+)')
local epoch = redis.call('GET', EPOCH)
local stored_history = redis.call('HGET', REFILL, 'history')
local believed_from = redis.call('HGET', REFILL, 'believed_from')
local refilled_at = redis.call('HGET', REFILL, 'refilled_at')
local is_behind = epoch and (string.sub(epoch, 1, #run) ~= run or (stored_history or history) ~= history)
local is_doubted = is_behind or epoch and order == 'doubt'

local function mark_filter(is_complete)
  if MENTIONED then
    redis.call('SETBIT', MENTIONED, 0, is_complete)
  end
end

-- The field `believed_from` exists only while the states are being resent.
if not epoch or not stored_history or is_behind or order ~= 'keep' then
  if had_drivers == '1' and (not epoch or is_behind) then
    refilled_at = NEVER
  end
  if not epoch or is_doubted then
    mark_filter(0)
  end
  epoch, believed_from = run .. '-' .. name, is_doubted and NEVER or believed_from or 0
  redis.call('SET', EPOCH, epoch)
  redis.call('HSET', REFILL, 'history', history, 'believed_from', believed_from, 'refilled_at', refilled_at or 0)
elseif believed_from and known_epochs:find(epoch, 1, true) then
  if is_resent == '1' then
    believed_from, refilled_at = 0, refilled_at == NEVER and now or refilled_at
    redis.call('HDEL', REFILL, 'believed_from')
    redis.call('HSET', REFILL, 'refilled_at', refilled_at)
    redis.call('DEL', WANTED)
    mark_filter(1)
  elseif believed_from == NEVER then
    believed_from = first_version
    redis.call('HSET', REFILL, 'believed_from', believed_from)
  end
end
return { epoch, tonumber(believed_from or 0), tonumber(refilled_at or 0), redis.call('SRANDMEMBER', WANTED, wanted_max) }
