-- Says that a member is alive in a role.
-- Keys: members, alive:ROLE, events.
local member, role, record = unpack(ARGV)

redis.call('HSET', P .. 'members', member, record)
for _, other in ipairs(ROLES) do
  if other ~= role then redis.call('ZREM', P .. 'alive:' .. other, member) end
end
if redis.call('ZADD', P .. 'alive:' .. role, now(), member) == 1 then wake('*') end
