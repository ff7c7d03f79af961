-- Runs commands on KEYS[1] until one fails, and returns that error or all their replies.
-- ARGV holds each command as: the number of its other arguments, its name, those arguments.

---@type any[]
local replies = {}
local at = 1
while at <= #ARGV do
  local last = at + 1 + tonumber(ARGV[at])
  local reply = redis.pcall(ARGV[at + 1], KEYS[1], unpack(ARGV, at + 2, last))
  if type(reply) == 'table' and reply.err then
    return reply
  end
  replies[#replies + 1] = reply
  at = last + 1
end
return replies
