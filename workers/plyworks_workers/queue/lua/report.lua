-- Stores how far a running task has got, and adds what it has spent since its last report.
-- Keys: job:ID, job:ID:reports, holders, events.
local job, task, holder, report, nodes, cpu_microseconds, is_urgent = unpack(ARGV)

if redis.call('HGET', P .. 'holders', job .. ':' .. task) ~= holder then return 0 end
redis.call('HSET', job_key(job, 'reports'), task, string.format('%d ', now()) .. report)
add_to_totals(job, nodes, cpu_microseconds)
if is_urgent == '1' then wake(job) end
return 1
