-- Changes settings, even in a full Redis, where a shorter retention may be the way out.
-- Keys: config. Arguments: names and values.
redis.call('HDEL', P .. 'config', ARGV[1])
redis.call('HSET', P .. 'config', unpack(ARGV))
