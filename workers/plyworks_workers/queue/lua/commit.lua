-- Stores a task's result. The first write wins, whoever holds the lease; later ones do nothing.
-- Only a guest must still hold it.
-- Keys: job:ID, job:ID:tasks, job:ID:results, leases, holders, causes, events.
local job, task, result, nodes, cpu_microseconds, holder = unpack(ARGV)

if not is_wanted(job, task) or is_barred(job .. ':' .. task, holder or '') then return 0 end
-- The time goes first, so that the planner can take results in the order of their commits.
redis.call('HSET', job_key(job, 'results'), task, string.format('%d ', now()) .. result)
add_to_totals(job, nodes, cpu_microseconds)
drop_lease(job .. ':' .. task)
wake(job)
return 1
