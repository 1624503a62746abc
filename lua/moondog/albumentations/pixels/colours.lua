-- Changes of colour, and of the channels that hold it.
local F = require "moondog.functional"
local T = require "moondog.transforms"
local args = require "moondog.args"
local channels = require "moondog.tensor.channels"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local levels = require "moondog.tensor.levels"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local range = parameters.range

---@param who string
---@param picture moondog.Tensor
local function refuse_bands(who, picture)
  if levels.has_bands(picture) then args.fail(who, "needs 1 or 3 channels, got %s", core.describe(picture)) end
end

define.same(T.HueSaturationValue)

-- That of `T` refuses gray, which here takes the offset of red.
define.same(T.RGBShift, {
  transform = function(_, picture, params)
    refuse_bands("A.RGBShift", picture)
    return core.internal.scale_and_shift(picture, 1, { table.unpack(params.offsets, 1, levels.colour_count(picture)) })
  end,
})

---@param name string
---@return moondog.Declaration
local function factor(name)
  local declaration = range(name, valid.number(0), { 0.8, 1.2 }, "the factor; a number x is for 1 - x to 1 + x",
    function(amount) return math.max(1 - amount, 0), 1 + amount end)
  declaration.ambiguous = name == "brightness"
  return declaration
end

define.adapter {
  name = "ColorJitter",
  summary = "Changes brightness, contrast, saturation and hue by random amounts, in a random order.",
  args = {
    factor "brightness", factor "contrast", factor "saturation",
    range("hue", valid.number(-0.5, 0.5), 0.5, "the share of a turn; a number x is for -x to x", valid.either_way),
  },
  make = function(self) return T.ColorJitter(self.brightness, self.contrast, self.saturation, self.hue) end,
}

define.adapter {
  name = "ChannelShuffle",
  summary = "Puts the channels in a random order.",
  make = function() return T.RandomChannelPermutation() end,
}

define.pixels {
  name = "ChannelDropout",
  summary = "Fills random channels with one value.",
  args = {
    range("channel_drop_range", valid.integer(1), 1, "how many"),
    { "fill", valid.number(), default = 0, doc = "their new value" },
  },
  make_params = function(self, leaves)
    local least, most = table.unpack(self.channel_drop_range)
    local count = channels.most_colours(leaves)
    if most >= count then
      args.fail("A.ChannelDropout", "dropping %d would leave no channel of %s", most, core.describe(leaves[1]))
    end
    return { dropped = table.move(random.permutation(count), 1, random.integer(least, most), 1, {}) }
  end,
  transform = function(self, picture, params)
    local black, white = table.unpack(picture.range or {})
    if black == 0 and (self.fill > white or self.fill < 0 and not picture:is_floating_point()) then
      args.fail("A.ChannelDropout", "a fill of %g lies outside the 0 to %g of %s", self.fill, white,
        core.describe(picture))
    end
    local is_dropped = core.tensor_functions.zeros({ picture:size(-3), 1, 1 }, { dtype = "bool" })
    for _, c in ipairs(params.dropped) do
      if c <= levels.colour_count(picture) then is_dropped[c] = true end
    end
    return core.with_range(core.wrap(picture:masked_fill(is_dropped, self.fill), picture), picture)
  end,
}

define.effect {
  name = "FancyPCA",
  summary = "Moves colours along the picture's principal axes, by random multiples of their variances. The mean stays.",
  example = "A.FancyPCA { alpha = 4, p = 1 }",
  args = { { "alpha", valid.number(0, 1e6), default = 0.1, doc = "the deviation of those multiples" } },
  make_params = function(self, leaves)
    local weights = {}
    for c = 1, channels.most_colours(leaves) do weights[c] = self.alpha * random.normal() end
    return { weights = weights }
  end,
  -- AlexNet's paper moves all pixels alike. In Albumentations a pixel moves along each axis by as much as the channel
  -- of that number is off its mean.
  effect = function(_, frame, params)
    local axes, variances, mean = channels.principal_axes(frame)
    if #frame == 1 then return frame + (frame - mean) * (params.weights[1] * math.sqrt(variances[1])) end
    local matrix = {}
    for c = 1, #frame do
      matrix[c] = {}
      for i, axis in ipairs(axes) do matrix[c][i] = params.weights[i] * variances[i] * axis[c] end
    end
    return frame + channels.mix(frame - mean, matrix)
  end,
}

local SEPIA = { { 0.393, 0.769, 0.189 }, { 0.349, 0.686, 0.168 }, { 0.272, 0.534, 0.131 } }

define.pixels {
  name = "ToSepia",
  summary = "Gives the brown tint of old photographs. Gray pictures stay as they are.",
  transform = function(_, picture)
    refuse_bands("A.ToSepia", picture)
    if levels.colour_count(picture) == 1 then return picture end
    return shares.map("A.ToSepia", picture, function(frame) return channels.mix(frame, SEPIA) end)
  end,
}

-- ---- Gray

--- The first channel `count` times, and then alpha if there is any.
---@param who string
---@param picture moondog.Tensor
---@param count integer
---@return moondog.Tensor
local function repeated(who, picture, count)
  local first, parts = picture:narrow(-3, 1, 1), {}
  for c = 1, count do parts[c] = first end
  if picture.alpha then
    if picture.range and type(picture.range[1]) == "table" then
      args.fail(who, "cannot change the number of channels of a normalized picture with alpha. Normalize afterwards")
    end
    parts[count + 1] = picture:narrow(-3, picture:size(-3), 1)
  end
  return core.with_range(core.wrap(core.tensor_functions.cat(parts, -3), picture), picture.alpha and picture or first)
end

-- By method: the gray of a frame, as 1 x H x W.
local GRAYS = {
  weighted_average = function(frame) return channels.mix(frame, { { 0.299, 0.587, 0.114 } }) end,
  from_lab = function(frame) return F.rgb_to_lab(frame):narrow(1, 1, 1) / 100 end,
  desaturation = function(frame) return (frame:amax(1, true) + frame:amin(1, true)) / 2 end,
  average = function(frame) return frame:mean(1, true) end,
  max = function(frame) return frame:amax(1, true) end,
  pca = function(frame)
    local along = channels.mix(frame, { (channels.principal_axes(frame))[1] })
    local least, greatest = along:min(), along:max()
    return greatest > least and (along - least) / (greatest - least) or frame:mean(1, true)
  end,
}
local NEEDS_RGB = { weighted_average = true, from_lab = true }

---@type moondog.Declaration
local OUTPUT_CHANNELS = { "num_output_channels", valid.integer(1, 1024), default = 3, doc = "how many equal channels" }

define.pixels {
  name = "ToGray",
  summary = "Turns pictures gray. Those with one channel stay as they are.",
  args = {
    OUTPUT_CHANNELS,
    parameters.choice("method", { "weighted_average", "from_lab", "desaturation", "average", "max", "pca" },
      "luma, Lab's lightness, the middle of the channels' extremes, their mean, their greatest, or their main axis"),
  },
  transform = function(self, picture)
    local count = levels.colour_count(picture)
    if count == 1 then return picture end
    if count ~= 3 and NEEDS_RGB[self.method] then
      args.fail("A.ToGray", '"%s" needs RGB, got %s. The method "average" takes any',
        self.method, core.describe(picture))
    end
    local gray = shares.map("A.ToGray", picture, function(frame)
      return GRAYS[self.method](frame):expand(frame.shape)
    end)
    return self.num_output_channels == count and gray or repeated("A.ToGray", gray, self.num_output_channels)
  end,
}

define.pixels {
  name = "ToRGB",
  summary = "Repeats the channel of gray pictures. RGB stays as it is.",
  example = "A.Compose { A.ToGray(1, { p = 1 }), A.ToRGB() }",
  args = { OUTPUT_CHANNELS },
  p = 1,
  transform = function(self, picture)
    refuse_bands("A.ToRGB", picture)
    if self.num_output_channels == 3 or levels.colour_count(picture) == 3 then return F.grayscale_to_rgb(picture) end
    return repeated("A.ToRGB", picture, self.num_output_channels)
  end,
}
