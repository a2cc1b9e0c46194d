-- Cancels, pauses or resumes a job that has not ended, or resumes one that can go on.
-- If there is no room for that, it returns {"cluster", limit}, {"open_jobs", limit} or {"storage", limit}.
-- Keys: config, disowned, users, storage, active, ended, job:ID and its parts, leases, holders, causes, events.
local job, action, default_limit = unpack(ARGV)

local state, name, resumable = unpack(redis.call('HMGET', job_key(job), 'state', 'name', 'resumable'))
-- A full standing book can be paused, so that it does not fill up again as its bound is raised.
if resumable and (action == 'resume' or (action == 'pause' and name and state == 'done')) then
  local limit = limit_on_reopening(job, default_limit)
  if limit then return limit end
  reopen_job(job)
end
if redis.call('HEXISTS', P .. 'active', job) == 0 then return end
if name then redis.call('HINCRBY', job_key(job), 'revision', 1) end
if action == 'cancel' and holds_disowned_results(job) then
  -- The same as if it had been cancelled before the guest was disowned.
  redis.call('HSET', job_key(job), 'state', 'running', 'ends_as', 'cancelled ')
  redis.call('HSET', P .. 'active', job, 'runnable')
elseif action == 'cancel' then
  end_job(job, 'cancelled', '')
elseif action == 'pause' then
  redis.call('HSET', job_key(job), 'state', 'paused')
  redis.call('HSET', P .. 'active', job, 'paused')
  redis.call('HDEL', job_key(job), 'expected_end')
else
  local started = redis.call('HEXISTS', job_key(job), 'started') == 1
  redis.call('HSET', job_key(job), 'state', started and 'running' or 'queued')
  redis.call('HSET', P .. 'active', job, 'runnable')
end
wake(job)
