-- Removes a member that has left (no cause) or died, and frees what it held.
-- Keys: members, alive:ROLE, offers, claims, leader, leases, holders, causes, events.
local member, cause = unpack(ARGV)

redis.call('HDEL', P .. 'members', member)
redis.call('HDEL', P .. 'offers', member)
redis.call('HDEL', P .. 'claims', member)
for _, role in ipairs(ROLES) do
  redis.call('ZREM', P .. 'alive:' .. role, member)
end
if redis.call('HGET', P .. 'leader', 'member') == member then
  redis.call('HSET', P .. 'leader', 'expires', 0)
end
wake('*')
local holders = redis.call('HGETALL', P .. 'holders')
for i = 1, #holders, 2 do
  if string.match(holders[i + 1], '^%S+') == member then give_up_lease(holders[i], cause) end
end
