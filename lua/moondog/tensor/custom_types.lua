-- Types that users define, and the kernels that teach operations those types.
local args = require "moondog.args"
local core = require "moondog.core"
local names = require "moondog.args.names"

local custom_types = {}

---@type table<string, function>
local constructors = {}
---@type table<string, table<string, function>> by type, then by operation
local kernels = {}
--- Which operations give a tensor back if its type has no kernel for them.
---@type "none"|"all"|"those that move nothing"
local passing_through = "none"

---@param name string
---@return fun(data: moondog.Tensor|table, options?: { dtype: string }): moondog.Tensor
function custom_types.define(name)
  if type(name) ~= "string" or not name:find("^%u[%w_]*$") or #name > 64 then
    args.fail("define_type", 'expected a name that starts with a capital, such as "Depth", got %s', core.describe(name))
  end
  if core.type_names[name] == "built-in" then args.fail("define_type", "%s is a built-in type", name) end
  if not constructors[name] then -- a recipe that is loaded again defines its types again
    core.type_names[name], kernels[name], constructors[name] = "custom", {}, core.custom_constructor(name)
  end
  return constructors[name]
end

---@param functional table<string, function>
---@param operation string|function
---@param type_name string
---@param kernel function
function custom_types.register(functional, operation, type_name, kernel)
  local who = "register_kernel"
  for name, fn in next, functional do
    if fn == operation then operation = name end
  end
  if not rawget(functional, operation) then
    args.fail(who, "unknown operation %s. Did you mean \"%s\"?", core.describe(operation),
      names.nearest(names.sorted(functional), tostring(operation)))
  end
  if core.type_names[type_name] == "built-in" then
    args.fail(who, "%s is a built-in type. Make one of your own with md.define_type", type_name)
  end
  if not kernels[type_name] then args.fail(who, "%s", names.unknown("type", type_name, names.sorted(kernels))) end
  if not core.is_callable(kernel) then
    args.fail(who, "the kernel must be a function, got %s", core.describe(kernel))
  end
  kernels[type_name][operation] = kernel
end

---@param operation string
---@param input any
---@return function?
function custom_types.kernel(operation, input)
  local known = kernels[core.type(input)]
  return known and known[operation]
end

---@param operation string
---@return boolean
local function is_geometric(operation)
  local declaration = core.declaration(core.operations[operation] or core.internal[operation])
  return declaration and declaration.geometric or operation == "resized_crop"
end

--- Whether the type says that this tensor lies on the picture: it has rows, and a kernel that moves them.
---@param input moondog.Tensor
---@return boolean
function custom_types.is_movable(input)
  for operation in next, input.ndim >= 2 and kernels[core.type(input)] or {} do
    if is_geometric(operation) then return true end
  end
  return false
end

--- Whether the operation would give the tensor back as it is.
---@param operation string
---@param input moondog.Tensor
---@return boolean
function custom_types.passes(operation, input)
  if passing_through == "none" or custom_types.kernel(operation, input) then return false end
  return passing_through == "all" or not is_geometric(operation)
end

--- Sets `passing_through` until the result is closed.
---@param value string
---@return table
local function pass_through(value)
  local earlier = passing_through
  passing_through = value
  return setmetatable({}, { __close = function() passing_through = earlier end })
end

---@param operation string
---@param input moondog.Tensor
---@return function
function custom_types.need_kernel(operation, input)
  local kernel = custom_types.kernel(operation, input) or args.fail(operation,
    'has no kernel for %s. Add one: F.register_kernel("%s", "%s", fn)', core.describe(input), operation,
    core.type(input))
  return kernel --[[@as function]]
end

--- What an operation does with a tensor of a custom type.
---@param operation string
---@param input moondog.Tensor
---@param ... any
---@return any ...
function custom_types.dispatch(operation, input, ...)
  if custom_types.passes(operation, input) then return input end
  local kernel = custom_types.need_kernel(operation, input)
  local _ <close> = pass_through("none")
  local results = table.pack(kernel(input, ...))
  if core.type(results[1]) == "Tensor" and results.n == 1 then return core.wrap(results[1], input) end
  return table.unpack(results, 1, results.n)
end

--- Calls `fn`. Within it, an operation that has no kernel for a custom type gives its input back.
---@param must_move boolean but for geometric operations, which fail
---@param fn function
---@param ... any
---@return any
function custom_types.leniently(must_move, fn, ...)
  local _ <close> = pass_through(must_move and "those that move nothing" or "all")
  return (fn(...))
end

return custom_types
