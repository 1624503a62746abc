-- The public Lua names in order, each with its entry in the catalogue.
local md = require "moondog"

local private = dofile "scripts/internal.lua"
local catalogue, names = private "moondog.catalogue", private "moondog.names"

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
  functional = list(md.functional, "F."),
  module = list(md, "md."),
  methods = list(private("moondog.core").tensor_methods, "t:"),
}

--- A value as Lua source.
---@param value any
---@return string
function surface.literal(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if math.type(value) == "float" then return ("%.6g"):format(value) end
  if type(value) ~= "table" then return type(value) == "function" and "function" or tostring(value) end
  local parts = {}
  for i, element in ipairs(value) do parts[i] = surface.literal(element) end
  for _, key in ipairs(names.sorted(value)) do parts[#parts + 1] = key .. " = " .. surface.literal(value[key]) end
  return #parts == 0 and "{}" or "{ " .. table.concat(parts, ", ") .. " }"
end

--- In LuaCATS.
---@param declaration moondog.Declaration
---@return string
function surface.type_of(declaration)
  local kind = declaration[2]
  return (type(kind) == "table" and kind.type or "any") .. (declaration.nullable and "|false" or "")
end

---@param declaration moondog.Declaration
---@return boolean
function surface.is_required(declaration) return declaration.default == nil and not declaration.optional end

return surface
