-- md.cuda
local core = require "moondog.core"
local names = require "moondog.args.names"

local cuda = {}

---@return boolean available
---@return string? reason why it is not
function cuda.is_available()
  local count, reason = core.device_count()
  if count > 0 then return true end
  return false, reason
end

---@return integer
function cuda.device_count() return (core.device_count()) end

return names.guard(cuda, "md.cuda")
