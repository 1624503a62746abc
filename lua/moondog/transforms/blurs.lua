-- Transforms that take away detail: blurs and noise.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local custom_types = require "moondog.tensor.custom_types"
local define = require "moondog.transforms.define"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sometimes = require "moondog.transforms.sometimes"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local odd = valid.such_that("integer", "an odd integer above 0", function(value)
  return type(value) == "number" and value > 0 and value % 2 == 1
end)

define {
  name = "GaussianBlur",
  summary = "Blurs with a Gaussian of a random deviation.",
  example = "T.GaussianBlur(23, { sigma = { 0.1, 2 } })",
  args = {
    { "kernel_size", valid.pair(odd, valid.twice), doc = "the odd width and height of the kernel, or one for both" },
    { "sigma", valid.range(valid.positive, valid.twice), default = { 0.1, 2 }, doc = "the deviation, or its range" },
  },
  concerns = transform.PICTURES,
  make_params = function(self) return { sigma = random.within(self.sigma) } end,
  transform = function(self, leaf, params) return F.gaussian_blur(leaf, self.kernel_size, params.sigma) end,
}

define {
  name = "GaussianNoise",
  summary = "Adds Gaussian noise. Each picture and frame gets its own.",
  example = "T.GaussianNoise { sigma = 0.05 }",
  args = { args.of(F.gaussian_noise, "mean"), args.of(F.gaussian_noise, "sigma"), args.of(F.gaussian_noise, "clip") },
  concerns = transform.PICTURES,
  make_params = function() return { seed = random.seed() } end,
  forward = function(self, opened, params)
    for slot, leaf in ipairs(opened.leaves) do
      if transform.PICTURES[opened.types[slot]] or custom_types.kernel("gaussian_noise", leaf) then
        transform.replace(opened, slot, F.gaussian_noise(leaf, self.mean, self.sigma, self.clip, params.seed + slot))
      end
    end
  end,
}

--- The parameter `blur_limit`. As in Albumentations, a size is at least 3 and an even one goes up to the next.
---@type moondog.Declaration
local BLUR_LIMIT = {
  "blur_limit", valid.range(valid.integer(0, 255), function(most) return math.min(3, most), most end),
  default = { 3, 7 }, doc = "the range of the kernel's odd size, or a number x for 3 to x",
}

---@param self table
---@return { size: integer }
local function draw_size(self)
  return { size = 2 * random.integer(math.max(self.blur_limit[1] // 2, 1), math.max(self.blur_limit[2] // 2, 1)) + 1 }
end

sometimes {
  name = "Blur",
  summary = "Blurs with a box of a random size, by chance.",
  example = "T.Blur { blur_limit = { 3, 7 }, p = 1 }",
  args = { BLUR_LIMIT },
  make_params = draw_size,
  transform = function(_, leaf, params) return F.box_blur(leaf, params.size) end,
}

sometimes {
  name = "MedianBlur",
  summary = "Takes the median of a square of a random size, by chance.",
  example = "T.MedianBlur { blur_limit = 5, p = 1 }",
  args = { BLUR_LIMIT },
  make_params = draw_size,
  transform = function(_, leaf, params) return F.median_blur(leaf, params.size) end,
}

--- Equal weights on the pixels that a line passes.
---@param line { size: integer, angle: number, direction: number, x: number, y: number }
---@return moondog.Tensor
local function motion_kernel(line)
  local size, reach, angle = line.size, line.size // 2, math.rad(line.angle)
  local first, last = -reach * math.min(1, 1 - line.direction), reach * math.min(1, 1 + line.direction)
  local function position(offset) return math.max(1, math.min(size, rounding.round(reach + offset) + 1)) end
  local kernel = core.tensor_functions.zeros({ size, size }, { dtype = "float32" })
  for i = 0, size - 1 do
    local along = first + (last - first) * i / (size - 1)
    kernel[{ position(line.y + along * math.sin(angle)), position(line.x + along * math.cos(angle)) }] = 1
  end
  return kernel / kernel:sum()
end

sometimes {
  name = "MotionBlur",
  summary = "Blurs along a random line, as a moving camera does, by chance.",
  example = "T.MotionBlur { blur_limit = { 5, 9 }, p = 1 }",
  args = {
    BLUR_LIMIT,
    { "allow_shifted", valid.boolean, default = true, doc = "lets the line miss the centre, by up to size / 4" },
    { "angle_range", valid.range(valid.number(0, 360)), default = { 0, 360 }, doc = "the line's angle, in degrees" },
    {
      "direction_range", valid.range(valid.number(-1, 1)), default = { -1, 1 },
      doc = "where the line lies: -1 behind the centre, 0 on both sides, and 1 ahead",
    },
  },
  make_params = function(self)
    local size = draw_size(self).size
    local shift = self.allow_shifted and size // 2 / 2 or 0
    return {
      size = size, angle = random.within(self.angle_range), direction = random.within(self.direction_range),
      x = random.uniform(-shift, shift), y = random.uniform(-shift, shift),
    }
  end,
  transform = function(_, leaf, line) return F.filter2d(leaf, motion_kernel(line)) end,
}

local interpolation = args.of(F.resize, "interpolation")[2] --[[@as moondog.Validator]]

---@type moondog.Validator
local interpolations = {
  type = "{ downscale: string, upscale: string }",
  check = function(pair, who)
    if type(pair) ~= "table" or not (pair.downscale and pair.upscale) then
      return nil, 'a table such as { downscale = "bilinear", upscale = "nearest" }'
    end
    return { downscale = interpolation.check(pair.downscale, who), upscale = interpolation.check(pair.upscale, who) }
  end,
}

sometimes {
  name = "Downscale",
  summary = "Shrinks pictures and enlarges them again, by chance.",
  example = "T.Downscale { scale_range = { 0.25, 0.5 }, p = 1 }",
  args = {
    { "scale_range", valid.range(valid.number(0, 1)), default = { 0.25, 0.25 }, doc = "the share left of each side" },
    {
      "interpolation_pair", interpolations, default = { downscale = "nearest-exact", upscale = "nearest-exact" },
      doc = "the interpolation of `F.resize` for each way, without antialiasing",
    },
  },
  concerns = function(_, type_name) return transform.PICTURES[type_name] end,
  make_params = function(self) return { scale = random.within(self.scale_range) } end,
  transform = function(self, leaf, params)
    local size, small = { core.spatial_size(leaf) }, {}
    for i, side in ipairs(size) do small[i] = math.max(1, rounding.round(side * params.scale)) end
    leaf = F.resize(leaf, small, self.interpolation_pair.downscale, { antialias = false })
    return F.resize(leaf, size, self.interpolation_pair.upscale, { antialias = false })
  end,
}
