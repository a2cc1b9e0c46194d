-- Replaces a league's record, if it is still the one that was read, and takes a job that joins it
-- out of retention's reach. Returns 1, or nil if the record has changed or that job is gone.
-- Keys: leagues, ended, job:ID.
local name, before, after, job = unpack(ARGV)

if (redis.call('HGET', P .. 'leagues', name) or '') ~= before then return nil end
if job and redis.call('EXISTS', job_key(job)) == 0 then return nil end
redis.call('HSET', P .. 'leagues', name, after)
if job then
  redis.call('HSET', job_key(job), 'league', name)
  redis.call('ZREM', P .. 'ended', job)
end
return 1
