-- play:KIND:ID: hash of a session's `record` and its `revision`.
-- play:KINDs: IDs, by the time from which each may be dropped to make room.
-- play:due: KIND:ID, by the time of play at which the supervisor must look at it.
-- Stores a session if it has not changed since it was read. Revision 1 is a new one.
-- Any further arguments are the IDs to drop first, if room is needed and they are still unprotected.
local kind, id, revision, record, due, protected_ms, kept_ms, most = unpack(ARGV)
local key, index, name = P .. 'play:' .. kind .. ':' .. id, P .. 'play:' .. kind .. 's', kind .. ':' .. id

local stored = redis.call('HMGET', key, 'revision', 'record')
if stored[2] == record then
  return 'saved'  -- By a call whose reply was lost.
elseif tonumber(stored[1] or 0) ~= revision - 1 then
  return 'changed'
end

local dropped
if not stored[1] and redis.call('ZCARD', index) >= tonumber(most) then
  for place = 9, #ARGV do
    local from = redis.call('ZSCORE', index, ARGV[place])
    if from and tonumber(from) <= now() then
      dropped = ARGV[place]
      break
    end
  end
  dropped = dropped or redis.call('ZRANGEBYSCORE', index, '-inf', now(), 'LIMIT', 0, 1)[1]
  if not dropped then
    return 'full'
  end
end

redis.call('HSET', key, 'revision', revision, 'record', record)
redis.call('ZADD', index, now() + protected_ms, id)
if due == '' then
  redis.call('ZREM', P .. 'play:due', name)
else
  redis.call('ZADD', P .. 'play:due', due, name)
end
local unwanted = redis.call('ZRANGEBYSCORE', index, '-inf', now() - kept_ms)
if dropped then
  table.insert(unwanted, dropped)
end
for _, old in ipairs(unwanted) do
  redis.call('DEL', P .. 'play:' .. kind .. ':' .. old)
  redis.call('ZREM', index, old)
  redis.call('ZREM', P .. 'play:due', kind .. ':' .. old)
end
return 'saved'
