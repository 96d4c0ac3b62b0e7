-- Reads some of an area's buckets.
-- KEYS: drivers, then buckets. ARGV: for each bucket, 1 if it is a finest one.
-- Returns for each {members}, which for a finest one is followed by their records, in parts.

local UNPACK_MAX = 4000
local answers = {}

for i = 2, #KEYS do
  local members = call('HKEYS', KEYS[i])
  local answer = { members }
  for first = 1, ARGV[i - 1] == '1' and #members or 0, UNPACK_MAX do
    local last = math.min(first + UNPACK_MAX - 1, #members)
    answer[#answer + 1] = call('HMGET', KEYS[1], unpack(members, first, last))
  end
  answers[i - 1] = answer
end
return answers
