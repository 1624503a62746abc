-- Transforms that fit a picture to a size and keep its proportions, as Ultralytics and Albumentations name them.
local F = require "moondog.functional"
local args = require "moondog.args"
local border = require "moondog.args.border"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local valid = require "moondog.args.validators"

local side = valid.integer(1, 1 << 28)
local INTERPOLATION = args.of(F.resize, "interpolation")
local ANTIALIAS = args.of(F.resize, "antialias", { default = false }) -- as in OpenCV
local ALWAYS = { "p", valid.probability, default = 1, doc = "the chance of a change" }

---@param height integer
---@param width integer
---@param factor number
---@return integer[]
local function scaled(height, width, factor)
  return { math.max(1, rounding.round(height * factor)), math.max(1, rounding.round(width * factor)) }
end

--- {left, top, right, bottom}
---@param spare_x integer
---@param spare_y integer
---@param left integer
---@param top integer
---@return integer[]
local function padding(spare_x, spare_y, left, top) return { left, top, spare_x - left, spare_y - top } end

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
    local size = scaled(height, width, math.min(shape[1] / height, shape[2] / width, self.scaleup and math.huge or 1))
    if self.scale_fill and not self.auto then size = { shape[1], shape[2] } end
    local x, y = shape[2] - size[2], shape[1] - size[1]
    if self.auto then x, y = x % self.stride, y % self.stride end
    return { size = size, padding = self.center and padding(x, y, x // 2, y // 2) or padding(x, y, 0, 0) }
  end,
  transform = function(self, leaf, params)
    leaf = F.resize(leaf, params.size, self.interpolation, nil, self.antialias)
    return F.pad(leaf, params.padding, fill.of(self.padding_value, leaf))
  end,
}

---@type moondog.Validator
local side_or_none = {
  type = "integer|false",
  check = function(value, who)
    if value == false then return false end
    return side.check(value, who)
  end,
}

define {
  name = "LongestMaxSize",
  summary = "Resizes so that the longer side has a length.",
  example = "T.LongestMaxSize(32)",
  args = {
    { "max_size", valid.one_or_more(side), optional = true, doc = "the length, or several to choose from" },
    { "max_size_hw", valid.pair(side_or_none), optional = true,
      doc = "in its place, a height and width to fit in; one of them may be `false`" },
    INTERPOLATION,
    ANTIALIAS,
    ALWAYS,
  },
  geometric = true,
  init = function(self)
    local box = self.max_size_hw
    if self.max_size and box or not (self.max_size or box and (box[1] or box[2])) then
      args.fail("LongestMaxSize", "give either max_size, or max_size_hw with a height or a width")
    end
  end,
  make_params = function(self, leaves)
    if not random.usually(self.p) then return false end
    local height, width = query.size("LongestMaxSize", leaves)
    local box = self.max_size and { valid.twice(self.max_size[random.integer(1, #self.max_size)]) } or self.max_size_hw
    return { size = scaled(height, width, math.min((box[1] or math.huge) / height, (box[2] or math.huge) / width)) }
  end,
  transform = function(self, leaf, params)
    return F.resize(leaf, params.size, self.interpolation, nil, self.antialias)
  end,
}

---@param length integer
---@param least? integer
---@param divisor? integer
---@return integer
local function missing(length, least, divisor)
  return divisor and -length % divisor or math.max(0, (least or 1024) - length)
end

--- How much of `spare` goes before the picture.
---@param position string
---@param far_side string the word that puts all of it there
---@param spare integer
---@return integer
local function share_before(position, far_side, spare)
  if position == "random" then return random.integer(0, spare) end
  return position == "center" and spare // 2 or position:find(far_side) and spare or 0
end

local POSITIONS = { "center", "top_left", "top_right", "bottom_left", "bottom_right", "random" }

define {
  name = "PadIfNeeded",
  summary = "Pads a picture that is smaller than a size, or whose sides are no multiples of a number.",
  example = "T.PadIfNeeded { min_height = 64, min_width = 64, fill_mask = 255 }",
  args = {
    { "min_height", side, optional = true, doc = "the least height; 1024 unless there is a divisor" },
    { "min_width", side, optional = true, doc = "the least width; 1024 unless there is a divisor" },
    { "pad_height_divisor", side, optional = true, doc = "what the height becomes a multiple of" },
    { "pad_width_divisor", side, optional = true, doc = "what the width becomes a multiple of" },
    { "position", valid.choice("position", POSITIONS), default = "center", doc = "where the picture goes" },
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
    local x = missing(width, self.min_width, self.pad_width_divisor)
    local y = missing(height, self.min_height, self.pad_height_divisor)
    if not random.usually(self.p) or x + y == 0 then return false end
    local left, top = share_before(self.position, "right", x), share_before(self.position, "bottom", y)
    return { padding = padding(x, y, left, top) }
  end,
  transform = function(self, leaf, params) return F.pad(leaf, params.padding, border.of(self, leaf)) end,
}
