-- Removes a league's record, if it is still the one that was read, and makes its jobs ordinary
-- ones, for the caller to delete. Returns 1, or nil if the record has changed.
-- Keys: leagues, ended, job:ID. Arguments: the league's name, its record, then its jobs' IDs.
local name, before = unpack(ARGV, 1, 2)

if redis.call('HGET', P .. 'leagues', name) ~= before then return nil end
redis.call('HDEL', P .. 'leagues', name)
for i = 3, #ARGV do
  redis.call('HDEL', job_key(ARGV[i]), 'league')
  offer_to_retention(ARGV[i])
end
return 1
