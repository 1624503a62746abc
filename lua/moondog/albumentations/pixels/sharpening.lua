-- Filters that stress edges.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local filters = require "moondog.albumentations.pixels.filters"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

local ALPHA = range("alpha", valid.probability, { 0.2, 0.5 }, "the share of the effect: 0 gives the picture as it is")
local GAIN = valid.number(0, 1e6)

define.pixels {
  name = "Emboss",
  summary = "Lights edges from a corner, as on a relief.",
  example = "A.Emboss { alpha = { 0.7, 1 }, p = 1 }",
  args = { ALPHA, range("strength", GAIN, { 0.2, 0.7 }, "the depth of the relief") },
  make_params = function(self)
    return { alpha = random.within(self.alpha), strength = random.within(self.strength) }
  end,
  transform = function(_, picture, relief)
    local side = relief.alpha * relief.strength
    local corner = relief.alpha + side
    return filters.on_colours("A.Emboss", picture, { { -corner, -side, 0 }, { -side, 1, side }, { 0, side, corner } })
  end,
}

define.pixels {
  name = "Sharpen",
  summary = "Sharpens by a Laplacian, or by the difference from a Gaussian blur.",
  args = {
    ALPHA,
    range("lightness", GAIN, { 0.5, 1 }, 'for "kernel": the brightness of the sharpened picture, where 1 keeps it'),
    parameters.choice("method", { "kernel", "gaussian" }, '"kernel" is the Laplacian of 3 x 3'),
    { "kernel_size", valid.integer(3, 8191), default = 5, doc = 'for "gaussian": its size; an even one goes up by 1' },
    { "sigma", valid.positive, default = 1, doc = 'for "gaussian": its deviation' },
  },
  make_params = function(self)
    local alpha = random.within(self.alpha)
    return { alpha = alpha, lightness = self.method == "kernel" and random.within(self.lightness) or nil }
  end,
  transform = function(self, picture, params)
    local a = params.alpha
    if self.method == "kernel" then
      local middle = 1 - a + a * (8 + params.lightness)
      return filters.on_colours("A.Sharpen", picture, { { -a, -a, -a }, { -a, middle, -a }, { -a, -a, -a } })
    end
    return shares.map("A.Sharpen", picture, function(frame)
      return frame + a * (frame - F.gaussian_blur(frame, self.kernel_size | 1, self.sigma))
    end)
  end,
}

define.effect {
  name = "UnsharpMask",
  summary = "Adds the difference from a Gaussian blur, around the places where that is large.",
  example = "A.UnsharpMask { blur_limit = { 7, 11 }, alpha = { 0.8, 1 }, threshold = 4, p = 1 }",
  args = {
    filters.blur_limit { 3, 7 },
    range("sigma_limit", valid.number(0), 0, "the deviation, or x for 0 to x. 0 takes one that suits the size",
      filters.from(0)),
    range("alpha", valid.probability, { 0.2, 0.5 }, "the share of the difference, or x for 0 to x", filters.from(0)),
    { "threshold", valid.integer(0, 255), default = 10, doc = "the difference that is left alone, in levels of 255" },
  },
  make_params = function(self)
    local size = filters.odd_size(self.blur_limit)
    return { size = size, sigma = random.within(self.sigma_limit), alpha = random.within(self.alpha) }
  end,
  effect = function(self, frame, params)
    local detail = frame - filters.gaussian(frame, params.size, params.sigma)
    local edges = filters.gaussian((detail:abs() * 255):gt(self.threshold):float(), params.size, params.sigma)
    return frame + edges * ((frame + params.alpha * detail):clamp(0, 1) - frame)
  end,
}

--- The ideal low-pass filter, J1(cutoff r) / r. By Poisson's integral that is in proportion to the mean of
--- sin(t)^2 cos(cutoff r cos t) over a quarter turn, for which a few more angles than cutoff r / 4 are enough.
---@param size integer
---@param cutoff number
---@return moondog.Tensor
local function sinc_kernel(size, cutoff)
  local x, y = filters.offsets(size)
  local count = math.ceil(cutoff * size / 4) + 8
  local angles = (tensors.arange(count):double():reshape(count, 1, 1) + 0.5) * (math.pi / 2 / count)
  local kernel = (angles:sin() ^ 2 * (cutoff * x:hypot(y) * angles:cos()):cos()):sum(1)
  return kernel / kernel:sum()
end

define.pixels {
  name = "RingingOvershoot",
  summary = "Cuts off high frequencies sharply, which leaves ripples beside edges.",
  args = {
    filters.blur_limit { 7, 15 },
    range("cutoff", valid.number(0, math.pi), { math.pi / 4, math.pi / 2 }, "the highest frequency, in radians"),
  },
  make_params = function(self)
    return { size = filters.odd_size(self.blur_limit), cutoff = random.within(self.cutoff) }
  end,
  transform = function(_, picture, params)
    return filters.on_colours("A.RingingOvershoot", picture, sinc_kernel(params.size, params.cutoff))
  end,
}
