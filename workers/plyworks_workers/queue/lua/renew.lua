-- Extends a lease. Returns 0 if its holder should stop: it is cancelled, or someone else's now.
-- Keys: leases, holders.
local lease, holder, lifetime = unpack(ARGV)

if redis.call('HGET', P .. 'holders', lease) ~= holder then return 0 end
redis.call('ZADD', P .. 'leases', now() + lifetime, lease)
return 1
