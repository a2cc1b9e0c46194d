-- Stores a whole job at once. Returns {"ok", ID}, or {"conflict", ID}, {"full", limit}, or
-- {"partial", ID} if it lacks some of the chunks that were uploaded ahead.
-- Keys: format, settings, submissions, uploads, jobs, active, job:ID, job:ID:input, events.
-- Arguments: those below, the job's fields as one msgpack map, then names and chunks of input.
local job, format, key, digest, default_limit, uploaded = unpack(ARGV, 1, 6)

if redis.call('EXISTS', job_key(job)) == 1 then return { 'ok', job } end
local earlier = key ~= '' and redis.call('HGET', P .. 'submissions', key)
if earlier then
  local stored = redis.call('HGET', job_key(earlier), 'digest')
  return { stored and digest:sub(1, #stored) == stored and 'ok' or 'conflict', earlier }
end
local limit = redis.call('HGET', P .. 'settings', 'max_open_jobs') or default_limit
if redis.call('HLEN', P .. 'active') >= tonumber(limit) then return { 'full', limit } end
if redis.call('HLEN', job_key(job, 'input')) ~= tonumber(uploaded) then return { 'partial', job } end

local fields = cmsgpack.unpack(ARGV[7])
redis.call('HSET', job_key(job), 'state', 'queued', 'created', now(), 'key', key, 'digest', digest)
for name, value in pairs(fields) do
  redis.call('HSET', job_key(job), name, value)
end
for i = 8, #ARGV, 2 do
  redis.call('HSET', job_key(job, 'input'), ARGV[i], ARGV[i + 1])
end
if key ~= '' then redis.call('HSET', P .. 'submissions', key, job) end
redis.call('ZREM', P .. 'uploads', job)
local time = redis.call('TIME')
redis.call('ZADD', P .. 'jobs', time[1] * 1000 + time[2] / 1000, job)
redis.call('HSET', P .. 'active', job, 'runnable')
redis.call('SET', P .. 'format', format, 'NX')
wake(job)
return { 'ok', job }
