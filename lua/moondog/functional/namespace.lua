-- The table `F`, for the modules that fill or use it. It starts with the operations of the C runtime.
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local custom_types = require "moondog.tensor.custom_types"
local valid = require "moondog.args.validators"

---@type table<string, function>
local F = {}

for name, operation in pairs(core.operations) do F[name] = operation end

F.register_kernel = catalogue.add(core.anchor(function(operation, type_name, kernel)
  custom_types.register(F, operation, type_name, kernel)
end), {
  name = "F.register_kernel",
  summary = "Teaches an operation a type from `md.define_type`. Transforms that use the operation then apply it too.",
  example = 'md.define_type("Flow") and F.register_kernel("vertical_flip", "Flow", function(flow) return flow end)',
  args = {
    { "operation", valid.string, doc = "the name of a function of `F`" },
    { "type", valid.string, doc = "the name of the type" },
    { "kernel", valid.callable, doc = "takes the operation's own arguments; a plain result gets the type back" },
  },
  returns = "nil",
})

return F
