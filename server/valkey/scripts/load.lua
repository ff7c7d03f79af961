-- Reads KEYS as of one moment.
-- ARGV[1] is the most bytes of whole values to read. Then comes, for each key, -1 for its whole
-- value, or a number of field names and those names.
-- Returns nil if the values are too large. Otherwise it returns the time in milliseconds and, for
-- each key, {type, deadline, whether some was left unread, content}. A hash's content is
-- {name, value, deadline...}. A long string's is {length, offset, piece...}, without its runs of zeros.

local MAX_DEADLINE = 2 ^ 46 - 1
local MAX_UNPACK = 4000
local PIECE_BYTES = 16384

---@type integer
local budget = tonumber(ARGV[1])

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

---@param key string
---@return string|(string|integer)[]
local function read_string(key)
  local length = redis.call('STRLEN', key)
  if length <= PIECE_BYTES then
    budget = budget - length
    return redis.call('GET', key)
  end
  local pieces, from = { length }, 0
  while from < length and budget >= 0 do
    local bit = redis.call('BITPOS', key, 1, from)
    if bit < 0 then
      break
    end
    from = math.floor(bit / 8)
    local n = #pieces
    pieces[n + 1], pieces[n + 2] = from, redis.call('GETRANGE', key, from, from + PIECE_BYTES - 1)
    from, budget = from + PIECE_BYTES, budget - #pieces[n + 2]
  end
  return pieces
end

local now = redis.call('TIME')
local replies = { now[1] * 1000 + math.floor(now[2] / 1000) }
local at = 2
for i, key in ipairs(KEYS) do
  local count = tonumber(ARGV[at])
  local whole = count < 0
  local kind = redis.call('TYPE', key).ok
  local partial, content = not whole, ''
  if kind == 'string' and whole then
    content = read_string(key)
  elseif kind == 'hash' and whole then
    budget = budget - (redis.call('MEMORY', 'USAGE', key) or 0)
    local names = budget >= 0 and redis.call('HKEYS', key) or {}
    content = read_fields(key, names, 1, #names)
  elseif kind == 'hash' then
    content = read_fields(key, ARGV, at + 1, at + count)
    partial = redis.call('HLEN', key) > #content / 3 and (#content > 0 or has_live_field(key))
  end
  if budget < 0 then
    return nil
  end
  replies[i + 1] = { kind, bounded(redis.call('PEXPIRETIME', key)), partial and 1 or 0, content }
  at = at + 1 + math.max(count, 0)
end
return replies
