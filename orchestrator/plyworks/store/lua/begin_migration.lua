-- Shuts earlier releases out, and marks the migration as unfinished.
-- Keys: format, migrating, settings, config, leader.
local format, compatibility = unpack(ARGV)

if tonumber(redis.call('GET', P .. 'format') or 1) >= tonumber(format) then return end
redis.call('DEL', P .. 'migrating') -- After a deletion, a full Redis accepts the rest.
redis.call('SET', P .. 'migrating', 1)
-- An earlier client may have checked the format a moment ago. Its submission reads `settings` as a
-- hash before it writes, so a string in that place makes it fail.
if redis.call('TYPE', P .. 'settings').ok == 'hash' then
  redis.call('RENAME', P .. 'settings', P .. 'config')
end
redis.call('SET', P .. 'settings', 'moved to ' .. P .. 'config')
if redis.call('HGET', P .. 'leader', 'compatibility') ~= compatibility then
  redis.call('DEL', P .. 'leader')
end
redis.call('SET', P .. 'format', format)
