-- The `fill` parameter of transforms: a bare one is for pictures only, since it would be a wrong class in a mask.
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"
local valid = require "moondog.args.validators"

local fill = {}

local GRAY = 114 / 255 -- of Ultralytics' padding

local number = valid.number()
local numbers = valid.list(number)

fill.kind = valid.by_type {
  type = 'number|number[]|"gray"',
  check = function(value, who)
    if type(value) == "string" and value:lower():find("^gr[ae]y$") then return "gray" end
    local kept, complaint = (type(value) == "table" and numbers or number).check(value, who)
    return kept, complaint and 'a number, or a list with one for each channel, or "gray"'
  end,
}

---@type moondog.Declaration
fill.declaration = {
  "fill", fill.kind, default = 0, nullable = true,
  doc = "the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`",
}

--- "gray" as a value in a picture's own range. Labels have no gray.
---@param value any
---@param leaf moondog.Tensor
---@return any
local function in_range(value, leaf)
  if value ~= "gray" then return value end
  if leaf.alpha == nil then return 0 end
  if leaf.dtype == "uint8" and not leaf.alpha then return 114 end
  return levels.grey('the fill "gray"', leaf, GRAY)
end

--- The value for one leaf. A plain tensor that is taken as an image gets the Image's, unless it has its own.
---@param given number|table|false|nil
---@param leaf moondog.Tensor
---@return number|number[]
function fill.of(given, leaf)
  local kind = core.type(leaf)
  if kind == "Mask" and not leaf.semantic then return 0 end -- any other value would add the border to each object
  if type(given) ~= "table" or given[1] then return not core.traits.map[kind] and in_range(given, leaf) or 0 end
  local own = given[kind]
  if own == nil and kind == "Tensor" then own = given.Image end
  if own == nil then own = given.others end
  return in_range(own, leaf) or 0
end

return fill
