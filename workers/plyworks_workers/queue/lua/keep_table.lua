-- Stores the best of a search's table, and drops the oldest tables past the bounds.
-- Keys: job:ID, job:ID:tables, tables.
local job, number, record = ARGV[1], ARGV[2], ARGV[3]
local bytes_left, tables_left = tonumber(ARGV[4]), tonumber(ARGV[5])
-- A minor table counts as older than any other.
local stored_at = ARGV[6] == '1' and now() / 2 or now()

if redis.call('EXISTS', job_key(job)) == 0 then return end
redis.call('HSET', job_key(job, 'tables'), number, record)
redis.call('ZADD', P .. 'tables', stored_at, job .. ':' .. number)
for _, team in ipairs(redis.call('ZREVRANGE', P .. 'tables', 0, -1)) do
  local owner, field = string.match(team, '(.*):(.*)')
  bytes_left = bytes_left - redis.call('HSTRLEN', job_key(owner, 'tables'), field)
  tables_left = tables_left - 1
  if bytes_left < 0 or tables_left < 0 then
    redis.call('HDEL', job_key(owner, 'tables'), field)
    redis.call('ZREM', P .. 'tables', team)
  end
end
