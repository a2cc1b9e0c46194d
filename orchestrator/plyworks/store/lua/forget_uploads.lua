-- Removes the input that never became a job: this job's, and any that has lain for an hour.
-- Keys: uploads, job:ID:input, job:ID:books, and the parts of those books.
local stale = redis.call('ZRANGEBYSCORE', P .. 'uploads', '-inf', now() - 3600000)
stale[#stale + 1] = ARGV[1]

for _, job in ipairs(stale) do
  if redis.call('ZREM', P .. 'uploads', job) == 1 then
    redis.call('UNLINK', job_key(job, 'input'))
    release_books(job)
  end
end
