-- Says that a member is alive in a role. Returns what the leader needs of its workers.
-- Keys: members, alive:ROLE, events, leader.
local member, role, record = unpack(ARGV)

redis.call('HSET', P .. 'members', member, record)
for _, other in ipairs(ROLES) do
  if other ~= role then redis.call('ZREM', P .. 'alive:' .. other, member) end
end
if redis.call('ZADD', P .. 'alive:' .. role, now(), member) == 1 then wake('*') end
return redis.call('HMGET', P .. 'leader', 'compatibility', 'backend')
