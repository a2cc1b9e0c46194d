-- Grants guests' workers the leases of the tasks that were opened for them, and wakes their servers.
-- Keys: leader, job:ID:tasks, job:ID:results, leases, holders, offers.
-- Arguments: the fence, a lease's lifetime, and then a member, a job and a task for each offer.
local epoch, step, lifetime = unpack(ARGV, 1, 3)

local verdict = fence_verdict(epoch, step)
if verdict then return verdict end
redis.call('HSET', P .. 'leader', 'steps', step)

for i = 4, #ARGV, 3 do
  local member, job, task = unpack(ARGV, i, i + 2)
  if is_wanted(job, task) then
    local lease = job .. ':' .. task
    redis.call('HSET', P .. 'holders', lease, member .. ' offer')
    redis.call('ZADD', P .. 'leases', now() + lifetime, lease)
    redis.call('HSET', P .. 'offers', member, lease)
    redis.call('PUBLISH', P .. 'offers', member)
  end
end
return 'ok'
