-- Ends a lease without a result, and charges the job for the time that went into it.
-- Keys: active, job:ID, leases, holders, causes, events.
local job, task, holder, cause, cpu_microseconds = unpack(ARGV)
local lease = job .. ':' .. task

if redis.call('HEXISTS', P .. 'active', job) == 1 then add_to_totals(job, 0, cpu_microseconds) end
if redis.call('HGET', P .. 'holders', lease) == holder then give_up_lease(lease, cause) end
