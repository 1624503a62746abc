-- Blurs that have one kernel for the whole picture.
local F = require "moondog.functional"
local T = require "moondog.transforms"
local define = require "moondog.albumentations.define"
local distributions = require "moondog.albumentations.pixels.distributions"
local filters = require "moondog.albumentations.pixels.filters"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local from, range = filters.from, parameters.range

define.same(T.Blur)
define.same(T.MedianBlur)
define.same(T.MotionBlur)

define.pixels {
  name = "GaussianBlur",
  summary = "Blurs with a Gaussian of a random size and deviation.",
  example = "A.GaussianBlur { sigma_limit = { 1.5, 3 }, p = 1 }",
  args = {
    range("blur_limit", valid.integer(0, 8191), 0,
      "the kernel's size, or x for 0 to x. An even one goes up by 1, and 0 follows the deviation", from(0)),
    range("sigma_limit", valid.number(0, 1000), { 0.5, 3 },
      "the deviation, or x for 0 to x. 0 takes one that suits the size", from(0)),
  },
  make_params = function(self)
    local sigma, size = random.within(self.sigma_limit), self.blur_limit[1]
    if self.blur_limit[2] > size then size = random.integer(size, self.blur_limit[2]) end
    return { sigma = sigma, size = 2 * (size > 0 and size // 2 or math.floor(3.5 * sigma)) + 1 }
  end,
  transform = function(_, picture, blur) return filters.gaussian(picture, blur.size, blur.sigma) end,
}

-- At this deviation a kernel is one pixel wide already, and 0 would divide.
local NARROWEST = 1e-6

--- Peaked kernels (below 1) are as likely as flat ones, however far the range reaches on either side.
---@param limits number[]
---@return number
local function draw_beta(limits)
  if limits[1] >= 1 or limits[2] <= 1 then return random.within(limits) end
  return random.uniform(1, limits[random.integer(1, 2)])
end

define.pixels {
  name = "AdvancedBlur",
  summary = "Blurs with a turned and noisy generalized Gaussian, as Real-ESRGAN does.",
  example = "A.AdvancedBlur { blur_limit = { 9, 13 }, sigma_x_limit = { 3, 5 }, p = 1 }",
  args = {
    filters.blur_limit { 3, 7 },
    range("sigma_x_limit", valid.number(0), { 0.2, 1 }, "the deviation along the kernel's x, or x for 0 to x", from(0)),
    range("sigma_y_limit", valid.number(0), { 0.2, 1 }, "the same along its y", from(0)),
    range("rotate_limit", valid.number(), { -90, 90 }, "its angle in degrees, or x for -x to x", valid.either_way),
    range("beta_limit", valid.number(0), { 0.5, 8 }, "its shape: 1 is Gaussian, less peaked, and more flat", from(0)),
    range("noise_limit", valid.number(0, 1e6), { 0.9, 1.1 }, "a factor for each of its weights", from(0)),
  },
  make_params = function(self)
    return {
      size = filters.odd_size(self.blur_limit), sigma_x = random.within(self.sigma_x_limit),
      sigma_y = random.within(self.sigma_y_limit), angle = random.within(self.rotate_limit),
      beta = draw_beta(self.beta_limit), seed = random.seed(),
    }
  end,
  transform = function(self, picture, blur)
    local x, y = filters.offsets(blur.size)
    local cos, sin = math.cos(math.rad(blur.angle)), math.sin(math.rad(blur.angle))
    local along = (x * cos + y * sin) / math.max(blur.sigma_x, NARROWEST)
    local across = (y * cos - x * sin) / math.max(blur.sigma_y, NARROWEST)
    local kernel, low, high = (-0.5 * (along ^ 2 + across ^ 2) ^ blur.beta):exp(), table.unpack(self.noise_limit)
    -- Equal factors cancel, and may be 0.
    if high > low then kernel = kernel * (high - (high - low) * distributions.uniform(kernel.shape, blur.seed)) end
    return F.filter2d(picture, kernel / kernel:sum())
  end,
}

define.pixels {
  name = "Defocus",
  summary = "Blurs with a disc, as a lens that is out of focus does.",
  args = {
    range("radius", valid.integer(1, 255), { 3, 10 }, "of the disc in pixels, or x for 1 to x", from(1)),
    range("alias_blur", valid.number(0), { 0.1, 0.5 }, "the deviation that softens its rim, or x for 0 to x", from(0)),
  },
  make_params = function(self)
    return { radius = random.integer(self.radius[1], self.radius[2]), alias_blur = random.within(self.alias_blur) }
  end,
  transform = function(_, picture, lens)
    -- These sizes are ImageNet-C's. A disc of 8 or more fills its kernel, which cuts the soft rim on four sides.
    local x, y = filters.offsets(2 * math.max(lens.radius, 8) + 1)
    local disc = (x ^ 2 + y ^ 2):le(lens.radius ^ 2):float()
    local kernel = filters.gaussian(disc, lens.radius <= 8 and 3 or 5, lens.alias_blur)
    return F.filter2d(picture, kernel / kernel:sum())
  end,
}
