-- Transforms that hide parts of a picture.
local F = require "moondog.functional"
local core = require "moondog.core"
local holes = require "moondog.transforms.holes"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sometimes = require "moondog.transforms.sometimes"
local valid = require "moondog.args.validators"

sometimes {
  name = "RandomErasing",
  summary = "Overwrites a random rectangle of pictures, by chance. Labels stay as they are.",
  example = "T.RandomErasing { p = 0.25, value = 114 }",
  args = {
    { "p", valid.probability, default = 0.5, doc = "the chance that it acts" },
    { "scale", valid.range(valid.number(0, 1)), default = { 0.02, 0.33 }, doc = "the rectangle's share of the area" },
    { "ratio", valid.range(valid.positive), default = { 0.3, 3.3 }, doc = "the rectangle's height over its width" },
    {
      "value", holes.values_or { "random" }, default = 0,
      doc = 'one for all channels, one for each, or "random" for standard normal noise, to suit normalized pictures',
    },
    { "inplace", valid.boolean, default = false, doc = "writes the result into the input" },
  },
  make_params = function(self, leaves)
    local channels, height, width = query.dimensions("RandomErasing", leaves)
    holes.check_count("RandomErasing", "value", self.value, channels)
    for _ = 1, 10 do
      local area, ratio = height * width * random.within(self.scale), random.log_within(self.ratio)
      local h, w = rounding.round(math.sqrt(area * ratio)), rounding.round(math.sqrt(area / ratio))
      if h < height and w < width then
        return h > 0 and w > 0 and {
          top = random.integer(0, height - h), left = random.integer(0, width - w), height = h, width = w,
          channels = channels, seed = self.value == "random" and random.seed() or nil,
        }
      end
    end
    return false
  end,
  transform = function(self, leaf, hole)
    local values = self.value
    if hole.seed then
      local zeros = core.tensor_functions.zeros { hole.channels, hole.height, hole.width }
      values = F.gaussian_noise(zeros, 0, 1, false, hole.seed)
    end
    return F.erase(leaf, hole.top, hole.left, hole.height, hole.width, values, self.inplace)
  end,
}

sometimes(holes.cutting {
  name = "CoarseDropout",
  summary = "Cuts random rectangular holes, by chance. Boxes shrink to what is left of them, and points in a hole get "
    .. "a visibility of 0.",
  example = "T.CoarseDropout { num_holes_range = { 3, 6 }, fill = 114, p = 1 }",
  args = {
    holes.NUM_HOLES_RANGE, holes.HOLE_HEIGHT_RANGE, holes.HOLE_WIDTH_RANGE, holes.FILL,
    { "fill_mask", valid.number(), optional = true, doc = holes.FILL_MASK.doc },
  },
  place = holes.scatter,
})
