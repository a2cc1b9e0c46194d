-- Applies one step of a job's conversion. Returns 0 if the job has been converted or deleted.
-- Keys: job:ID and its parts, active, ended, leases, holders, causes.
-- Arguments: the job, its settings in the older format, the step's commands as msgpack, and why the
-- job must fail, if it must.
local job, settings, step, failure = unpack(ARGV)

if redis.call('HGET', job_key(job), 'settings') ~= settings then return 0 end
redis.call('HDEL', job_key(job), '') -- After a deletion, a full Redis accepts the rest.
for _, command in ipairs(cmsgpack.unpack(step)) do
  redis.call(unpack(command))
end
if failure ~= '' and redis.call('HEXISTS', P .. 'active', job) == 1 then
  end_job(job, 'failed', failure)
end
return 1
