-- Stores some of a large job's input ahead of the job, so that no script holds Redis up for long.
-- Keys: uploads, job:ID:input. Arguments: the job's ID, then names and chunks of input.
local job = ARGV[1]

redis.call('ZADD', P .. 'uploads', now(), job)
redis.call('HSET', job_key(job, 'input'), unpack(ARGV, 2))
