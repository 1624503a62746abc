-- AutoAugment and its family: transforms that draw a few edits from a fixed set.
local F = require "moondog.functional"
local args = require "moondog.args"
local define = require "moondog.transforms.define"
local edits = require "moondog.transforms.policies.edits"
local fill = require "moondog.args.fill"
local mixture = require "moondog.transforms.policies.mixture"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local NEAREST = args.of(F.affine, "interpolation")
local BINS = { "num_magnitude_bins", valid.integer(1), default = 31, doc = "the number of levels of strength" }

-- AugMix takes the first nine or thirteen, and the others take all.
local NAMES = {
  "ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate", "Posterize", "Solarize", "AutoContrast", "Equalize",
  "Brightness", "Color", "Contrast", "Sharpness", "Identity",
}

---@param who string
---@param leaves moondog.Tensor[]
---@return moondog.EditRanges
local function usual_ranges(who, leaves)
  local height, width = query.size(who, leaves)
  local shift = 150 / 331 -- pixels, on the pictures of the original search
  return edits.ranges { shear = 0.3, x = shift * width, y = shift * height, angle = 30, change = 0.9, bits = { 8, 4 } }
end

define {
  name = "AutoAugment",
  summary = "Applies one of 25 pairs of edits that a search found for a data set.",
  example = "T.AutoAugment(\"cifar10\")",
  args = {
    { "policy", valid.choice("policy", { "imagenet", "cifar10", "svhn" }), default = "imagenet",
      doc = "the data set that was searched" },
    NEAREST,
    fill.declaration,
  },
  geometric = true,
  make_params = function(self, leaves)
    local policy = require("moondog.transforms.policies.learned")[self.policy]
    local ranges = usual_ranges("AutoAugment", leaves)
    local drawn = {}
    for name, chance, level in policy[random.integer(1, #policy)]:gmatch("(%a+) ([%d.]+) ?(%d?)") do
      if random.chance(assert(tonumber(chance))) then
        drawn[#drawn + 1] = edits.draw(ranges, name, math.tointeger(tonumber(level)), 10)
      end
    end
    return drawn
  end,
  transform = edits.apply,
}

define {
  name = "RandAugment",
  summary = "Applies a number of random edits, all at one level of strength.",
  example = "T.RandAugment { num_ops = 2, magnitude = 9 }",
  args = {
    { "num_ops", valid.integer(0, 1000), default = 2, doc = "the number of edits" },
    { "magnitude", valid.integer(0), default = 9, doc = "their level, from 0" },
    BINS,
    NEAREST,
    fill.declaration,
  },
  geometric = true,
  init = function(self)
    if self.magnitude >= self.num_magnitude_bins then
      args.fail("RandAugment", "magnitude (%d) must be below num_magnitude_bins (%d)", self.magnitude,
        self.num_magnitude_bins)
    end
  end,
  make_params = function(self, leaves)
    local ranges, drawn = usual_ranges("RandAugment", leaves), {}
    for i = 1, self.num_ops do
      drawn[i] = edits.draw(ranges, NAMES[random.integer(1, #NAMES)], self.magnitude, self.num_magnitude_bins)
    end
    return drawn
  end,
  transform = edits.apply,
}

local WIDE = edits.ranges { shear = 0.99, x = 32, y = 32, angle = 135, change = 0.99, bits = { 8, 2 } }

define {
  name = "TrivialAugmentWide",
  summary = "Applies one random edit at a random strength, out of wide ranges.",
  example = "T.TrivialAugmentWide()",
  args = { BINS, NEAREST, fill.declaration },
  geometric = true,
  make_params = function(self)
    local levels = self.num_magnitude_bins
    return { edits.draw(WIDE, NAMES[random.integer(1, #NAMES)], random.integer(0, levels - 1), levels) }
  end,
  transform = edits.apply,
}

define {
  name = "AugMix",
  summary = "Blends the picture with several copies of it that went through random edits. With labels in the "
    .. "sample, all copies move together.",
  example = "T.AugMix { severity = 3 }",
  args = {
    { "severity", valid.integer(1, 10), default = 3, doc = "the number of levels, out of 10, to draw from" },
    { "mixture_width", valid.integer(1, 1000), default = 3, doc = "the number of copies" },
    { "chain_depth", valid.integer(-1, 1000), default = -1, doc = "the edits of each copy; below 1 for one to three" },
    { "alpha", valid.positive, default = 1, doc = "how even the shares of the blend are" },
    { "all_ops", valid.boolean, default = true, doc = "includes brightness, saturation, contrast and sharpness" },
    args.of(F.perspective, "interpolation"),
    fill.declaration,
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("AugMix", leaves)
    local ranges = edits.ranges {
      shear = 0.3, x = width / 3, y = height / 3, angle = 30, change = 0.9, bits = { 4, 0 },
    }
    return mixture.draw(leaves, self.alpha, self.mixture_width, self.chain_depth, function()
      local name = NAMES[random.integer(1, self.all_ops and 13 or 9)]
      return edits.draw(ranges, name, random.integer(0, self.severity - 1), 10)
    end)
  end,
  transform = mixture.apply,
}
