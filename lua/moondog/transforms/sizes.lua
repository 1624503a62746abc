-- Transforms that resize the whole picture.
local F = require "moondog.functional"
local args = require "moondog.args"
local define = require "moondog.transforms.define"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local INTERPOLATION, ANTIALIAS = args.of(F.resize, "interpolation"), args.of(F.resize, "antialias")
local side = valid.integer(1)

---@param self table
---@param leaf moondog.Tensor
---@param params { size: integer|integer[] }
---@return moondog.Tensor
local function resize_to_drawn(self, leaf, params)
  return F.resize(leaf, params.size, self.interpolation, nil, self.antialias)
end

---@param height integer
---@param width integer
---@param factor number
---@return { size: integer[] }
local function scaled(height, width, factor)
  return { size = { math.max(1, math.floor(height * factor)), math.max(1, math.floor(width * factor)) } }
end

define {
  name = "Resize",
  summary = "Resizes to a size, or so that the shorter side has a length.",
  example = "T.Resize { 64, 48 }",
  args = { args.of(F.resize, "size"), INTERPOLATION, args.of(F.resize, "max_size"), ANTIALIAS },
  geometric = true,
  init = function(self)
    local size = type(self.size) == "table" and self.size or { self.size or nil }
    if not size[1] and not self.max_size then args.fail("Resize", "size is missing") end
    if size[2] and self.max_size then args.fail("Resize", "max_size goes with one number as size, and not with two") end
    if size[1] and self.max_size and self.max_size <= size[1] then
      args.fail("Resize", "max_size (%d) must be above size (%d)", self.max_size, size[1])
    end
  end,
  transform = function(self, leaf)
    return F.resize(leaf, self.size, self.interpolation, self.max_size, self.antialias)
  end,
}

define {
  name = "ScaleJitter",
  summary = "Resizes to a random multiple of the largest size that fits in a target.",
  example = "T.ScaleJitter { 64, 64 }",
  args = {
    { "target_size", valid.size, doc = "the height and width to fit in" },
    { "scale_range", valid.range(valid.positive), default = { 0.1, 2 }, doc = "the multiple" },
    INTERPOLATION,
    ANTIALIAS,
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("ScaleJitter", leaves)
    local fit = math.min(self.target_size[1] / height, self.target_size[2] / width)
    return scaled(height, width, fit * random.within(self.scale_range))
  end,
  transform = resize_to_drawn,
}

define {
  name = "RandomShortestSize",
  summary = "Resizes so that the shorter side has one of several lengths.",
  example = "T.RandomShortestSize({ 48, 64, 80 }, 128)",
  args = {
    { "min_size", valid.one_or_more(side), doc = "the lengths to choose from" },
    { "max_size", side, optional = true, doc = "the most that the longer side may be" },
    INTERPOLATION,
    ANTIALIAS,
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("RandomShortestSize", leaves)
    local factor = self.min_size[random.integer(1, #self.min_size)] / math.min(height, width)
    return scaled(height, width, math.min(factor, (self.max_size or math.huge) / math.max(height, width)))
  end,
  transform = resize_to_drawn,
}

define {
  name = "RandomResize",
  summary = "Resizes so that the shorter side has a random length.",
  example = "T.RandomResize(32, 64)",
  args = {
    { "min_size", side, doc = "the least length" },
    { "max_size", side, doc = "one more than the greatest length" },
    INTERPOLATION,
    ANTIALIAS,
  },
  geometric = true,
  init = function(self)
    if self.max_size <= self.min_size then
      args.fail("RandomResize", "max_size (%d) must be above min_size (%d)", self.max_size, self.min_size)
    end
  end,
  make_params = function(self) return { size = random.integer(self.min_size, self.max_size - 1) } end,
  transform = resize_to_drawn,
}
