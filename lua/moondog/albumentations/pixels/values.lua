-- Changes of how values are held: their dtype and their scale.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local parameters = require "moondog.albumentations.parameters"
local recipe = require "moondog.recipe"
local valid = require "moondog.args.validators"

local WHITES = { uint8 = 255, uint16 = 65535 }

--- Gives `values` the type and alpha of `picture`, and a range from 0 to `white`.
---@param values moondog.Tensor
---@param picture moondog.Tensor
---@param white number
---@return moondog.Tensor
local function with_white(values, picture, white)
  return core.wrap(core.Image(values:as_tensor(), { range = { 0, white }, alpha = picture.alpha }), picture)
end

--- The values over `white`, as float32. Where that is the picture's own white, this is the step of T.ToDtype.
---@param picture moondog.Tensor
---@param white number
---@return moondog.Tensor
local function divided(picture, white)
  local range = picture.range
  if range and range[1] == 0 and range[2] == white and (white == 1 or not picture:is_floating_point()) then
    return F.to_dtype(picture, "float32", true)
  end
  return F.normalize(F.to_dtype(picture, "float32"), 0, white)
end

define.pixels {
  name = "ToFloat",
  summary = "Scales integer pictures to float32 from 0 to 1. Floats keep their values.",
  example = "A.ToFloat()",
  args = { { "max_value", valid.positive, optional = true, doc = "the value that becomes 1; by default white" } },
  p = 1,
  transform = function(self, picture)
    if picture:is_floating_point() then return F.to_dtype(picture, "float32") end
    if not self.max_value then return F.to_dtype(picture, "float32", true) end
    return with_white(divided(picture, self.max_value), picture, 1)
  end,
}

define.pixels {
  name = "FromFloat",
  summary = "Scales floats from 0 to 1 to integers, which are rounded, and saturate.",
  example = "A.Compose { A.ToFloat(), A.FromFloat { max_value = 160 } }",
  args = {
    parameters.choice("dtype", { "uint8", "uint16", "uint32" }, 'of the result; "uint32" is refused'),
    { "max_value", valid.positive, optional = true, doc = "the value that 1 becomes; by default the dtype's greatest" },
  },
  p = 1,
  init = function(self)
    if not WHITES[self.dtype] then args.fail("A.FromFloat", 'tensors have no uint32. Use "uint16", or keep floats') end
  end,
  transform = function(self, picture)
    if not picture:is_floating_point() then
      args.fail("A.FromFloat", "needs a float picture, got %s", core.describe(picture))
    end
    local greatest = WHITES[self.dtype]
    local white = self.max_value or greatest
    local values = (picture:as_tensor():float() * white):clamp(0, greatest):round():to(self.dtype)
    return with_white(values, picture, self.dtype == "uint8" and greatest or math.min(white, greatest))
  end,
}

-- ---- Normalize

-- In the picture's own values. It keeps a flat picture from being divided by 0.
local LEAST_SPREAD = 1e-4
local MOST_DEVIATIONS = 20

--- Normalizes a picture by its own statistics. The frames of a clip share theirs.
---@param picture moondog.Tensor
---@param mode string
---@return moondog.Tensor
local function by_own_statistics(picture, mode)
  local values, dims = picture:as_tensor():float(), mode:find "per_channel" and { -2, -1 } or { -3, -2, -1 }
  if core.type(picture) == "Video" then table.insert(dims, 1, -4) end
  if mode:find "^min_max" then
    local least, greatest = values:amin(dims, true), values:amax(dims, true)
    return with_white((values - least) / (greatest - least + LEAST_SPREAD), picture, 1):as_tensor()
  end
  local mean = values:mean(dims, true) --[[@as moondog.Tensor]]
  local deviation = values:std(dims, false, true) --[[@as moondog.Tensor]]
  return ((values - mean) / (deviation + LEAST_SPREAD)):clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)
end

--- A gray picture takes the first of several values.
---@param name string
---@param values number[]
---@param picture moondog.Tensor
---@return number|number[]
local function for_channels(name, values, picture)
  local channels = picture:size(-3)
  if #values == 1 or channels == 1 then return values[1] end
  if #values ~= channels then
    args.fail("A.Normalize", "%s has %d values, which is not one for each channel of %s", name, #values,
      core.describe(picture))
  end
  return values
end

local statistics = valid.one_or_more(valid.number())

define.pixels {
  name = "Normalize",
  summary = "Subtracts a mean and divides by a deviation: given ones, or the picture's own. Gives plain tensors. "
    .. "Like `T.ToModelInput`, it is left out where the output is pictures, as under `moondog run` and `preview`.",
  example = "A.Normalize()",
  args = {
    { "mean", statistics, default = { 0.485, 0.456, 0.406 }, doc = "one, or one for each channel" },
    { "std", statistics, default = { 0.229, 0.224, 0.225 }, doc = "the deviation, in the same way" },
    { "max_pixel_value", valid.positive, default = 255, doc = "divides the values first; 1 suits floats from 0 to 1" },
    parameters.choice("normalization", { "standard", "image", "image_per_channel", "min_max", "min_max_per_channel" },
      '"standard" uses the three above, "image" the mean and deviation of the picture, and "min_max" its extremes'),
  },
  p = 1,
  init = function(self)
    for _, deviation in ipairs(self.normalization == "standard" and self.std or {}) do
      if deviation == 0 then args.fail("A.Normalize", "std must not have a 0 in it") end
    end
  end,
  make_params = function() return recipe.context().normalizes and {} end,
  transform = function(self, picture)
    if self.normalization ~= "standard" then return by_own_statistics(picture, self.normalization) end
    local mean, std = for_channels("mean", self.mean, picture), for_channels("std", self.std, picture)
    return F.normalize(divided(picture, self.max_pixel_value), mean, std)
  end,
}
