-- Declares a function of `F` that is written in Lua, so that it checks its arguments as the others do.
local F = require "moondog.functional.namespace"
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local custom_types = require "moondog.tensor.custom_types"
local names = require "moondog.args.names"

---@class moondog.FunctionalSpec
---@field name string
---@field summary string
---@field example string
---@field takes string[] the types of its input
---@field args? moondog.Declaration[]
---@field returns? string LuaCATS types, if it is not one tensor
---@field apply fun(input: moondog.Tensor, given: table<string, any>): ...

---@param spec moondog.FunctionalSpec
return function(spec)
  local name, declarations, takes = spec.name, spec.args or {}, names.set(spec.takes)
  local function call(input, ...)
    local type_name = core.type(input)
    if custom_types.kernel(name, input) then return custom_types.dispatch(name, input, ...) end
    if not takes[type_name] and core.type_names[type_name] ~= "custom" then
      args.fail(name, "takes %s, got %s", table.concat(spec.takes, ", "), core.describe(input))
    end
    return spec.apply(input, args.bind(name, declarations, ...))
  end
  F[name] = catalogue.add(core.anchor(call), {
    name = "F." .. name,
    summary = spec.summary,
    example = spec.example,
    args = declarations,
    takes = spec.takes,
    returns = spec.returns,
  })
end
