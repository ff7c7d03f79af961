-- Applies one imported row to KEYS[1].
-- ARGV[1] is the action: r(eplace), m(erge), i(nsert) or d(elete). ARGV[2] is the index at which the
-- names and values that follow it end. After them come triples: (v, name, version) first, if there is
-- one, then (f, name, deadline) for fields and (k, nothing, deadline) for the key.
-- Returns 0 for applied, 1 for skipped, 2 for the wrong type, or 3 for a bad stored version.

---@type string, string, integer
local key, action, last = KEYS[1], ARGV[1], tonumber(ARGV[2])

local kind = redis.call('TYPE', key).ok
if kind ~= 'none' then
  if kind ~= 'hash' then
    return 2
  end
  if action == 'i' and has_live_field(key) then
    return 1
  end
  local stored = ARGV[last + 1] == 'v' and redis.call('HGET', key, ARGV[last + 2])
  if stored then
    -- Lua's numbers cannot hold 64 bits, so canonical integers are compared as text.
    ---@param a string
    ---@param b string
    ---@return boolean
    local function less(a, b)
      local a_negative, b_negative = a:sub(1, 1) == '-', b:sub(1, 1) == '-'
      if a_negative ~= b_negative then
        return a_negative
      end
      if a_negative then
        a, b = b:sub(2), a:sub(2)
      end
      return #a < #b or #a == #b and a < b
    end
    local canonical = stored == '0' or stored:find('^%-?[1-9]%d*$')
    if not canonical or less(stored, '-9223372036854775808') or less('9223372036854775807', stored) then
      return 3
    end
    if less(ARGV[last + 3], stored) then
      return 1
    end
  end
  if action ~= 'm' or not has_live_field(key) then
    redis.call('UNLINK', key)
  end
end

for from = 3, last, 4000 do -- unpack has a limit
  redis.call('HSET', key, unpack(ARGV, from, math.min(from + 3999, last)))
end
for at = last + 1, #ARGV, 3 do
  if ARGV[at] == 'f' then
    redis.call('HPEXPIREAT', key, ARGV[at + 2], 'FIELDS', 1, ARGV[at + 1])
  elseif ARGV[at] == 'k' then
    redis.call('PEXPIREAT', key, ARGV[at + 2])
  end
end
return 0
