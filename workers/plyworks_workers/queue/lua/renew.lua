-- Extends a lease. Returns the number of leases, or 0 if this one's holder should stop: it is
-- cancelled, or someone else's now.
-- Keys: leases, holders, causes.
local lease, holder, lifetime = unpack(ARGV)

if redis.call('HGET', P .. 'holders', lease) ~= holder or is_barred(lease, holder) then return 0 end
redis.call('ZADD', P .. 'leases', now() + lifetime, lease)
return redis.call('ZCARD', P .. 'leases')
