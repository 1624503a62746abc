-- Changes of brightness and colour under the names and parameters of Albumentations.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"
local random = require "moondog.pipeline.random"
local sometimes = require "moondog.transforms.sometimes"
local valid = require "moondog.args.validators"

local scale_and_shift = core.internal.scale_and_shift

--- The declaration of a range, for which a number x stands for -x to x.
---@param name string
---@param default number
---@param most number
---@param doc string
---@return moondog.Declaration
local function limit(name, default, most, doc)
  local kind = valid.range(valid.number(-most, most), function(x) return -math.abs(x), math.abs(x) end)
  return { name, kind, default = { -default, default }, doc = doc .. ": a range, or a number x for -x to x" }
end

--- A range, for which a number x stands for 1 to x.
local from_one = valid.range(valid.number(1), function(most) return 1, most end)

--- The nearest gain and offset that keep black and white within the range.
---@param gain number
---@param offset number
---@return number gain, number offset
local function without_clipping(gain, offset)
  offset = math.max(0, math.min(offset, 1))
  return math.max(-offset, math.min(gain, 1 - offset)), offset
end

sometimes {
  name = "RandomBrightnessContrast",
  summary = "Multiplies all values by a random gain and adds a random offset, by chance.",
  example = "T.RandomBrightnessContrast { brightness_limit = 0.3, p = 1 }",
  args = {
    limit("brightness_limit", 0.2, 1000, "the offset, as a share"),
    limit("contrast_limit", 0.2, 1000, "the gain less 1"),
    { "brightness_by_max", valid.boolean, default = true, doc = "the offset is a share of white, and not of the mean" },
    { "ensure_safe_range", valid.boolean, default = false, doc = "limits gain and offset so that nothing clips" },
  },
  make_params = function(self, leaves)
    local gain, offset = 1 + random.within(self.contrast_limit), random.within(self.brightness_limit)
    if not self.brightness_by_max and leaves[1] then
      offset = offset * levels.mean("RandomBrightnessContrast", leaves[1])
    end
    if self.ensure_safe_range then gain, offset = without_clipping(gain, offset) end
    return { gain = gain, offset = offset }
  end,
  transform = function(_, leaf, params) return scale_and_shift(leaf, params.gain, params.offset) end,
}

sometimes {
  name = "RGBShift",
  summary = "Adds a random offset to red, green and blue, by chance. A range within -1 to 1 is in shares of white.",
  example = "T.RGBShift(20, 10, 30, { p = 1 })",
  args = {
    limit("r_shift_limit", 20, 255, "the offset of red, in levels"),
    limit("g_shift_limit", 20, 255, "the offset of green, in levels"),
    limit("b_shift_limit", 20, 255, "the offset of blue, in levels"),
  },
  make_params = function(self)
    local offsets = {}
    for i, range in ipairs { self.r_shift_limit, self.g_shift_limit, self.b_shift_limit } do
      offsets[i] = random.within(range) / ((range[1] < -1 or range[2] > 1) and 255 or 1)
    end
    return { offsets = offsets }
  end,
  transform = function(_, leaf, params)
    if levels.colour_count(leaf) ~= 3 then
      args.fail("RGBShift", "needs 3 channels, got %s", core.describe(leaf))
    end
    return scale_and_shift(leaf, 1, params.offsets)
  end,
}

sometimes {
  name = "HueSaturationValue",
  summary = "Adds random offsets to hue, saturation and value, by chance.",
  example = "T.HueSaturationValue(10, 40, 20, { p = 1 })",
  args = {
    limit("hue_shift_limit", 20, 360, "the offset of hue, in steps of 2 degrees"),
    limit("sat_shift_limit", 30, 255, "the offset of saturation, in levels"),
    limit("val_shift_limit", 20, 255, "the offset of value, in levels"),
  },
  make_params = function(self)
    return {
      hue = random.within(self.hue_shift_limit),
      saturation = random.within(self.sat_shift_limit),
      value = random.within(self.val_shift_limit),
    }
  end,
  transform = function(_, leaf, shift)
    local channels = levels.colour_count(leaf)
    if channels ~= 1 and channels ~= 3 then
      args.fail("HueSaturationValue", "needs 1 or 3 channels, got %s", core.describe(leaf))
    end
    return core.internal.shift_hsv(leaf, shift.hue, shift.saturation, shift.value)
  end,
}

sometimes {
  name = "RandomGamma",
  summary = "Raises brightness to a random power, by chance.",
  example = "T.RandomGamma { gamma_limit = { 50, 150 }, p = 1 }",
  args = { { "gamma_limit", from_one, default = { 80, 120 }, doc = "the range of the exponent, in percent" } },
  make_params = function(self) return { gamma = random.within(self.gamma_limit) / 100 } end,
  transform = function(_, leaf, params) return F.adjust_gamma(leaf, params.gamma) end,
}

sometimes {
  name = "CLAHE",
  summary = "Equalizes the histogram tile by tile with a random limit on contrast, by chance.",
  example = "T.CLAHE { clip_limit = 2, p = 1 }",
  args = {
    { "clip_limit", from_one, default = 4, doc = "the range of the limit, or a number x for 1 to x" },
    args.of(F.clahe, "tile_grid_size"),
  },
  make_params = function(self) return { clip_limit = random.within(self.clip_limit) } end,
  transform = function(self, leaf, params) return F.clahe(leaf, params.clip_limit, self.tile_grid_size) end,
}
