-- Fields that are an input of one step, such as its reference pictures. They lie on no picture, so the other steps
-- must not see them. A container may hold them back from all its steps, and the one that wants a field finds it here.
local core = require "moondog.core"

local inputs = {}

---@type table<string, any>
local held = {}

--- Takes a field out of the call's tables, which it copies for that.
---@param values table as from table.pack; it is edited
---@param key string
---@param stays? fun(value: any): boolean
---@return any
function inputs.take(values, key, stays)
  for position = 1, values.n do
    local original = values[position]
    local value = type(original) == "table" and rawget(original, key)
    if value and not (stays and stays(value)) then
      local copy = {}
      for name, field in next, original do copy[name] = field end
      core.copy_metatable(copy, original)
      values[position], copy[key] = copy, nil
      return value
    end
  end
  return held[key]
end

--- Until the result is closed, `inputs.take` also finds these.
---@param fields table<string, any>
---@return table
function inputs.hold(fields)
  local outer = held
  held = fields
  return setmetatable({}, { __close = function() held = outer end })
end

return inputs
