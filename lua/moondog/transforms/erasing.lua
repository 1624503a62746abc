-- Transforms that hide parts of a picture.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sometimes = require "moondog.transforms.sometimes"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local per_channel = valid.one_or_more(valid.number())

--- A number, a list with one for each channel, or one of `words`.
---@param words string[]
---@return moondog.Validator
local function values_or(words)
  local word = valid.choice("value", words)
  return {
    type = per_channel.type .. "|" .. word.type,
    check = function(value, who) return (type(value) == "string" and word or per_channel).check(value, who) end,
  }
end

---@param who string
---@param name string
---@param values number[]|string
---@param channels integer
local function check_count(who, name, values, channels)
  if type(values) == "table" and #values ~= 1 and #values ~= channels then
    args.fail(who, "%s has %d values for %d channels", name, #values, channels)
  end
end

--- Zeros of a hole's size, for noise to be added to.
---@param hole table
---@param channels integer
---@param dtype string
---@return moondog.Tensor
local function blank(hole, channels, dtype)
  return core.tensor_functions.zeros({ channels, hole.height, hole.width }, { dtype = dtype })
end

sometimes {
  name = "RandomErasing",
  summary = "Overwrites a random rectangle of pictures, by chance. Labels stay as they are.",
  example = "T.RandomErasing { p = 0.25, value = 114 }",
  args = {
    { "p", valid.probability, default = 0.5, doc = "the chance that it acts" },
    { "scale", valid.range(valid.number(0, 1)), default = { 0.02, 0.33 }, doc = "the rectangle's share of the area" },
    { "ratio", valid.range(valid.positive), default = { 0.3, 3.3 }, doc = "the rectangle's height over its width" },
    {
      "value", values_or { "random" }, default = 0,
      doc = 'one for all channels, one for each, or "random" for standard normal noise, to suit normalized pictures',
    },
    { "inplace", valid.boolean, default = false, doc = "writes the result into the input" },
  },
  make_params = function(self, leaves)
    local channels, height, width = query.dimensions("RandomErasing", leaves)
    check_count("RandomErasing", "value", self.value, channels)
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
    if hole.seed then values = F.gaussian_noise(blank(hole, hole.channels, "float32"), 0, 1, false, hole.seed) end
    return F.erase(leaf, hole.top, hole.left, hole.height, hole.width, values, self.inplace)
  end,
}

--- Pixels if the range reaches 1, and else shares of `length`.
---@param range number[]
---@param length integer
---@return integer
local function draw_side(range, length)
  if range[2] < 1 then return math.floor(length * random.within(range)) end
  return random.integer(math.floor(math.min(range[1], length)), math.floor(math.min(range[2], length)))
end

--- Uniform noise over the 256 levels, made by letting very wide Gaussian noise wrap around in uint8.
---@param fill "random"|"random_uniform"
---@param hole table
---@param picture moondog.Tensor
---@return moondog.Tensor
local function random_colours(fill, hole, picture)
  local size = fill == "random" and hole or { height = 1, width = 1 }
  local zeros = blank(size, query.dimensions("CoarseDropout", { picture }), "uint8")
  return levels.like("CoarseDropout", F.gaussian_noise(zeros, 20, 4, false, hole.seed), picture)
end

---@param labels moondog.Tensor boxes or key points
---@param holes table[]
---@return moondog.Tensor
local function cover(labels, holes)
  local sides = {}
  for _, hole in ipairs(holes) do
    table.move({ hole.left, hole.top, hole.left + hole.width, hole.top + hole.height }, 1, 4, #sides + 1, sides)
  end
  return core.internal.cover(labels, sides)
end

local SIDE = "in pixels, or as shares of the picture's if the range stays below 1"
local SIDES = valid.range(valid.number(0))

sometimes {
  name = "CoarseDropout",
  summary = "Cuts random rectangular holes, by chance. Boxes shrink to what is left of them, and points in a hole get "
    .. "a visibility of 0.",
  example = "T.CoarseDropout { num_holes_range = { 3, 6 }, fill = 114, p = 1 }",
  args = {
    { "num_holes_range", valid.range(valid.integer(1, 1024), valid.twice), default = { 1, 2 }, doc = "how many holes" },
    { "hole_height_range", SIDES, default = { 0.1, 0.2 }, doc = "a hole's height: " .. SIDE },
    { "hole_width_range", SIDES, default = { 0.1, 0.2 }, doc = "a hole's width: " .. SIDE },
    {
      "fill", values_or { "random", "random_uniform" }, default = 0,
      doc = 'one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole',
    },
    {
      "fill_mask", valid.number(), optional = true,
      doc = "the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes",
    },
  },
  concerns = transform.SPATIAL,
  geometric = true,
  keeps_positions = true,
  make_params = function(self, leaves)
    local height, width = query.size("CoarseDropout", leaves)
    local holes = {}
    for _ = 1, random.integer(self.num_holes_range[1], self.num_holes_range[2]) do
      local h, w = draw_side(self.hole_height_range, height), draw_side(self.hole_width_range, width)
      local hole = { top = random.integer(0, height - h), left = random.integer(0, width - w), height = h, width = w }
      if type(self.fill) == "string" then hole.seed = random.seed() end
      if h > 0 and w > 0 then holes[#holes + 1] = hole end
    end
    return #holes > 0 and { holes = holes }
  end,
  transform = function(self, leaf, params)
    local kind = core.type(leaf)
    if kind == "BoundingBoxes" or kind == "KeyPoints" then return cover(leaf, params.holes) end
    if kind == "Polygons" or core.traits.quantity[kind] or kind == "Mask" and not self.fill_mask then return leaf end
    if core.type_names[kind] == "built-in" and kind ~= "Mask" then
      check_count("CoarseDropout", "fill", self.fill, (query.dimensions("CoarseDropout", { leaf })))
    end
    for _, hole in ipairs(params.holes) do
      if kind == "Mask" then
        local value = core.tensor({ leaf.semantic and self.fill_mask or 0 }, { dtype = leaf.dtype })
        leaf = core.internal.erase(leaf, hole.top, hole.left, hole.height, hole.width, value)
      else
        local values = hole.seed and random_colours(self.fill, hole, leaf:as_tensor()) or self.fill
        leaf = F.erase(leaf, hole.top, hole.left, hole.height, hole.width, values)
      end
    end
    return leaf
  end,
}
