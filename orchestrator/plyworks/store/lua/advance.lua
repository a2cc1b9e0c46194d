-- Stores one step of a job's planner, whole or not at all. Closing a task consumes its result, so
-- the results that are left are the planner's cursor. Returns "ok", "ended" or the fence's verdict.
-- Keys: leader, active, ended, disowned, users, storage, job:ID and its parts, leases, holders, causes, events.
local epoch, number, job = unpack(ARGV)

local function footprint(value)
  return footprint_of(value and #value or 0)
end

-- Before a book's outputs are overwritten: counts their memory, and keeps what its readers see.
-- Returns true if it has found that none of them changes.
-- An old value is filed under the newest version that is being read, and serves the older ones too.
local function account_for(outputs)
  local newest = redis.call('ZREVRANGE', job_key(job, 'readers'), 0, 0, 'WITHSCORES')[2]
  if not newest and redis.call('HEXISTS', job_key(job), 'name') == 0 then return end
  local history, grown, kept, has_changed = job_key(job, 'history'), 0, 0, false
  for name, value in pairs(outputs) do
    local old = redis.call('HGET', job_key(job, 'output'), name)
    if old ~= value then
      has_changed, grown = true, grown + footprint(value) - footprint(old)
      local versions = newest and redis.call('HGET', history, name)
      if newest and (not versions or tonumber(versions:match('%d+$')) < tonumber(newest)) then
        redis.call('HSET', history, name, versions and versions .. ' ' .. newest or newest)
        if old then redis.call('HSET', history, name .. '@' .. newest, old) end
        kept = kept + footprint(old) + (versions and #newest + 1 or footprint(newest))
      end
    end
  end
  redis.call('HINCRBY', job_key(job), 'bytes', grown)
  redis.call('HINCRBY', job_key(job), 'history_bytes', kept)
  return not has_changed
end

local verdict = fence_verdict(epoch, number)
if verdict then return verdict end
local step = cmsgpack.unpack(ARGV[4])
local is_active = redis.call('HEXISTS', P .. 'active', job) == 1
-- A commit is no step of the leader's, so it can be lost by itself, and its totals with it.
for _, task in ipairs(is_active and step.consumed or {}) do
  if redis.call('HEXISTS', job_key(job, 'results'), task) == 0 then return 'rewound' end
end
-- The planner has not yet seen that a guest's results must be replaced.
for guest, times in pairs(is_active and step.relied_on or {}) do
  if tonumber(redis.call('HGET', P .. 'disowned', guest) or 0) > times then return 'rewound' end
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
if step.clears then
  redis.call('UNLINK', job_key(job, 'plan'))
  for _, name in ipairs(redis.call('HKEYS', job_key(job, 'output'))) do
    step.writes.output[name] = step.writes.output[name] or false
  end
end
-- An input never stops the job, since it may be on its way to replace a guest's results.
if next(step.writes.input or {}) then charge_part(job, 'input', step.writes.input) end
local lack_of_storage = next(step.writes.output or {}) and charge_part(job, 'output', step.writes.output)
if next(step.writes.output or {}) and not account_for(step.writes.output) then
  redis.call('HINCRBY', job_key(job), 'version', 1)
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
-- A standing book goes on if it was given more to do after its planner last looked.
local is_overtaken = step.revision and step.revision ~= redis.call('HGET', job_key(job), 'revision')
if step.ending and not is_overtaken then
  local state, error, is_final = unpack(step.ending)
  end_job(job, state, error)
  if is_final then redis.call('HDEL', job_key(job), 'resumable') end
elseif lack_of_storage then
  end_job(job, 'failed', lack_of_storage)
  return 'ended'
end
if step.wakes then wake(job) end
return 'ok'
