-- Says that a member is alive in a role. Returns what the leader needs of its workers.
-- Keys: members, alive:ROLE, events, leader, guests:NAME.
-- A guest's worker also gives its user, and is refused with nil if that has so many others.
local member, role, record, guest, most = unpack(ARGV)

if guest then
  local workers, since = P .. 'guests:' .. guest, now() - HEARTBEAT_EXPIRY
  local is_known = tonumber(redis.call('ZSCORE', workers, member) or 0) >= since
  if not is_known and redis.call('ZCOUNT', workers, since, '+inf') >= tonumber(most) then return nil end
  redis.call('ZADD', workers, now(), member)
  redis.call('ZREMRANGEBYSCORE', workers, '-inf', since)
end
redis.call('HSET', P .. 'members', member, record)
for _, other in ipairs(ROLES) do
  if other ~= role then redis.call('ZREM', P .. 'alive:' .. other, member) end
end
if redis.call('ZADD', P .. 'alive:' .. role, now(), member) == 1 then wake('*') end
return redis.call('HMGET', P .. 'leader', 'compatibility', 'backend')
