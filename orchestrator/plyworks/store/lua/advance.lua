-- Stores one step of a job's planner, whole or not at all. Closing a task consumes its result, so
-- the results that are left are the planner's cursor. Returns "ok", "ended" or the fence's verdict.
-- Keys: leader, active, ended, job:ID and its parts, leases, holders, causes.
local epoch, number, job = unpack(ARGV)

local verdict = fence_verdict(epoch, number)
if verdict then return verdict end
local step = cmsgpack.unpack(ARGV[4])
local is_active = redis.call('HEXISTS', P .. 'active', job) == 1
-- A commit is no step of the leader's, so it can be lost by itself, and its totals with it.
for _, task in ipairs(is_active and step.consumed or {}) do
  if redis.call('HEXISTS', job_key(job, 'results'), task) == 0 then return 'rewound' end
end

redis.call('HSET', P .. 'leader', 'steps', number)
if not is_active then return 'ended' end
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
