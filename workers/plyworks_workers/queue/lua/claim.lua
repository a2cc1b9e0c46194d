-- Takes a task's lease, and returns {task, live leases, stall_seconds}, or nil if it is not to be had.
-- Keys: job:ID, job:ID:tasks, job:ID:results, leader, config, leases, holders, causes, claims.
local job, task, holder, lifetime, compatibility = unpack(ARGV)
local lease = job .. ':' .. task

if not is_wanted(job, task) or is_barred(lease, holder) then return nil end
if redis.call('HGET', P .. 'leader', 'compatibility') ~= compatibility then return nil end
-- A log that was torn inside a script can leave half a lease, which no sweep would end.
if not redis.call('ZSCORE', P .. 'leases', lease) then drop_lease(lease) end
-- Even an expired lease stays until the sweep has counted its attempt.
local current = redis.call('HGET', P .. 'holders', lease)
if current and current ~= holder then return nil end

redis.call('HSET', P .. 'holders', lease, holder)
redis.call('ZADD', P .. 'leases', now() + lifetime, lease)
-- What a guest says that it has spent is believed only as far as the time since then allows.
local guest = string.match(holder, '^(%S+) offer$')
if guest then redis.call('HSET', P .. 'claims', guest, now()) end
redis.call('HSETNX', job_key(job), 'started', now())
if redis.call('HGET', job_key(job), 'state') == 'queued' then
  redis.call('HSET', job_key(job), 'state', 'running')
end
return {
  redis.call('HGET', job_key(job, 'tasks'), task),
  redis.call('ZCARD', P .. 'leases'),
  redis.call('HGET', P .. 'config', 'stall_seconds'),
}
