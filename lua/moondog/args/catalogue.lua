-- What each public function is, for help(), the reference page and the editor annotations.
local core = require "moondog.core"

---@class moondog.Entry
---@field name string with its prefix: "T.Resize", "F.crop", "md.load"
---@field summary? string a sentence
---@field example? string a Lua expression over `image`, `mask`, `video`, `boxes`, `points` or `polygons`
---@field args moondog.Declaration[] those of `F` leave out the input
---@field takes? string[] the types of an `F` function's input
---@field returns? string LuaCATS types, if it is not one tensor or a transform
---@field constructor? boolean it makes transforms

local catalogue = {}

---@type table<function, moondog.Entry>
local entries = setmetatable({}, { __mode = "k" })

---@generic F: function
---@param fn F
---@param entry moondog.Entry
---@return F
function catalogue.add(fn, entry)
  entries[fn] = entry
  return fn
end

---@param value any
---@return moondog.Entry?
function catalogue.find(value)
  return entries[value] or core.declaration(value) or core.method_declaration(value)
end

--- In LuaCATS.
---@param declaration moondog.Declaration
---@return string
function catalogue.type_of(declaration)
  local kind = declaration[2]
  return (type(kind) == "table" and kind.type or "any") .. (declaration.nullable and "|false" or "")
end

---@param declaration moondog.Declaration
---@return boolean
function catalogue.is_required(declaration) return declaration.default == nil and not declaration.optional end

return catalogue
