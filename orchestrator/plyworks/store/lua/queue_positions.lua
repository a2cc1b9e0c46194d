-- Adds positions to a standing book's queue, all or none. Returns {verdict, new, in the book,
-- waiting before}. The verdict is "ok", "gone", "full" or "long". Or returns a limit, as
-- control.lua does.
-- Keys: config, users, storage, job:ID and its parts, active, events.
-- Arguments: those below, then the name and the record of each position.
local job, capacity, longest, default_limit = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
local queue = job_key(job, 'queue')

if redis.call('EXISTS', job_key(job)) == 0 then return { 'gone', 0, 0, 0 } end
local new, present = {}, 0
for i = 5, #ARGV, 2 do
  if redis.call('HEXISTS', job_key(job, 'output'), ARGV[i]) == 1
    or redis.call('HEXISTS', job_key(job, 'input'), ARGV[i]) == 1 then
    present = present + 1
  elseif redis.call('HEXISTS', queue, ARGV[i]) == 0 then
    new[#new + 1] = i
  end
end
local waiting, size = redis.call('HLEN', queue), tonumber(redis.call('HGET', job_key(job), 'done'))
if #new == 0 then return { 'ok', 0, present, waiting } end
if size + waiting + #new > capacity then return { 'full', #new, present, waiting } end
if waiting + #new > longest then return { 'long', #new, present, waiting } end
local limit = revise_book(job, default_limit)
if limit then return limit end

for _, i in ipairs(new) do
  redis.call('HSET', queue, ARGV[i], ARGV[i + 1])
end
return { 'ok', #new, present, waiting }
