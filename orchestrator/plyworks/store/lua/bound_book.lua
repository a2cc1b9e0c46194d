-- Changes a standing book's bounds, or returns its owner's limit, as control.lua does.
-- Keys: users, storage, job:ID and its parts, active, events.
local job, positions, bytes = unpack(ARGV)

if redis.call('EXISTS', job_key(job)) == 0 then return end
local limit = revise_book(job)
if limit then return limit end
redis.call('HSET', job_key(job), 'max_positions', positions, 'total', positions, 'max_bytes', bytes)
