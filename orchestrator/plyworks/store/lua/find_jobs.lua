-- Looks at some of the jobs from before a time, the newest first. Returns the time to go on from, or
-- "" at the end, and then the time, ID and searchable text of each job that matches.
-- Keys: jobs, job:ID. Arguments: those below. An empty one matches every job.
local before, count, owner, kind, states = unpack(ARGV)

local listed = redis.call('ZREVRANGEBYSCORE', P .. 'jobs', before, '-inf', 'WITHSCORES', 'LIMIT', 0, count)
local found = { #listed == 2 * count and listed[#listed] or '' }
for i = 1, #listed, 2 do
  local job = redis.call('HMGET', job_key(listed[i]), 'owner', 'kind', 'state', 'title')
  local its_owner = job[1] or ''
  if job[2] and (owner == '' or its_owner:lower() == owner) and (kind == '' or job[2] == kind)
    and (states == '' or states:find(job[3], 1, true)) then
    found[#found + 1] = table.concat({ listed[i + 1], listed[i], job[2], its_owner, job[4] }, ' ')
  end
end
-- One reply for all of them is read several times faster than one for each.
return cmsgpack.pack(found)
