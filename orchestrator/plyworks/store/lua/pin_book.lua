-- Has a book keep a version readable for a job that is being submitted: the given one, or else the
-- present one. Returns that version, or nil if it is no longer to be had.
-- Keys: uploads, ended, job:READER:books, job:BOOK, job:BOOK:readers.
local reader, book, wanted = unpack(ARGV)
local readers = job_key(book, 'readers')

if redis.call('EXISTS', job_key(book)) == 0 then return nil end
local present = redis.call('HGET', job_key(book), 'version') or '0'
local version = wanted or present
if version ~= present and redis.call('ZCOUNT', readers, version, version) == 0 then return nil end

redis.call('ZADD', P .. 'uploads', now(), reader)
redis.call('SADD', job_key(reader, 'books'), book)
redis.call('ZADD', readers, version, reader)
redis.call('ZREM', P .. 'ended', book)
return tonumber(version)
