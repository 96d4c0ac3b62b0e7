-- Reads the drivers in some of an area's buckets.
-- KEYS: drivers, then buckets. ARGV: for each bucket, the most drivers worth reading, or 0 for all.
-- Returns for each bucket -1 if it holds more, or else {ids, records, records...}.

local UNPACK_MAX = 4000
local answers = {}

for i = 2, #KEYS do
  local most = tonumber(ARGV[i - 1])
  local count = most > 0 and call('SCARD', KEYS[i])
  local answer = {}
  if count and count > most then
    answer = -1
  elseif count ~= 0 then
    local ids = call('SMEMBERS', KEYS[i])
    answer[1] = ids
    for first = 1, #ids, UNPACK_MAX do
      local last = math.min(first + UNPACK_MAX - 1, #ids)
      answer[#answer + 1] = call('HMGET', KEYS[1], unpack(ids, first, last))
    end
  end
  answers[i - 1] = answer
end
return answers
