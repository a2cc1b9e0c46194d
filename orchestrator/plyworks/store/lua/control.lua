-- Cancels, pauses or resumes a job that has not ended, or resumes one that can go on.
-- Keys: active, ended, job:ID and its parts, leases, holders, causes, events.
local job, action = unpack(ARGV)

if action == 'resume' and redis.call('HEXISTS', job_key(job), 'resumable') == 1 then
  reopen_job(job)
end
if redis.call('HEXISTS', P .. 'active', job) == 0 then return end
if action == 'cancel' then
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
