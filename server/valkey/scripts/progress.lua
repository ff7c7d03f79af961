-- Saves an import's progress in the hash KEYS[1], behind the name of the stream that owns it.
-- Returns 0 if it did, 1 if the id is new and there is no room, or 2 if another stream owns it.

---@type string, string, string, string, string, string
local id, owner, state, claim, max_ids, lifetime_ms = unpack(ARGV)

local stored = redis.call('HGET', KEYS[1], id)
if not stored and redis.call('HLEN', KEYS[1]) >= tonumber(max_ids) then
  return 1
end
if stored and claim ~= 'true' and stored:sub(1, #owner) ~= owner then
  return 2
end
redis.call('HSET', KEYS[1], id, owner .. state)
redis.call('HPEXPIRE', KEYS[1], lifetime_ms, 'FIELDS', 1, id)
return 0
