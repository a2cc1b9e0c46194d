-- Changes settings, even in a full Redis, where a shorter retention may be the way out.
-- Keys: settings. Arguments: names and values.
redis.call('HDEL', P .. 'settings', ARGV[1])
redis.call('HSET', P .. 'settings', unpack(ARGV))
