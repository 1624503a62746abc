-- The LuaCATS annotations of the public names, for editors, as text by path.

local HEAD = [[
---@meta moondog
-- Written by scripts/reference.lua from the declarations in the source.

---@class moondog.transforms
local T = {}

---@class moondog.functional
local F = {}

---@class moondog.Tensor
local t = {}

---@class moondog
---@field version string
---@field records table<string, function> reads files for a data set that is written in Lua
---@field formats table<string, fun(path: string, options?: table): moondog.RecordSet>
---@field cuda { is_available: (fun(): boolean, string?), device_count: fun(): integer }
local md = { transforms = T, functional = F }
]]

local ALBUMENTATIONS_HEAD = [[
---@meta moondog.albumentations
-- Written by scripts/reference.lua from the declarations in the source.

---@class moondog.albumentations]]

local KEYWORDS = { ["end"] = true, ["function"] = true, ["repeat"] = true, ["until"] = true, ["in"] = true }

---@param name string
---@return string
local function parameter_name(name) return KEYWORDS[name] and name .. "_" or name end

--- A class of the named arguments. A constructor's also has a list part.
---@param surface table
---@param class string
---@param entry moondog.Entry
---@param lines string[]
local function add_options(surface, class, entry, lines)
  lines[#lines + 1] = "---@class " .. class
  if entry.constructor then lines[#lines + 1] = "---@field [integer] any" end
  for _, declaration in ipairs(entry.args) do
    if declaration[1] ~= "..." then
      lines[#lines + 1] = ("---@field %s? %s # %s"):format(declaration[1], surface.type_of(declaration),
        declaration.doc or "")
    end
  end
  lines[#lines + 1] = ""
end

---@param surface table
---@param prefix string
---@param item reference.Item
---@param lines string[]
local function add_function(surface, prefix, item, lines)
  local entry, parameters = item.entry, {}
  local options = ("moondog.options.%s%s"):format(prefix:gsub(":", "."), item.key)
  if #entry.args > 0 then add_options(surface, options, entry, lines) end
  lines[#lines + 1] = "--- " .. entry.summary
  if entry.example then lines[#lines + 1] = ("---\n--- `%s`"):format(entry.example) end
  if entry.takes then
    lines[#lines + 1] = "---@param input moondog.Tensor # " .. table.concat(entry.takes, ", ")
    parameters[1] = "input"
  end
  for _, declaration in ipairs(entry.args) do
    if declaration[1] == "..." then break end
    local name = parameter_name(declaration[1])
    local default = declaration.default ~= nil and (" (default %s)"):format(surface.literal(declaration.default)) or ""
    lines[#lines + 1] = ("---@param %s%s %s|%s # %s%s"):format(name,
      surface.is_required(declaration) and #parameters == 0 and "" or "?",
      options, surface.type_of(declaration), declaration.doc or "", default)
    parameters[#parameters + 1] = name
  end
  if #entry.args > 0 then
    lines[#lines + 1] = "---@param ... any"
    parameters[#parameters + 1] = "..."
  end
  local returns = entry.returns or entry.constructor and "moondog.Transform" or "moondog.Tensor"
  if returns ~= "nil" then lines[#lines + 1] = "---@return " .. returns end
  lines[#lines + 1] = ("function %s%s(%s) end\n"):format(prefix, item.key, table.concat(parameters, ", "))
end

---@param surface table
---@return string
local function albumentations(surface)
  local lines = { ALBUMENTATIONS_HEAD }
  for _, name in ipairs(surface.constants) do lines[#lines + 1] = ("---@field %s integer"):format(name) end
  lines[#lines + 1] = "local A = {}\n"
  for _, item in ipairs(surface.albumentations) do add_function(surface, "A.", item, lines) end
  return table.concat(lines, "\n") .. "\nreturn A\n"
end

---@param surface table
---@return string
local function module(surface)
  local lines = { HEAD }
  local groups = {
    { "T.", surface.transforms }, { "F.", surface.functional }, { "md.", surface.module }, { "t:", surface.methods },
  }
  for _, group in ipairs(groups) do
    for _, item in ipairs(group[2]) do add_function(surface, group[1], item, lines) end
  end
  return table.concat(lines, "\n") .. "\nreturn md\n"
end

return function(surface)
  return {
    ["lua/annotations/moondog.lua"] = module(surface), ["lua/annotations/albumentations.lua"] = albumentations(surface),
  }
end
