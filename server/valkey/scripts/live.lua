-- Comes before the scripts that need it.

--- A server keeps a hash whose fields have all expired until its sweep finds them. HSCAN leaves them out.
---@param key string
---@return boolean
local function has_live_field(key)
  local cursor = '0'
  repeat
    local page = redis.call('HSCAN', key, cursor, 'COUNT', 1, 'NOVALUES')
    if #page[2] > 0 then
      return true
    end
    cursor = page[1]
  until cursor == '0'
  return false
end

