-- Cancels, pauses or resumes a job that has not ended, or resumes one that has failed.
-- Keys: active, ended, job:ID and its parts, leases, holders, causes, events.
local job, action = unpack(ARGV)

if action == 'resume' and redis.call('HEXISTS', job_key(job), 'resumable') == 1 then
  redis.call('HSET', P .. 'active', job, 'runnable')
  redis.call('HDEL', job_key(job), 'resumable', 'ended', 'error', 'expected_end')
  redis.call('ZREM', P .. 'ended', job)
  if redis.call('EXISTS', job_key(job, 'halted')) == 1 then
    redis.call('RENAME', job_key(job, 'halted'), job_key(job, 'tasks'))
  end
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
