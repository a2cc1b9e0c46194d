-- Adds entries to a job's input, unless the job has been deleted.
-- Keys: job:ID:input. Arguments: the job, then names and records.
local input = job_key(ARGV[1], 'input')

if redis.call('EXISTS', input) == 0 then return 0 end
for i = 2, #ARGV, 2 do
  redis.call('HSETNX', input, ARGV[i], ARGV[i + 1])
end
return 1
