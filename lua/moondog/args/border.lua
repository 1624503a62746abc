-- The parameters that say what lies outside a picture, under Albumentations' names.
local core = require "moondog.core"
local fill = require "moondog.args.fill"
local valid = require "moondog.args.validators"

local border = {}

-- OpenCV's "reflect" repeats the edge pixel, and torchvision's does not.
local PADDING_MODES = {
  constant = "constant", replicate = "edge", reflect = "symmetric", reflect_101 = "reflect", wrap = "wrap",
}

--- The modes that show the picture again, and its objects with it.
border.REPEATS = { reflect = true, reflect_101 = true, wrap = true }

---@type moondog.Declaration
border.MODE = {
  "border_mode", valid.choice("border_mode", { "constant", "replicate", "reflect", "reflect_101", "wrap" }),
  default = "constant", doc = "what lies outside the picture, by OpenCV's name; objects that it shows again get labels",
}

---@type moondog.Declaration
border.FILL_MASK = {
  "fill_mask", valid.number(), optional = true,
  doc = "the value of new pixels in semantic masks; in an object's mask it would add them to the object",
}

--- Whether a leaf holds the boxes, points, polygons or masks of objects.
---@param leaf moondog.Tensor
---@return boolean
function border.has_objects(leaf)
  local kind = core.type(leaf)
  return core.traits.coordinates[kind] or kind == "Mask" and not leaf.semantic
end

--- The `fill` and `padding_mode` arguments of `F` for one leaf. An object never grows into the border. Its copies
--- there are objects of their own, which a transform asks for with `move`: see sample/reflections.lua.
---@param transform { border_mode: string, fill: any, fill_mask: number? }
---@param leaf moondog.Tensor
---@return number|number[] fill, string padding_mode
function border.of(transform, leaf)
  local value = core.type(leaf) == "Mask" and leaf.semantic and transform.fill_mask or fill.of(transform.fill, leaf)
  return value, border.has_objects(leaf) and "constant" or PADDING_MODES[transform.border_mode]
end

return border
