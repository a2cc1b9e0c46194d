-- Lists the live members as {ID, role, record, the lease it holds or "", whether it leads}.
-- Keys, read only: members, alive:ROLE, leader, holders. Arguments: the roles to list.
local held = {}
local holders = redis.call('HGETALL', P .. 'holders')
for i = 1, #holders, 2 do
  held[string.match(holders[i + 1], '^%S+')] = holders[i]
end
local leader = redis.call('HMGET', P .. 'leader', 'member', 'expires')

local members = {}
for _, role in ipairs(ARGV) do
  local alive = redis.call('ZRANGEBYSCORE', P .. 'alive:' .. role, now() - HEARTBEAT_EXPIRY, '+inf')
  for _, member in ipairs(alive) do
    local leads = member == leader[1] and tonumber(leader[2]) > now()
    local record = redis.call('HGET', P .. 'members', member)
    table.insert(members, { member, role, record, held[member] or '', leads and 1 or 0 })
  end
end
return members
