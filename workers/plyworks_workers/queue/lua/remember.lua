-- Stores proved results, and forgets the least recently used beyond the bound.
-- Keys: proofs, proofs:used, config. Arguments: the default bound, then keys and records.
local bound = tonumber(redis.call('HGET', P .. 'config', 'remembered_results') or ARGV[1])
local time = now()

for i = 2, #ARGV, 2 do
  redis.call('HSET', P .. 'proofs', ARGV[i], ARGV[i + 1])
  redis.call('ZADD', P .. 'proofs:used', time, ARGV[i])
end
-- After the bound was lowered, the excess goes over several calls, so that none blocks Redis.
local excess = math.min(redis.call('ZCARD', P .. 'proofs:used') - bound, #ARGV + 5000)
if excess > 0 then
  local oldest = redis.call('ZPOPMIN', P .. 'proofs:used', excess)
  for i = 1, #oldest, 2 do
    redis.call('HDEL', P .. 'proofs', oldest[i])
  end
end
