-- Turns pipelines of Albumentations, torchvision and timm into recipes, for `moondog convert` and moondog.convert.
--
-- walk.lua goes through a pipeline that is described as plain data. albumentations.lua, with legacy.lua for older
-- files, torchvision.lua and timm.lua say what each step becomes. calls.lua shortens and checks that, and printer.lua
-- writes it.
local core = require "moondog.core"
local new_walk = require "moondog.convert.walk"
local printer = require "moondog.convert.printer"

local convert = {}

---@param walk moondog.Walk
---@param what string
local function refuse_faults(walk, what)
  if walk.faults[1] then error(("%s cannot be converted:\n  %s"):format(what, table.concat(walk.faults, "\n  ")), 0) end
end

---@param described table what `A.to_dict` gives
---@param what? string what messages call it
---@return string source, string[] caveats, moondog.Convention
function convert.albumentations(described, what)
  local walk = new_walk()
  local call, convention = require "moondog.convert.albumentations"(walk, described)
  refuse_faults(walk, what or "the pipeline")
  return 'local A = require "moondog.albumentations"\n\n' .. printer.returning(call), walk.caveats, convention
end

--- Also takes timm's steps.
---@param described table
---@param is_pil boolean what the pipeline is given, unless its steps tell
---@return string source, string[] caveats
function convert.torchvision(described, is_pil)
  local walk = new_walk()
  local call = require "moondog.convert.torchvision"(walk, described, is_pil)
  refuse_faults(walk, "the pipeline")
  return 'local md = require "moondog"\nlocal T = md.transforms\n\n' .. printer.returning(call), walk.caveats
end

--- JSON is YAML, except that it escapes a character beyond 16 bits in two halves.
---@param text string
---@return string
local function as_yaml(text)
  return (text:gsub("(\\+)u([dD][89abAB]%x%x)\\u([dD][c-fC-F]%x%x)", function(slashes, high, low)
    local code = 0x10000 + (tonumber(high, 16) - 0xd800 << 10) + tonumber(low, 16) - 0xdc00
    return #slashes % 2 == 1 and ("%sU%08x"):format(slashes, code) or nil
  end))
end

--- Converts a file that `A.save` wrote, in JSON or YAML.
---@param path string
---@return string source, string[] caveats, moondog.Convention
function convert.saved(path)
  local saved = core.records.parse_yaml(as_yaml(core.records.read_text(path)), path)
  if type(saved) ~= "table" or type(saved.transform) ~= "table" then
    error(('%s is no pipeline that Albumentations saved: it has no "transform"'):format(path), 0)
  end
  return convert.albumentations(saved, path)
end

--- Whether a list under this key has an entry for each object, by its name.
---@param key string
---@return boolean
function convert.is_per_object(key)
  for _, field in ipairs(core.classify(table.pack { [key] = { 0 } }, "all", true)) do
    if field.key == key then return field.role == "per_object" end
  end
  return false
end

return convert
