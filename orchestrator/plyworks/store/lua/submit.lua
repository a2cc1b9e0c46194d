-- Stores a whole job at once. Returns {"ok", ID}, or {"conflict", ID}, {"unverified", ID},
-- {"cluster", limit}, {"named", ID} if a standing book has its name, or {"partial", ID} if it lacks
-- some of the chunks that were uploaded ahead. Past a limit of its owner's, it returns
-- {"priority", limit}, {"open_jobs", limit} or {"storage", limit}.
-- Keys: users, storage, books, format, config, submissions, last, uploads, jobs, active, job:ID, job:ID:input, events.
-- Arguments: those below, the job's fields as one msgpack map, then names and chunks of input.
local job, format, key, digest, default_limit, uploaded, user = unpack(ARGV, 1, 7)
local fields = cmsgpack.unpack(ARGV[8])

-- The job notes the user too, so that deleting it leaves nothing behind.
local function accept(id)
  local previous = redis.call('HGET', P .. 'last', user)
  redis.call('HSET', P .. 'last', user, id)
  if previous then redis.call('HDEL', job_key(previous), 'last:' .. user) end
  redis.call('HSET', job_key(id), 'last:' .. user, 1)
  return { 'ok', id }
end

if redis.call('EXISTS', job_key(job)) == 1 then return { 'ok', job } end
local earlier = key ~= '' and redis.call('HGET', P .. 'submissions', key)
if earlier then
  local stored = redis.call('HMGET', job_key(earlier), 'digest', 'fingerprint')
  -- A migrated job has no fingerprint, so its digest alone decides.
  local has_same_fingerprint = not stored[2] or stored[2] == fields.fingerprint
  if stored[1] == digest and has_same_fingerprint then return accept(earlier) end
  return { stored[2] and 'conflict' or 'unverified', earlier }
end
local namesake = fields.name and redis.call('HGET', P .. 'books', fields.name)
if namesake then return { 'named', namesake } end
local full = limit_of_cluster(default_limit)
if full then return full end
if redis.call('HLEN', job_key(job, 'input')) ~= tonumber(uploaded) then return { 'partial', job } end
local owner, size = user_named(fields.owner), 0
if fields.owner then
  size = footprint_of(#ARGV[8]) + 1000 -- For the rest of its hash, and its place in the lists.
  for _, name in ipairs(redis.call('HKEYS', job_key(job, 'input'))) do
    size = size + footprint_of(redis.call('HSTRLEN', job_key(job, 'input'), name))
  end
  for i = 10, #ARGV, 2 do size = size + footprint_of(#ARGV[i]) end
end
if tonumber(fields.priority) > (owner.max_priority or math.huge) then return { 'priority', owner.max_priority } end
if has_most_open_jobs(owner) then return { 'open_jobs', owner.max_open_jobs } end
if lacks_storage(owner, size) then return { 'storage', owner.max_storage_mb } end

redis.call('HSET', job_key(job), 'state', 'queued', 'created', now(), 'key', key, 'digest', digest)
for name, value in pairs(fields) do
  redis.call('HSET', job_key(job), name, value)
end
for i = 9, #ARGV, 2 do
  redis.call('HSET', job_key(job, 'input'), ARGV[i], ARGV[i + 1])
end
if fields.owner then charge_storage(job, fields.owner, size) end
if key ~= '' then redis.call('HSET', P .. 'submissions', key, job) end
if fields.name then redis.call('HSET', P .. 'books', fields.name, job) end
redis.call('ZREM', P .. 'uploads', job)
local time = redis.call('TIME')
redis.call('ZADD', P .. 'jobs', time[1] * 1000 + time[2] / 1000, job)
redis.call('HSET', P .. 'active', job, 'runnable')
redis.call('SET', P .. 'format', format, 'NX')
wake(job)
return accept(job)
