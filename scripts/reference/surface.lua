-- The public Lua names in order, each with its entry in the catalogue.
local md = require "moondog"

local private = dofile "scripts/internal.lua"
local catalogue, names = private "moondog.args.catalogue", private "moondog.args.names"

---@class reference.Item
---@field key string its name within its table
---@field entry moondog.Entry

---@param namespace table
---@param prefix string
---@return reference.Item[]
local function list(namespace, prefix)
  local items = {}
  for _, key in ipairs(names.sorted(namespace)) do
    if type(namespace[key]) == "function" then
      local entry = catalogue.find(namespace[key])
      if not (entry and entry.summary) then error(("%s%s is not in the catalogue"):format(prefix, key), 0) end
      items[#items + 1] = { key = key, entry = entry }
    end
  end
  return items
end

local surface = {
  transforms = list(md.transforms, "T."),
  albumentations = list(require "moondog.albumentations", "A."),
  functional = list(md.functional, "F."),
  module = list(md, "md."),
  methods = list(private("moondog.core").tensor_methods, "t:"),
  constants = names.sorted(private("moondog.albumentations.parameters").CONSTANTS),
  literal = private("moondog.inspect").literal,
  type_of = catalogue.type_of,
  is_required = catalogue.is_required,
}

return surface
