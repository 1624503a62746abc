-- The `fill` parameter of transforms: a bare one is for pictures only, since it would be a wrong class in a mask.
local core = require "moondog.core"
local valid = require "moondog.args.validators"

local fill = {}

local number = valid.number()
local numbers = valid.list(number)

fill.kind = valid.by_type {
  type = "number|number[]",
  check = function(value, who)
    local kept, complaint = (type(value) == "table" and numbers or number).check(value, who)
    return kept, complaint and "a number, or a list with one for each channel"
  end,
}

---@type moondog.Declaration
fill.declaration = {
  "fill", fill.kind, default = 0, nullable = true,
  doc = "the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`",
}

--- The value for one leaf. A plain tensor that is taken as an image gets the Image's, unless it has its own.
---@param given number|table|false|nil
---@param leaf moondog.Tensor
---@return number|number[]
function fill.of(given, leaf)
  local kind = core.type(leaf)
  if type(given) ~= "table" or given[1] then return kind ~= "Mask" and given or 0 end
  local own = given[kind]
  if own == nil and kind == "Tensor" then own = given.Image end
  if own == nil then own = given.others end
  return own or 0
end

return fill
