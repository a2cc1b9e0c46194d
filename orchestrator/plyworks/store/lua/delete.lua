-- Removes a job and all that it stored, cancelling it first if need be. If it is a book that an open
-- job plays from, it stays, and that job's ID is returned.
-- Keys: storage, books, active, jobs, ended, submissions, last, tables, job:ID and its parts, leases, holders, causes, events.
-- Retention also gives the time of the end that it has seen, since the job may have been resumed.
local job, ended = unpack(ARGV)

-- A league keeps its jobs, also one that has joined it since the caller looked.
if redis.call('HEXISTS', job_key(job), 'league') == 1 then return end
if ended and tonumber(redis.call('ZSCORE', P .. 'ended', job)) ~= tonumber(ended) then return end
for _, reader in ipairs(redis.call('ZRANGE', job_key(job, 'readers'), 0, -1)) do
  if redis.call('HEXISTS', P .. 'active', reader) == 1 then return reader end
end
if redis.call('HEXISTS', P .. 'active', job) == 1 then end_job(job, 'cancelled', '') end
for _, field in ipairs(redis.call('HKEYS', job_key(job))) do
  local user = field:match('^last:(.*)')
  if user then redis.call('HDEL', P .. 'last', user) end
end
local key, name, owner, stored = unpack(redis.call('HMGET', job_key(job), 'key', 'name', 'owner', 'stored'))
if name then redis.call('HDEL', P .. 'books', name) end
release_books(job)
redis.call('UNLINK', job_key(job, 'queue'), job_key(job, 'readers'), job_key(job, 'history'))
redis.call('UNLINK', job_key(job), job_key(job, 'input'), job_key(job, 'output'))
for _, number in ipairs(redis.call('HKEYS', job_key(job, 'tables'))) do
  redis.call('ZREM', P .. 'tables', job .. ':' .. number)
end
redis.call('UNLINK', job_key(job, 'tables'))
redis.call('UNLINK', job_key(job, 'plan'), job_key(job, 'halted'))
redis.call('ZREM', P .. 'jobs', job)
redis.call('ZREM', P .. 'ended', job)
if key then redis.call('HDEL', P .. 'submissions', key) end
if stored then redis.call('HINCRBY', P .. 'storage', owner, 0 - stored) end
wake(job)
