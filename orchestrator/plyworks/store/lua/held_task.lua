-- Returns {task, ms since its claim} if this guest's worker holds the task, and otherwise nil.
-- Keys, read only: job:ID:tasks, job:ID:results, holders, causes, claims.
local job, task, member = unpack(ARGV)

if is_barred(job .. ':' .. task, member .. ' offer') or not is_wanted(job, task) then return nil end
local claimed = redis.call('HGET', P .. 'claims', member)
return { redis.call('HGET', job_key(job, 'tasks'), task), claimed and now() - claimed or 0 }
