-- The parameters that say what lies outside a picture, under Albumentations' names.
local core = require "moondog.core"
local fill = require "moondog.args.fill"
local valid = require "moondog.args.validators"

local border = {}

-- OpenCV's "reflect" repeats the edge pixel, and torchvision's does not.
local PADDING_MODES = { constant = "constant", replicate = "edge", reflect = "symmetric", reflect_101 = "reflect" }

---@type moondog.Declaration
border.MODE = {
  "border_mode", valid.choice("border_mode", { "constant", "replicate", "reflect", "reflect_101" }),
  default = "constant", doc = "what lies outside the picture, by OpenCV's name; boxes and points need \"constant\"",
}

---@type moondog.Declaration
border.FILL_MASK = {
  "fill_mask", valid.number(), optional = true,
  doc = "the value of new pixels in semantic masks; in an object's mask it would add them to the object",
}

--- The `fill` and `padding_mode` arguments of `F` for one leaf.
---@param transform { border_mode: string, fill: any, fill_mask: number? }
---@param leaf moondog.Tensor
---@return number|number[] fill, string padding_mode
function border.of(transform, leaf)
  local value = core.type(leaf) == "Mask" and leaf.semantic and transform.fill_mask or fill.of(transform.fill, leaf)
  return value, PADDING_MODES[transform.border_mode]
end

return border
