-- Takes or keeps the lead. The epoch is random for each session, and fences out earlier leaders.
-- Keys: leader.
local member, epoch, renewing, lifetime, compatibility, backend = unpack(ARGV)

local leader = redis.call('HMGET', P .. 'leader', 'member', 'expires', 'epoch')
if renewing == '1' and leader[3] ~= epoch then return 0 end
if leader[1] and leader[1] ~= member and tonumber(leader[2]) > now() then return 0 end
redis.call('HSET', P .. 'leader', 'member', member, 'epoch', epoch, 'expires', now() + lifetime,
  'compatibility', compatibility, 'backend', backend)
if renewing ~= '1' then redis.call('HSET', P .. 'leader', 'steps', 0) end
return 1
