-- Ends expired leases and forgets dead members. Returns the fence's verdict, or else
-- {live workers, live leases, ended leases as {lease, attempts, cause}}.
-- Keys: leader, leases, holders, causes, job:ID:attempts, members, alive:ROLE, offers, claims.
-- `steady` is how long the leader has been in touch with Redis. Before that, perhaps no lease could
-- be renewed: so holders get a reprieve, and an expiry within one lifetime costs no attempt.
local epoch, step, steady, reprieve, lifetime = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5]

local verdict = fence_verdict(epoch, step)
if verdict and verdict ~= 'repeated' then return verdict end
if not verdict then redis.call('HSET', P .. 'leader', 'steps', step) end
local time = now()

local ended = {}
for _, lease in ipairs(redis.call('ZRANGEBYSCORE', P .. 'leases', '-inf', time)) do
  local job, task = string.match(lease, '(.*):(.*)')
  local cause = redis.call('HGET', P .. 'causes', lease)
  if cause or steady > tonumber(lifetime) then
    local attempts = redis.call('HINCRBY', job_key(job, 'attempts'), task, 1)
    table.insert(ended, { lease, attempts, cause or 'its worker stopped answering' })
    drop_lease(lease)
  elseif steady > tonumber(reprieve) then
    table.insert(ended, { lease, 0, '' })
    drop_lease(lease)
  end
end

for _, role in ipairs(ROLES) do
  local alive = P .. 'alive:' .. role
  for _, member in ipairs(redis.call('ZRANGEBYSCORE', alive, '-inf', time - HEARTBEAT_EXPIRY)) do
    redis.call('ZREM', alive, member)
    redis.call('HDEL', P .. 'members', member)
    redis.call('HDEL', P .. 'offers', member)
    redis.call('HDEL', P .. 'claims', member)
  end
end

return {
  redis.call('ZCARD', P .. 'alive:worker'),
  redis.call('ZRANGE', P .. 'leases', 0, -1),
  ended,
}
