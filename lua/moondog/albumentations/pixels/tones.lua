-- Curves that map each value to another.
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

define.same(T.RandomBrightnessContrast)
define.same(T.RandomGamma)

define.pixels {
  name = "InvertImg",
  summary = "Gives the negative.",
  transform = function(_, picture) return F.invert(picture) end,
}

define.pixels {
  name = "Solarize",
  summary = "Inverts the values from a random threshold up.",
  args = { parameters.range("threshold_range", valid.probability, 0.5, "the threshold, as a share of white") },
  make_params = function(self) return { threshold = random.within(self.threshold_range) } end,
  transform = function(_, picture, params)
    local range, is_normalized = core.require_range("A.Solarize", picture)
    if is_normalized then return F.solarize(picture, params.threshold) end
    return F.solarize(picture, range[1] + params.threshold * (range[2] - range[1]))
  end,
}

local bit_range = valid.range(valid.integer(1, 7), valid.twice)
local bit_ranges = valid.list(bit_range)

--- Kept as a list of ranges: one for all colours, or one for each.
---@type moondog.Validator
local bits = {
  type = "integer|integer[]|integer[][]",
  check = function(value, who)
    local is_one = type(value) ~= "table" or #value == 2 and type(value[1]) == "number"
    local ranges = bit_ranges.check(is_one and { value } or value, who)
    if ranges then return ranges end
    return nil, "an integer from 1 to 7, a range of them, or a list with one of those for each channel"
  end,
}

define.pixels {
  name = "Posterize",
  summary = "Reduces each channel to a few levels.",
  example = "A.Posterize { num_bits = 2, p = 1 }",
  args = { { "num_bits", bits, default = 4, doc = "the bits to keep: a number, a range, or one for each channel" } },
  make_params = function(self)
    local kept = {}
    for c, range in ipairs(self.num_bits) do
      kept[c] = range[1] == range[2] and range[1] or random.integer(range[1], range[2])
    end
    return { bits = kept }
  end,
  transform = function(_, picture, params)
    if #params.bits == 1 then return F.posterize(picture, params.bits[1]) end
    if #params.bits ~= levels.colour_count(picture) then
      args.fail("A.Posterize", "num_bits is for %d channels, got %s", #params.bits, core.describe(picture))
    end
    return shares.map_bytes("A.Posterize", picture, function(frame)
      return channels.map(frame, function(plane, c) return plane & (256 - (256 >> params.bits[c])) end)
    end)
  end,
}

define.effect {
  name = "RandomToneCurve",
  summary = "Bends brightness by a random curve from black to white.",
  example = "A.RandomToneCurve { scale = 0.3, per_channel = true, p = 1 }",
  args = {
    { "scale", valid.probability, default = 0.1, doc = "the deviation of the curve's two control points" },
    { "per_channel", valid.boolean, default = false, doc = "each channel gets its own" },
  },
  make_params = function(self, leaves)
    local function near(height) return math.max(0, math.min(height + self.scale * random.normal(), 1)) end
    local low, high = {}, {}
    for c = 1, self.per_channel and channels.most_colours(leaves) or 1 do low[c], high[c] = near(0.25), near(0.75) end
    return { low = low, high = high }
  end,
  effect = function(_, frame, curve)
    local function bezier(x, c) return x * (3 * (1 - x) * (curve.low[c] * (1 - x) + curve.high[c] * x) + x * x) end
    return #curve.low == 1 and bezier(frame, 1) or channels.map(frame, bezier)
  end,
}
