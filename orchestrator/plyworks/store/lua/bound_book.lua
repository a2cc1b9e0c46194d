-- Changes a standing book's bounds.
-- Keys: job:ID and its parts, active, events.
local job, positions, bytes = unpack(ARGV)

if redis.call('EXISTS', job_key(job)) == 0 then return end
redis.call('HSET', job_key(job), 'max_positions', positions, 'total', positions, 'max_bytes', bytes)
revise_book(job)
