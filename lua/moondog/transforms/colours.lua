-- Transforms that change brightness and colour.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local levels = require "moondog.tensor.levels"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local sometimes = require "moondog.transforms.sometimes"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local PICTURES = transform.PICTURES
local ASPECTS = { "brightness", "contrast", "saturation", "hue" }
local ADJUST = {
  brightness = F.adjust_brightness, contrast = F.adjust_contrast, saturation = F.adjust_saturation, hue = F.adjust_hue,
}

local OF_COLOUR, NONE = { saturation = true, hue = true }, {}

local factors = valid.range(valid.number(0), function(amount) return math.max(1 - amount, 0), 1 + amount end)
local turns = valid.range(valid.number(-0.5, 0.5), valid.either_way)

--- Applies the factors that `params` has, in its `order`.
---@param leaf moondog.Tensor
---@param params table
---@return moondog.Tensor
local function adjust(leaf, params)
  local skipped = levels.has_bands(leaf) and OF_COLOUR or NONE
  for _, aspect in ipairs(params.order) do
    if params[aspect] and not skipped[aspect] then leaf = ADJUST[aspect](leaf, params[aspect]) end
  end
  return leaf
end

--- The number of channels that are not alpha, on which the pictures must agree.
---@param who string
---@param leaves moondog.Tensor[]
---@return integer
local function colour_count(who, leaves)
  return query.dimensions(who, leaves) - (leaves[1].alpha and 1 or 0)
end

local FACTORS = "the range of the factor, or a number x for 1 - x to 1 + x"

define {
  name = "ColorJitter",
  summary = "Changes brightness, contrast, saturation and hue by random amounts, in a random order.",
  example = "T.ColorJitter(0.4, 0.4, 0.2, 0.1)",
  args = {
    { "brightness", factors, optional = true, ambiguous = true, doc = FACTORS },
    { "contrast", factors, optional = true, doc = FACTORS },
    { "saturation", factors, optional = true, doc = FACTORS },
    { "hue", turns, optional = true, doc = "the range of the share of a turn, or a number x for -x to x" },
  },
  concerns = PICTURES,
  make_params = function(self)
    local places = random.permutation(#ASPECTS)
    local params = { order = {} } ---@type table<string, any>
    for i, aspect in ipairs(ASPECTS) do
      params.order[i] = ASPECTS[places[i]]
      local range, neutral = self[aspect], aspect == "hue" and 0 or 1
      if range and (range[1] ~= neutral or range[2] ~= neutral) then params[aspect] = random.within(range) end
    end
    return params
  end,
  transform = function(_, leaf, params) return adjust(leaf, params) end,
}

define {
  name = "RandomPhotometricDistort",
  summary = "Changes brightness, contrast, saturation, hue and the order of channels, each by chance, as SSD does.",
  example = "T.RandomPhotometricDistort()",
  args = {
    { "brightness", factors, default = { 0.875, 1.125 }, ambiguous = true, doc = "the range of the factor" },
    { "contrast", factors, default = { 0.5, 1.5 }, doc = "the range of the factor" },
    { "saturation", factors, default = { 0.5, 1.5 }, doc = "the range of the factor" },
    { "hue", turns, default = { -0.05, 0.05 }, doc = "the range of the share of a turn" },
    { "p", valid.probability, default = 0.5, doc = "the chance of each change" },
  },
  concerns = PICTURES,
  make_params = function(self, leaves)
    local channels = colour_count("RandomPhotometricDistort", leaves)
    local params = { order = { "brightness", "saturation", "hue" } } ---@type table<string, any>
    for _, aspect in ipairs(ASPECTS) do
      if random.chance(self.p) then params[aspect] = random.within(self[aspect]) end
    end
    table.insert(params.order, random.chance(0.5) and 2 or 4, "contrast")
    if random.chance(self.p) then params.permutation = random.permutation(channels) end
    return params
  end,
  transform = function(_, leaf, params)
    leaf = adjust(leaf, params)
    return params.permutation and not levels.has_bands(leaf) and F.permute_channels(leaf, params.permutation) or leaf
  end,
}

define {
  name = "RandomHSV",
  summary = "Turns the hue, and multiplies the saturation and the value of HSV, as Ultralytics does.",
  example = "T.RandomHSV(0.015, 0.7, 0.4)",
  args = {
    { "hgain", valid.probability, default = 0.5, doc = "the largest turn either way, as a share of the wheel" },
    { "sgain", valid.probability, default = 0.5, doc = "the most that the factor of saturation differs from 1" },
    { "vgain", valid.probability, default = 0.5, doc = "the same for the value" },
  },
  concerns = PICTURES,
  make_params = function(self)
    return {
      hue = random.uniform(-self.hgain, self.hgain),
      saturation = 1 + random.uniform(-self.sgain, self.sgain),
      value = 1 + random.uniform(-self.vgain, self.vgain),
    }
  end,
  transform = function(self, leaf, gains)
    if self.hgain + self.sgain + self.vgain == 0 then return leaf end -- the way through uint8 HSV loses levels
    if levels.colour_count(leaf) ~= 3 then return F.adjust_brightness(leaf, gains.value) end
    return core.internal.scale_hsv(leaf, 180 * gains.hue, gains.saturation, gains.value)
  end,
}

define {
  name = "Grayscale",
  summary = "Turns pictures gray.",
  example = "T.Grayscale(3)",
  args = {
    {
      "num_output_channels", valid.such_that("integer", "1 or 3", function(count) return count == 1 or count == 3 end),
      default = 1, doc = "1, or 3 equal ones",
    },
  },
  concerns = PICTURES,
  transform = function(self, leaf) return F.rgb_to_grayscale(leaf, self.num_output_channels) end,
}

sometimes({
  name = "RandomGrayscale",
  summary = "Turns pictures gray by chance. They keep their number of channels.",
  example = "T.RandomGrayscale { p = 0.2 }",
  transform = function(_, leaf)
    if levels.has_bands(leaf) then return leaf end
    return F.rgb_to_grayscale(leaf, levels.colour_count(leaf))
  end,
}, 0.1)

define {
  name = "RGB",
  summary = "Gives gray pictures three channels.",
  example = "T.RGB()",
  concerns = PICTURES,
  transform = function(_, leaf) return F.grayscale_to_rgb(leaf) end,
}

define {
  name = "RandomChannelPermutation",
  summary = "Puts the channels in a random order.",
  example = "T.RandomChannelPermutation()",
  concerns = PICTURES,
  make_params = function(_, leaves)
    return { permutation = random.permutation(colour_count("RandomChannelPermutation", leaves)) }
  end,
  transform = function(_, leaf, params) return F.permute_channels(leaf, params.permutation) end,
}

--- A transform that only calls a function of `F`, with its one parameter if it has one.
---@param example string
---@param summary string
---@param fn function
---@param parameter? string
local function random_call(example, summary, fn, parameter)
  sometimes {
    name = example:match("^T%.(%w+)"),
    summary = summary,
    example = example,
    args = { parameter and args.of(fn, parameter) },
    transform = function(self, leaf)
      if parameter then return fn(leaf, self[parameter]) end
      return fn(leaf)
    end,
  }
end

random_call("T.RandomInvert { p = 0.2 }", "Gives the negative, by chance.", F.invert)
random_call("T.RandomPosterize(4)", "Reduces each channel to a few levels, by chance.", F.posterize, "bits")
random_call("T.RandomSolarize(128)", "Inverts the values from a threshold up, by chance.", F.solarize, "threshold")
random_call("T.RandomAutocontrast()", "Stretches each channel from black to white, by chance.", F.autocontrast)
random_call("T.RandomEqualize()", "Equalizes the histogram of each channel, by chance.", F.equalize)
random_call("T.RandomAdjustSharpness(2)", "Sharpens or blurs, by chance.", F.adjust_sharpness, "sharpness_factor")
