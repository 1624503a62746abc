-- Fog, rain and snow.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local distributions = require "moondog.albumentations.pixels.distributions"
local filters = require "moondog.albumentations.pixels.filters"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local scenery = require "moondog.albumentations.pixels.scenery"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

--- The middles of random pixels among the first `height` rows and `width` columns, N x 2.
---@param count integer
---@param height integer
---@param width integer
---@return moondog.Tensor
local function random_pixels(count, height, width)
  return (tensors.rand(count, 2) * core.tensor { width, height }):floor() + 0.5
end

--- Discs in up to ten nested rectangles, so that the fog thickens towards the middle. Thin fog has many small ones.
---@param density number
---@param height integer
---@param width integer
---@return moondog.Tensor centers, moondog.Tensor radii
local function draw_puffs(density, height, width)
  local cell, layers, h, w = math.max(1, math.floor(width // 3 * density)), { tensors.zeros { 0, 2 } }, height, width
  while #layers <= 10 and h > cell and w > cell do
    local count = math.floor(10 * density * h * w / cell ^ 2)
    layers[#layers + 1] = random_pixels(count, h, w) + core.tensor { (width - w) // 2, (height - h) // 2 }
    h, w = math.floor(0.9 * h), math.floor(0.9 * w)
  end
  local centers, largest = tensors.cat(layers), math.max(2, math.floor(math.min(height, width) * 0.1 * density))
  return centers, tensors.randint(largest // 2, largest, { #centers })
end

define.pixels {
  name = "RandomFog",
  summary = "Lays many faint white discs over the picture, most of them near its middle, and blurs it.",
  rgb = true,
  args = {
    { "alpha_coef", valid.probability, default = 0.08, doc = "a disc's opacity in the densest fog" },
    range("fog_coef_range", valid.probability, { 0.3, 1 }, "the density, with which the discs' size and opacity grow"),
  },
  make_params = function(self) return { density = random.within(self.fog_coef_range), seed = random.seed() } end,
  transform = function(self, picture, fog)
    local height, width = F.get_size(picture)
    local centers, radii = random.from_seed(fog.seed, draw_puffs, fog.density, height, width)
    local veiled = F.draw_circles(picture, centers, radii + 0.01, "white",
      { opacity = self.alpha_coef * fog.density, softness = 0 })
    return filters.gaussian(veiled, math.max(3, math.min(height, width) // 30 | 1), 0)
  end,
}

local ROWS_FOR_A_DROP = { drizzle = 4, default = 3, heavy = 1, torrential = 0.5 }

--- The streaks of rain, as a plane of uint8.
---@param self table
---@param rain table
---@param height integer
---@param width integer
---@return moondog.Tensor
local function streaks(self, rain, height, width)
  local length, slant = self.drop_length or math.max(1, height // 8), rounding.truncate(rain.slant)
  local count = math.floor(height / ROWS_FOR_A_DROP[self.rain_type])
  local starts = random.from_seed(rain.seed, random_pixels, count, math.max(1, height - length), width)
  -- These are as wide as OpenCV's lines, of which the thinnest takes a pixel for each step along x and along y.
  local thinnest = (length + math.abs(slant)) / math.sqrt(length ^ 2 + slant ^ 2)
  local plane = F.draw_lines(tensors.zeros({ 1, height, width }, { dtype = "uint8" }),
    tensors.cat({ starts, starts + core.tensor { slant, length } }, 2), 255,
    { width = self.drop_width > 1 and (self.drop_width + 1) | 1 or thinnest, softness = 0 })
  if self.blur_value % 2 == 1 then return F.box_blur(plane, self.blur_value) end
  local row = tensors.ones { 1, self.blur_value } / self.blur_value
  return F.filter2d(F.filter2d(plane, row), row:t())
end

define.effect {
  name = "RandomRain",
  summary = "Adds blurred streaks of rain, and darkens the picture.",
  rgb = true,
  args = {
    range("slant_range", valid.number(-1e6, 1e6), { -10, 10 }, "how many pixels right of its start a drop ends"),
    { "drop_length", valid.integer(1, 1000000), optional = true, doc = "in rows; by default an eighth of the height" },
    { "drop_width", valid.integer(1, 1000000), default = 1, doc = "in pixels" },
    { "drop_color", scenery.rgb, default = { 200, 200, 200 }, doc = "what a drop adds, in levels of 255" },
    { "blur_value", valid.integer(1, 1023), default = 7, doc = "the side of the box that blurs the drops" },
    { "brightness_coefficient", valid.probability, default = 0.7, doc = "multiplies the result" },
    parameters.choice("rain_type", { "default", "drizzle", "heavy", "torrential" },
      "a drop for each 3 rows, for each 4, for each row, or two for each"),
  },
  make_params = function(self) return { slant = random.within(self.slant_range), seed = random.seed() } end,
  effect = function(self, frame, rain)
    local drops = streaks(self, rain, F.get_size(frame)):to(frame.device):float() / 255
    return (frame + drops * scenery.tint(self.drop_color, frame)):clamp_max(1) * self.brightness_coefficient
  end,
}

local SNOW = {}

--- Lightens all that is darker than a third of white and half the snow point.
---@param frame moondog.Tensor
---@param gain number
---@param snow table
---@return moondog.Tensor
function SNOW.bleach(frame, gain, snow)
  local lightness = scenery.lightness(frame)
  -- The lightness of bytes is a multiple of half a level, so a limit between two of those is safe from rounding.
  local is_dark = lightness:lt((math.ceil(85 + 127.5 * snow.point) - 0.75) / 255)
  return tensors.where(is_dark, scenery.relight(frame, lightness, (lightness * gain):clamp_max(1)), frame)
end

--- Brightens, and adds grain that fades towards the bottom, and sparkles. As in Albumentations, the grain and the
--- dimming after it act on hue and saturation too, so colours turn.
---@param frame moondog.Tensor
---@param gain number
---@param snow table
---@return moondog.Tensor
function SNOW.texture(frame, gain, snow)
  local height, width = F.get_size(frame)
  local _, y = tensors.coordinates(frame)
  local grain = scenery.mottle(frame, snow.seed, 0.5, 0.3, 1) * ((1 - 0.8 * y / math.max(height - 1, 1)) * snow.point)
  local hue, saturation, value = F.rgb_to_hsv(frame:clamp(0, 1)):split(1)
  local function cover(share) return ((share + grain) * 0.85):clamp(0, 1) end
  -- A byte of OpenCV's hue would reach 510 degrees.
  local snowy = F.hsv_to_rgb(tensors.cat {
    cover(hue / 510) * 510, cover(saturation), cover((value * (1 + gain * snow.point)):clamp_max(1)),
  })
  return snowy:masked_fill(distributions.uniform({ 1, height, width }, snow.seed + 1):lt(0.01):to(frame.device), 1)
end

define.effect {
  name = "RandomSnow",
  summary = "Whitens the dark parts of the picture, or lays a snowy grain over it.",
  rgb = true,
  args = {
    { "brightness_coeff", valid.number(0, 1e6), default = 2.5, doc = "how much snow brightens" },
    range("snow_point_range", valid.probability, { 0.1, 0.3 }, "how much snow lies"),
    parameters.choice("method", { "bleach", "texture" }, "whitens what is dark, or adds grain and sparkles"),
  },
  make_params = function(self)
    return { point = random.within(self.snow_point_range), seed = self.method == "texture" and random.seed() or nil }
  end,
  effect = function(self, frame, snow) return SNOW[self.method](frame, self.brightness_coeff, snow) end,
}
