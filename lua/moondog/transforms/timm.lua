-- The resize, the crops and the erasing of timm. policies/timm.lua has its policies.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sometimes = require "moondog.transforms.sometimes"
local valid = require "moondog.args.validators"

local round, factors = rounding.round, valid.range(valid.positive)

define {
  name = "ResizeKeepRatio",
  summary = "Resizes to cover a size or to fit in it, and by chance scales and stretches further.",
  example = "T.ResizeKeepRatio(32, { longest = 1 })",
  args = {
    { "size", valid.size, doc = "the height and width" },
    { "longest", valid.probability, default = 0, doc = "0 covers the size, 1 fits in it, and the rest lie between" },
    args.of(F.resize, "interpolation"),
    { "random_scale_prob", valid.probability, default = 0, doc = "the chance of a further factor" },
    { "random_scale_range", factors, default = { 0.85, 1.05 }, doc = "that factor" },
    { "random_scale_area", valid.boolean, default = false, doc = "it divides the area, as a crop's share does" },
    { "random_aspect_prob", valid.probability, default = 0, doc = "the chance of a stretch" },
    { "random_aspect_range", factors, default = { 0.9, 1.11 }, doc = "the factor of the width over the height" },
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("ResizeKeepRatio", leaves)
    local down, across = height / self.size[1], width / self.size[2]
    local excess = math.max(down, across) * self.longest + math.min(down, across) * (1 - self.longest)
    local scale = random.chance(self.random_scale_prob) and random.within(self.random_scale_range) or 1
    if self.random_scale_area then scale = 1 / math.sqrt(scale) end
    local aspect = random.chance(self.random_aspect_prob) and random.log_within(self.random_aspect_range) or 1
    local stretch = math.sqrt(aspect)
    height, width = round(height * scale / stretch / excess), round(width * scale * stretch / excess)
    return { size = { math.max(height, 1), math.max(width, 1) } }
  end,
  transform = function(self, leaf, params) return F.resize(leaf, params.size, self.interpolation) end,
}

---@param name string
---@param summary string
---@param place fun(spare: integer): integer where the result starts on a side that is too long by `spare`, or too short
local function crop_or_pad(name, summary, place)
  define {
    name = name,
    summary = summary,
    example = ("T.%s({ 140, 56 }, { fill = 114 })"):format(name),
    args = {
      { "size", valid.size, doc = "the height and width of the result" },
      fill.declaration,
      args.of(F.pad, "padding_mode"),
    },
    geometric = true,
    counts_pixels = true,
    make_params = function(self, leaves)
      local height, width = query.size(name, leaves)
      local spare_y, spare_x = height - self.size[1], width - self.size[2]
      local top, left = place(spare_y), place(spare_x)
      local padding = { -left, -top, left - spare_x, top - spare_y }
      for i, side in ipairs(padding) do padding[i] = math.max(side, 0) end
      return { top = math.max(top, 0), left = math.max(left, 0), padding = math.min(spare_y, spare_x) < 0 and padding }
    end,
    transform = function(self, leaf, params)
      if params.padding then leaf = F.pad(leaf, params.padding, fill.of(self.fill, leaf), self.padding_mode) end
      return F.crop(leaf, params.top, params.left, self.size[1], self.size[2])
    end,
  }
end

crop_or_pad("CenterCropOrPad", "Crops the centre, and pads evenly where the picture is smaller.", function(spare)
  return spare < 0 and -(-spare // 2) or round(spare / 2)
end)
crop_or_pad("RandomCropOrPad", "Crops at a random place, and pads at random where the picture is smaller.",
  function(spare) return random.integer(math.min(spare, 0), math.max(spare, 0)) end)

--- Nil if ten rectangles in a row do not fit.
---@param self table
---@param height integer
---@param width integer
---@param count integer of the holes that share the area
---@return table?
local function draw_hole(self, height, width, count)
  for _ = 1, 10 do
    local area, ratio = height * width * random.within(self.scale) / count, random.log_within(self.ratio)
    local h, w = round(math.sqrt(area * ratio)), round(math.sqrt(area / ratio))
    if h < height and w < width then
      if h == 0 or w == 0 then return nil end
      local top, left = random.integer(0, height - h), random.integer(0, width - w)
      return { top = top, left = left, height = h, width = w, seed = random.seed() }
    end
  end
end

sometimes {
  name = "TimmRandomErasing",
  summary = "Overwrites random rectangles of normalized pictures, by chance, as timm does. Labels stay as they are.",
  example = 'T.Compose { T.ToModelInput(), T.TimmRandomErasing { p = 1, mode = "pixel", count = { 1, 3 } } }',
  args = {
    { "p", valid.probability, default = 0.5, doc = "the chance that it acts" },
    { "scale", valid.range(valid.number(0, 1)), default = { 0.02, 1 / 3 }, doc = "the share of the area of them all" },
    { "ratio", factors, default = { 0.3, 1 / 0.3 }, doc = "a rectangle's height over its width" },
    {
      "mode", valid.choice("mode", { "const", "rand", "pixel" }), default = "const",
      doc = "zeros, or standard normal values: a colour for each rectangle, or for each pixel",
    },
    { "count", valid.range(valid.integer(1, 1024), valid.twice), default = 1, doc = "how many rectangles" },
  },
  make_params = function(self, leaves)
    local channels, height, width = query.dimensions("TimmRandomErasing", leaves)
    local holes, count = {}, random.integer(self.count[1], self.count[2])
    for _ = 1, count do holes[#holes + 1] = draw_hole(self, height, width, count) end
    return { holes = holes, channels = channels }
  end,
  transform = function(self, leaf, params)
    for _, hole in ipairs(params.holes) do
      local size = self.mode == "pixel" and hole or { height = 1, width = 1 }
      local values = core.tensor_functions.zeros({ params.channels, size.height, size.width }, { dtype = "float32" })
      if self.mode ~= "const" then values = F.gaussian_noise(values, 0, 1, false, hole.seed) end
      leaf = F.erase(leaf, hole.top, hole.left, hole.height, hole.width, values)
    end
    return leaf
  end,
}
