-- The `fill` parameter of transforms: a bare one is for pictures only, since it would be a wrong class in a mask.
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"
local valid = require "moondog.args.validators"

local fill = {}

-- In levels of 255: Ultralytics' padding, and the mean of ImageNet, with which torchvision's recipes pad.
local COLOURS = { gray = { 114 }, imagenet = { 123, 117, 104 } }

local number = valid.number()
local numbers = valid.list(number)

fill.kind = valid.by_type {
  type = 'number|number[]|"gray"|"imagenet"',
  check = function(value, who)
    local name = type(value) == "string" and value:lower():gsub("^grey$", "gray")
    if COLOURS[name] then return name end
    local kept, complaint = (type(value) == "table" and numbers or number).check(value, who)
    -- Equal values are a gray, which suits any number of channels.
    if type(kept) == "table" and math.min(table.unpack(kept)) == math.max(table.unpack(kept)) then return kept[1] end
    return kept, complaint and 'a number, or a list with one for each channel, or "gray" or "imagenet"'
  end,
}

---@type moondog.Declaration
fill.declaration = {
  "fill", fill.kind, default = 0, nullable = true,
  doc = "the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`",
}

--- A named colour as values in a picture's own range. Labels have no colours.
---@param value any
---@param leaf moondog.Tensor
---@return any
local function in_range(value, leaf)
  local colour = COLOURS[value]
  if not colour then return value end
  if leaf.alpha == nil then return 0 end
  if levels.colour_count(leaf) ~= #colour then colour = COLOURS.gray end
  if leaf.dtype == "uint8" and not leaf.alpha then return colour[2] and colour or colour[1] end
  return levels.fill(('the fill "%s"'):format(value), leaf, colour)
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
