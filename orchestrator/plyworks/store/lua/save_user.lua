-- Stores a user's record, if the one before it is as expected: "" for a new user. Returns 1 if so.
-- Keys: users.
local name, expected, record = unpack(ARGV)

local stored = redis.call('HGET', P .. 'users', name) or ''
if stored ~= expected then return stored == record and 1 or 0 end
-- The deletion comes first, so that even a full Redis lets a token be revoked.
redis.call('HDEL', P .. 'users', name)
redis.call('HSET', P .. 'users', name, record)
return 1
