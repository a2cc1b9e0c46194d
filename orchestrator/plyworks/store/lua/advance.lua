-- Stores one step of a job's planner, whole or not at all. Closing a task consumes its result, so
-- the results that are left are the planner's cursor. Returns "ok", "deposed" or "ended".
-- Keys: leader, active, ended, job:ID and its parts, leases, holders, causes.
local epoch, job = unpack(ARGV)

if redis.call('HGET', P .. 'leader', 'epoch') ~= epoch then return 'deposed' end
if redis.call('HEXISTS', P .. 'active', job) == 0 then return 'ended' end
local step = cmsgpack.unpack(ARGV[3])

redis.call('HSET', job_key(job), 'updated', now())
for name, value in pairs(step.fields) do
  redis.call('HSET', job_key(job), name, value)
end
if step.milliseconds_left then
  redis.call('HSET', job_key(job), 'expected_end', now() + step.milliseconds_left)
end
for part, changes in pairs(step.writes) do
  for name, value in pairs(changes) do
    if value then
      redis.call('HSET', job_key(job, part), name, value)
    else
      redis.call('HDEL', job_key(job, part), name)
    end
  end
end
for _, task in ipairs(step.closed) do
  for _, part in ipairs({ 'tasks', 'results', 'attempts', 'reports' }) do
    redis.call('HDEL', job_key(job, part), task)
  end
  drop_lease(job .. ':' .. task)
end
if step.ending then end_job(job, step.ending[1], step.ending[2]) end
return 'ok'
