-- Changes a standing book's bounds, or returns a limit, as control.lua does.
-- Keys: config, users, storage, job:ID and its parts, active, events.
local job, positions, bytes, default_limit = unpack(ARGV)

if redis.call('EXISTS', job_key(job)) == 0 then return end
local limit = revise_book(job, default_limit)
if limit then return limit end
redis.call('HSET', job_key(job), 'max_positions', positions, 'total', positions, 'max_bytes', bytes)
