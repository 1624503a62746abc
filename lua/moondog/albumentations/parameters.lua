-- The arguments that many transforms of `A` share. OpenCV's numbers are kept as moondog's names for them.
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local fill = require "moondog.args.fill"
local valid = require "moondog.args.validators"

local parameters = {}

parameters.CONSTANTS = {
  INTER_NEAREST = 0, INTER_LINEAR = 1, INTER_CUBIC = 2, INTER_AREA = 3, INTER_LANCZOS4 = 4, INTER_LINEAR_EXACT = 5,
  INTER_NEAREST_EXACT = 6,
  BORDER_CONSTANT = 0, BORDER_REPLICATE = 1, BORDER_REFLECT = 2, BORDER_WRAP = 3, BORDER_REFLECT_101 = 4,
  BORDER_REFLECT101 = 4, BORDER_DEFAULT = 4,
}

--- One of OpenCV's numbers from 0, or the name at that place in `choices`.
---@param what string
---@param example string
---@param choices string[]
---@return moondog.Validator
local function constant(what, example, choices)
  local by_name = valid.choice(what, choices)
  return {
    type = "integer|string",
    check = function(value, who)
      if type(value) == "string" then return by_name.check(value, who) end
      local name = type(value) == "number" and choices[value + 1]
      if name then return name end
      return nil, "one of OpenCV's constants, such as " .. example
    end,
  }
end

parameters.interpolation = constant("interpolation", "A.INTER_LINEAR",
  { "nearest", "bilinear", "bicubic", "area", "lanczos4", "bilinear", "nearest-exact" })

---@type moondog.Declaration
parameters.INTERPOLATION = {
  "interpolation", parameters.interpolation, default = "bilinear", doc = "the filter, such as `A.INTER_CUBIC`",
}

---@type moondog.Declaration
parameters.MASK_INTERPOLATION = {
  "mask_interpolation",
  {
    type = parameters.interpolation.type,
    check = function(value, who)
      local name, complaint = parameters.interpolation.check(value, who)
      if complaint or name:find "^nearest" then return name, complaint end
      args.fail(who, "mask_interpolation must be A.INTER_NEAREST, since a blend of two ids is a third class. Give "
        .. "soft values as md.DenseMap, which is interpolated as the picture is")
    end,
  },
  default = "nearest", doc = "masks always take the nearest pixel",
}

---@type moondog.Declaration
parameters.BORDER_MODE = {
  "border_mode",
  constant("border_mode", "A.BORDER_CONSTANT", { "constant", "replicate", "reflect", "wrap", "reflect_101" }),
  default = "constant", doc = "what lies outside the picture, such as `A.BORDER_REFLECT_101`",
}

---@type moondog.Declaration
parameters.FILL = { "fill", fill.kind, default = 0, doc = "the value of new pixels, or one for each channel" }

---@type moondog.Declaration
parameters.FILL_MASK = {
  "fill_mask",
  {
    type = "number|number[]",
    check = function(value, who)
      return (type(value) == "table" and valid.list(valid.number()) or valid.number()).check(value, who)
    end,
  },
  default = 0, doc = "the value of new pixels in class masks, or one for each of their planes",
}

---@type moondog.Declaration
parameters.KEYPOINT_REMAPPING_METHOD = {
  "keypoint_remapping_method", valid.choice("keypoint_remapping_method", { "mask", "direct" }), default = "mask",
  doc = "makes no difference: points go where their pixels went",
}

--- A parameter that a transform of `T` has with the same meaning and default.
---@param constructor function
---@param name string
---@return moondog.Declaration
function parameters.of(constructor, name)
  for _, declaration in ipairs(catalogue.find(constructor).args) do
    if declaration[1] == name then return declaration end
  end
  error("no parameter " .. name)
end

--- A range to draw from. One number x stands for the two that `widen` makes of it: by default x to x.
---@param name string
---@param element moondog.Validator
---@param default number|number[]
---@param doc string
---@param widen? fun(value: number): number, number
---@return moondog.Declaration
function parameters.range(name, element, default, doc, widen)
  return { name, valid.range(element, widen or valid.twice), default = default, doc = doc }
end

--- One of a few words, of which the first is the default.
---@param name string
---@param choices string[]
---@param doc string
---@return moondog.Declaration
function parameters.choice(name, choices, doc)
  return { name, valid.choice(name, choices), default = choices[1], doc = doc }
end

return parameters
