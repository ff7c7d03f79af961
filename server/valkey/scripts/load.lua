-- Reads KEYS as of one moment.
-- ARGV[1] is the most bytes of whole values to read. Then comes, for each key, -1 for its whole
-- value, or a number of field names and those names.
-- Returns nil if the values are too large. Otherwise it returns the time in milliseconds and, for
-- each key, {type, deadline, whether some was left unread, a string or {name, value, deadline...}}.

local MAX_DEADLINE = 2 ^ 46 - 1
local MAX_UNPACK = 4000

---@param deadline integer what PEXPIRETIME answered
---@return integer deadline 0 for none
local function bounded(deadline)
  return math.min(math.max(deadline, 0), MAX_DEADLINE)
end

---@param key string
---@param names string[]
---@param first integer
---@param last integer
---@return (string|integer)[]
local function read_fields(key, names, first, last)
  local fields = {}
  for from = first, last, MAX_UNPACK do
    local to = math.min(from + MAX_UNPACK - 1, last)
    local values = redis.call('HMGET', key, unpack(names, from, to))
    local deadlines = redis.call('HPEXPIRETIME', key, 'FIELDS', to - from + 1, unpack(names, from, to))
    for i, value in ipairs(values) do
      if value then
        local n = #fields
        fields[n + 1], fields[n + 2], fields[n + 3] = names[from + i - 1], value, bounded(deadlines[i])
      end
    end
  end
  return fields
end

local now = redis.call('TIME')
local replies = { now[1] * 1000 + math.floor(now[2] / 1000) }
local budget, at = tonumber(ARGV[1]), 2
for i, key in ipairs(KEYS) do
  local count = tonumber(ARGV[at])
  local whole = count < 0
  local kind = redis.call('TYPE', key).ok
  local partial, content = not whole, ''
  if whole and kind == 'string' then
    budget = budget - redis.call('STRLEN', key)
  elseif whole and kind == 'hash' then
    budget = budget - (redis.call('MEMORY', 'USAGE', key) or 0)
  end
  if budget < 0 then
    return nil
  end
  if kind == 'string' and whole then
    content = redis.call('GET', key)
  elseif kind == 'hash' and whole then
    local names = redis.call('HKEYS', key)
    content = read_fields(key, names, 1, #names)
  elseif kind == 'hash' then
    content = read_fields(key, ARGV, at + 1, at + count)
    partial = redis.call('HLEN', key) > #content / 3 and (#content > 0 or has_live_field(key))
  end
  replies[i + 1] = { kind, bounded(redis.call('PEXPIRETIME', key)), partial and 1 or 0, content }
  at = at + 1 + math.max(count, 0)
end
return replies
