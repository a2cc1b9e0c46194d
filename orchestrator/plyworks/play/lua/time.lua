-- play:time: hash of `played` and `real`, the two clocks' readings at one moment, in ms.
-- Gives the time that games are played in. It follows Redis's own, except that a long silence
-- counts as a short one: so clocks stand still while no server is there to take a move.
local LONGEST_SILENCE = 2000

local key, real = P .. 'play:time', now()
local stored = redis.call('HMGET', key, 'played', 'real')
local silence = real - tonumber(stored[2] or 0)
local played = tonumber(stored[1] or 0) + math.max(math.min(silence, LONGEST_SILENCE), 0)
if silence >= 500 or silence < 0 then
  redis.call('HSET', key, 'played', played, 'real', real)
end
return played
