-- Transforms that fit a picture to a size and keep its proportions, as Ultralytics and Albumentations name them.
local F = require "moondog.functional"
local args = require "moondog.args"
local border = require "moondog.args.border"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local framing = require "moondog.transforms.framing"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local side = framing.side
local INTERPOLATION = args.of(F.resize, "interpolation")
local ANTIALIAS = args.of(F.resize, "antialias", { default = false }) -- as in OpenCV
local ALWAYS = { "p", valid.probability, default = 1, doc = "the chance of a change" }

define {
  name = "LetterBox",
  summary = "Resizes to fit in a shape, and pads the rest.",
  example = "T.LetterBox { 64, 64 }",
  args = {
    { "new_shape", valid.pair(side, valid.twice), default = 640, doc = "the height and width of the result" },
    { "auto", valid.boolean, default = false, doc = "leaves out whole strides of the padding" },
    { "scale_fill", valid.boolean, default = false, doc = "stretches to the shape, with no padding" },
    { "scaleup", valid.boolean, default = true, doc = "enlarges a picture that is smaller" },
    { "center", valid.boolean, default = true, doc = "pads all sides, and not just the right and the bottom" },
    { "stride", side, default = 32, doc = "the stride for `auto`" },
    { "padding_value", fill.kind, default = "gray",
      doc = 'the value of the padding, or a table by type as for `fill`; "gray" is 114 of 255 in any range' },
    INTERPOLATION,
    ANTIALIAS,
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("LetterBox", leaves)
    local shape = self.new_shape
    local factor = math.min(shape[1] / height, shape[2] / width, self.scaleup and math.huge or 1)
    local size = framing.scaled(height, width, factor)
    if self.scale_fill and not self.auto then size = { shape[1], shape[2] } end
    local x, y = shape[2] - size[2], shape[1] - size[1]
    if self.auto then x, y = x % self.stride, y % self.stride end
    return { size = size, padding = framing.padding(self.center and "center" or "top_left", x, y) }
  end,
  transform = function(self, leaf, params)
    leaf = F.resize(leaf, params.size, self.interpolation, nil, self.antialias)
    return F.pad(leaf, params.padding, fill.of(self.padding_value, leaf))
  end,
}

define {
  name = "LongestMaxSize",
  summary = "Resizes so that the longer side has a length.",
  example = "T.LongestMaxSize(32)",
  args = { framing.MAX_SIZE, framing.MAX_SIZE_HW, INTERPOLATION, ANTIALIAS, ALWAYS },
  geometric = true,
  init = function(self) framing.check_max_size("LongestMaxSize", self) end,
  make_params = function(self, leaves)
    if not random.usually(self.p) then return false end
    return { size = framing.draw_max_size(self, math.min, query.size("LongestMaxSize", leaves)) }
  end,
  transform = function(self, leaf, params)
    return F.resize(leaf, params.size, self.interpolation, nil, self.antialias)
  end,
}

define {
  name = "PadIfNeeded",
  summary = "Pads a picture that is smaller than a size, or whose sides are no multiples of a number.",
  example = "T.PadIfNeeded { min_height = 64, min_width = 64, fill_mask = 255 }",
  args = {
    { "min_height", side, optional = true, doc = "the least height; 1024 unless there is a divisor" },
    { "min_width", side, optional = true, doc = "the least width; 1024 unless there is a divisor" },
    { "pad_height_divisor", side, optional = true, doc = "what the height becomes a multiple of" },
    { "pad_width_divisor", side, optional = true, doc = "what the width becomes a multiple of" },
    { "position", framing.position, default = "center", doc = "where the picture goes" },
    border.MODE,
    fill.declaration,
    border.FILL_MASK,
    ALWAYS,
  },
  geometric = true,
  init = function(self)
    for _, name in ipairs { "height", "width" } do
      if self["min_" .. name] and self["pad_" .. name .. "_divisor"] then
        args.fail("PadIfNeeded", "give min_%s or pad_%s_divisor, and not both", name, name)
      end
    end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("PadIfNeeded", leaves)
    local x = framing.missing(width, self.min_width or 1024, self.pad_width_divisor)
    local y = framing.missing(height, self.min_height or 1024, self.pad_height_divisor)
    if not random.usually(self.p) or x + y == 0 then return false end
    return { padding = framing.padding(self.position, x, y) }
  end,
  transform = function(self, leaf, params) return F.pad(leaf, params.padding, border.of(self, leaf)) end,
  move = function(_, params) return { padding = params.padding } end,
}
