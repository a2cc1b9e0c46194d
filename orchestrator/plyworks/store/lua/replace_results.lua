-- Disowns all that a guest has sent so far. Returns the IDs of the jobs that hold some of it.
-- Each job notes how often that had happened when it took the guest on, so its planner can tell.
-- Keys: disowned, jobs, active, ended, job:ID, job:ID:tasks, job:ID:halted, events.
local guest = ARGV[1]

redis.call('HINCRBY', P .. 'disowned', guest, 1)
local found = {}
for _, job in ipairs(redis.call('ZRANGE', P .. 'jobs', 0, -1)) do
  local work, state, error = unpack(redis.call('HMGET', job_key(job), 'guest_work', 'state', 'error'))
  local own = work and cjson.decode(work)[guest]
  if own and own.items > 0 then
    table.insert(found, job)
    if redis.call('HEXISTS', P .. 'active', job) == 0 then
      -- One that was cut short only gets back to where it was, and then ends as it had.
      redis.call('HSET', job_key(job), 'ends_as', state == 'done' and '' or state .. ' ' .. (error or ''))
      reopen_job(job)
    end
    wake(job)
  end
end
return found
