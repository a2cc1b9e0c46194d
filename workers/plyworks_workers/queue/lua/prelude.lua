-- Goes before every script. All keys begin with "plyworks:". Times are Redis's own, in ms.
--
--   format             string  the version of this layout
--   migrating          string  there while the data is being converted to that version
--   config             hash    what `plyworks config` has set
--   settings           string  makes a submission of format 1 fail, which expects a hash here
--   jobs, ended        zset    job IDs, by the time of submission and of their end
--   active             hash    ID of each job that has not ended -> "runnable" or "paused"
--   submissions        hash    digest of an idempotency key -> job ID
--   last               hash    digest of a user's ID -> the job that this user last submitted
--   books              hash    a standing book's name -> its job's ID
--   users              hash    a user's name in lower case -> its role, limits and token's digest
--   storage            hash    a user's name -> the bytes that this user's jobs hold
--   disowned           hash    a guest's name -> how often its results have been replaced
--   leagues            hash    a league's name -> its entrants, and the jobs that hold its games
--   syncing            string  written and deleted at once, to wait for the disk
--   uploads            zset    IDs of jobs whose submission is under way, by its last step
--   job:ID             hash    state, specification, progress and totals
--   job:ID:input       hash    what was submitted, in chunks
--   job:ID:output      hash    what has been found
--   job:ID:plan        hash    the planner's state
--   job:ID:tasks       hash    task ID -> task, until the planner has closed it
--   job:ID:halted      hash    the same, while the job has failed and can be resumed
--   job:ID:results     hash    task ID -> its one committed result, until then too
--   job:ID:attempts    hash    task ID -> how often it has ended badly
--   job:ID:reports     hash    task ID -> how far that running task has got
--   job:ID:tables      hash    a search's number -> the best entries of its table
--   job:ID:queue       hash    a position's key -> that position, until a standing book has it
--   job:ID:readers     zset    the jobs that play from this book, by the version that they see
--   job:ID:history     hash    for those: an output's name -> its versions, "NAME@VERSION" -> its value
--   job:ID:books       set     the books that this job plays from
--   tables             zset    "JOB:NUMBER" of each of those, by when it was stored
--   team:JOB:NUMBER    channel what the hosts of one search tell each other
--   team:JOB:NUMBER:HOST  channel the planner's orders to one host of a proof
--   leases             zset    "JOB:TASK", by the time at which its lease expires
--   holders            hash    "JOB:TASK" -> "MEMBER TOKEN"
--   offers             hash    a guest's member ID -> the "JOB:TASK" last offered to it
--   offers             channel the ID of a guest's member, when it has been offered a task
--   causes             hash    "JOB:TASK" -> why its lease was broken
--   events             list    wakes the orchestrator: "JOB", "JOB:TASK" to send again, or "*"
--   leader             hash    the orchestrator in charge, and how many steps it has stored
--   members            hash    member ID -> its record
--   alive:ROLE         zset    member IDs, by their last heartbeat
--   guests:NAME        zset    the member IDs of one user's guests, by their last heartbeat
--   claims             hash    a guest's member ID -> when it last claimed a task
--   ray                hash    the address of Ray's head, and the token of one that is ours
--   celery:*                   Celery's queue
--   proofs, proofs:used        remembered results, and when each was last used
--
-- A full Redis refuses a script only at its first write, and only if that write can take memory.
-- So a script that adds data opens with such a write, and one that frees memory with a deletion.

local P = 'plyworks:'
local ROLES = { 'orchestrator', 'worker', 'waiting', 'guest' }
local HEARTBEAT_EXPIRY = 5000

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function job_key(job, part)
  return P .. 'job:' .. job .. (part and ':' .. part or '')
end

-- Events are only hints: the orchestrator's sweep finds whatever a lost one would have said.
local function wake(event)
  if redis.call('RPUSH', P .. 'events', event) > 10000 then
    redis.call('LPOP', P .. 'events')
  end
end

-- Why a leader may not take this step, or "repeated" if it has taken it and missed the reply.
-- A missing step means that Redis has gone back in time, by a power cut or a failover.
local function fence_verdict(epoch, step)
  local leader = redis.call('HMGET', P .. 'leader', 'epoch', 'steps')
  if leader[1] ~= epoch then return 'deposed' end
  local missing = tonumber(step) - 1 - tonumber(leader[2])
  if missing ~= 0 then return missing > 0 and 'rewound' or 'repeated' end
end

local function drop_lease(lease)
  redis.call('ZREM', P .. 'leases', lease)
  redis.call('HDEL', P .. 'holders', lease)
  redis.call('HDEL', P .. 'causes', lease)
end

-- With a cause, the task has ended badly and the sweep counts an attempt. Without, it is free.
-- The first cause stands: a worker that leaves says more than its supervisor can.
local function give_up_lease(lease, cause)
  if redis.call('HEXISTS', P .. 'causes', lease) == 1 then return end
  if cause == '' then
    drop_lease(lease)
    wake(lease)
  else
    redis.call('HSET', P .. 'causes', lease, cause)
    redis.call('ZADD', P .. 'leases', 0, lease)
    wake('*')
  end
end

-- A guest may act only on a lease that it has been offered, and only until that has ended.
local function is_barred(lease, holder)
  if string.sub(holder, -6) ~= ' offer' then return false end
  return redis.call('HGET', P .. 'holders', lease) ~= holder
    or redis.call('HEXISTS', P .. 'causes', lease) == 1
end

local function is_wanted(job, task)
  return redis.call('HEXISTS', job_key(job, 'tasks'), task) == 1
    and redis.call('HEXISTS', job_key(job, 'results'), task) == 0
end

local function add_to_totals(job, nodes, cpu_microseconds)
  redis.call('HINCRBY', job_key(job), 'nodes', nodes)
  redis.call('HINCRBY', job_key(job), 'cpu_microseconds', cpu_microseconds)
end

-- About what Redis needs for a field of a hash, as `footprint` in store/books.py.
local function footprint_of(length)
  return length > 0 and 96 + length + math.floor(length / 8) or 0
end

-- A user's record, as in store/users.py. The cluster's own jobs have no owner, and so no limits.
local function user_named(owner)
  local record = owner and redis.call('HGET', P .. 'users', owner:lower())
  return record and cmsgpack.unpack(record)[2] or {}
end

-- Whether this many more bytes would take the user's jobs past their limit.
local function lacks_storage(user, bytes)
  if not user.max_storage_mb then return false end
  return (redis.call('HGET', P .. 'storage', user.name) or 0) + bytes > user.max_storage_mb * 2 ^ 20
end

local function has_most_open_jobs(user)
  local room = user.max_open_jobs
  if not room or redis.call('HLEN', P .. 'active') < room then return false end
  for _, job in ipairs(redis.call('HKEYS', P .. 'active')) do
    if redis.call('HGET', job_key(job), 'owner') == user.name then room = room - 1 end
  end
  return room <= 0
end

-- {"cluster", limit} if the cluster has its most open jobs. `default` is that setting's default.
local function limit_of_cluster(default)
  local limit = tonumber(redis.call('HGET', P .. 'config', 'max_open_jobs') or default)
  if redis.call('HLEN', P .. 'active') >= limit then return { 'cluster', limit } end
end

-- The limit that keeps an ended job from opening again, as {name, limit}.
local function limit_on_reopening(job, default_limit)
  local owner, full = user_named(redis.call('HGET', job_key(job), 'owner')), limit_of_cluster(default_limit)
  if full then return full end
  if has_most_open_jobs(owner) then return { 'open_jobs', owner.max_open_jobs } end
  if lacks_storage(owner, 0) then return { 'storage', owner.max_storage_mb } end
end

local function charge_storage(job, owner, bytes)
  redis.call('HINCRBY', job_key(job), 'stored', bytes)
  redis.call('HINCRBY', P .. 'storage', owner, bytes)
end

-- Before a job's inputs or outputs are written: charges its owner for the change. If that takes the
-- owner past the limit, it returns why the job must stop.
local function charge_part(job, part, changes)
  local owner, grown = redis.call('HGET', job_key(job), 'owner'), 0
  if not owner then return end
  for name, value in pairs(changes) do
    local old = redis.call('HSTRLEN', job_key(job, part), name)
    grown = grown + footprint_of(value and #value or 0) - footprint_of(old)
  end
  charge_storage(job, owner, grown)
  local user = grown > 0 and user_named(owner)
  if not (user and lacks_storage(user, 0)) then return end
  return owner .. "'s jobs have reached their limit of " .. user.max_storage_mb .. ' MB of storage. '
    .. 'Delete some, or have an admin run `plyworks user change ' .. owner
    .. ' --max-storage-mb N`. Then `plyworks resume ' .. job .. '` goes on from here'
end

-- Retention looks only at `ended`, which leaves out a standing book, one that a job plays from, and
-- a league's jobs.
local function offer_to_retention(job)
  local ended, name, league = unpack(redis.call('HMGET', job_key(job), 'ended', 'name', 'league'))
  if ended and not (name or league) and redis.call('EXISTS', job_key(job, 'readers')) == 0 then
    redis.call('ZADD', P .. 'ended', ended, job)
  end
end

local function release_books(job)
  for _, book in ipairs(redis.call('SMEMBERS', job_key(job, 'books'))) do
    redis.call('ZREM', job_key(book, 'readers'), job)
    if redis.call('EXISTS', job_key(book, 'readers')) == 0 then
      redis.call('UNLINK', job_key(book, 'history'))
      redis.call('HDEL', job_key(book), 'history_bytes')
      offer_to_retention(book)
    end
  end
  redis.call('UNLINK', job_key(job, 'books'))
end

-- Lets a job that is `resumable` go on from where it ended.
local function reopen_job(job)
  redis.call('HSET', P .. 'active', job, 'runnable')
  redis.call('HSET', job_key(job), 'state', 'running')
  redis.call('HDEL', job_key(job), 'resumable', 'ended', 'error', 'expected_end')
  redis.call('ZREM', P .. 'ended', job)
  if redis.call('EXISTS', job_key(job, 'halted')) == 1 then
    redis.call('RENAME', job_key(job, 'halted'), job_key(job, 'tasks'))
  end
end

-- Tells a standing book's planner that its queue or its bounds are changing. If it has finished and
-- cannot open again, this changes nothing, and returns what `limit_on_reopening` does.
local function revise_book(job, default_limit)
  if redis.call('HGET', job_key(job), 'state') == 'done' then
    local limit = limit_on_reopening(job, default_limit)
    if limit then return limit end
    reopen_job(job)
  end
  redis.call('HINCRBY', job_key(job), 'revision', 1)
  wake(job)
end

-- Whether the job has results of a guest that has been disowned since.
local function holds_disowned_results(job)
  for guest, share in pairs(cjson.decode(redis.call('HGET', job_key(job), 'guest_work') or '{}')) do
    local times = tonumber(redis.call('HGET', P .. 'disowned', guest) or 0)
    if share.items > 0 and times > share.disowned then return true end
  end
  return false
end

-- Workers learn of this at their next renewal, and waiting clients through the channel.
local function end_job(job, state, error)
  redis.call('HDEL', P .. 'active', job)
  redis.call('HDEL', job_key(job), 'ends_as')
  if state == 'failed' and holds_disowned_results(job) then
    error = error .. ". It still has a revoked guest's results, which `plyworks resume` replaces"
  end
  for _, task in ipairs(redis.call('HKEYS', job_key(job, 'tasks'))) do
    drop_lease(job .. ':' .. task)
  end
  if state == 'failed' or redis.call('HEXISTS', job_key(job), 'name') == 1 then
    if redis.call('EXISTS', job_key(job, 'tasks')) == 1 then
      redis.call('RENAME', job_key(job, 'tasks'), job_key(job, 'halted'))
    end
    redis.call('HSET', job_key(job), 'resumable', 1)
  else
    redis.call('UNLINK', job_key(job, 'plan'))
  end
  for _, part in ipairs({ 'tasks', 'results', 'attempts', 'reports' }) do
    redis.call('UNLINK', job_key(job, part))
  end
  redis.call('HSET', job_key(job), 'state', state, 'ended', now(), 'error', error)
  offer_to_retention(job)
  redis.call('PUBLISH', job_key(job), state)
end

