-- Whether tensor operations keep the type of their operands.
local core = require "moondog.core"
local valid = require "moondog.args.validators"

local setting = valid.choice("return type", { "Tensor", "typed" })

local Guard = {
  __name = "moondog.ReturnTypeGuard",
  __close = function(guard) core.set_typed_results(guard.was_typed) end,
}

---@param return_type "Tensor"|"typed"
---@return table guard restores the earlier setting when it is closed
return function(return_type)
  local name, wanted = setting.check(return_type, "set_return_type")
  if not name then core.fail(("set_return_type: expected %s, got %s"):format(wanted, core.describe(return_type))) end
  return setmetatable({ was_typed = core.set_typed_results(name == "typed") }, Guard)
end
