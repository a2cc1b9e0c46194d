-- Ends a lease without a result, and charges the job for the work that went into it.
-- Keys: active, job:ID, leases, holders, causes, events.
local job, task, holder, cause, nodes, cpu_microseconds = unpack(ARGV)
local lease = job .. ':' .. task

if is_barred(lease, holder) then return end
-- A job that has ended keeps the totals that its owner has seen.
if redis.call('HEXISTS', P .. 'active', job) == 1 then
  add_to_totals(job, nodes, cpu_microseconds)
end
if redis.call('HGET', P .. 'holders', lease) == holder then give_up_lease(lease, cause) end
