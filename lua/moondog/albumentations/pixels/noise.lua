-- Noise that is added to pixels, multiplies them, or replaces them.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local distributions = require "moondog.albumentations.pixels.distributions"
local levels = require "moondog.tensor.levels"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local range = parameters.range

local FINENESS_DOC = "it is made at this share of the size, and enlarged"
local SIGNED_SHARE = valid.number(-1, 1)

--- Adds the same noise to each frame. In uint8 it is cut to whole levels first, as `F.gaussian_noise` does.
---@param who string
---@param picture moondog.Tensor
---@param per_channel boolean
---@param fineness number the share of each side at which the noise is made; at 0 it is one value
---@param make_noise fun(shape: integer[]): moondog.Tensor in shares of white
---@return moondog.Tensor
local function add_noise(who, picture, per_channel, fineness, make_noise)
  local height, width = F.get_size(picture)
  local rows, columns = math.max(1, math.floor(height * fineness)), math.max(1, math.floor(width * fineness))
  local noise = make_noise { per_channel and levels.colour_count(picture) or 1, rows, columns }
  if fineness < 1 and rows * columns > 1 then noise = sampling.resize(noise, { height, width }, "bilinear") end
  if picture.dtype == "uint8" then noise = (noise * 255):trunc() * (1 / 255) end
  return shares.map(who, picture, function(frame) return frame + noise end)
end

define.pixels {
  name = "GaussNoise",
  summary = "Adds Gaussian noise.",
  args = {
    range("std_range", valid.probability, { 0.2, 0.44 }, "the deviation, as a share of white"),
    range("mean_range", SIGNED_SHARE, { 0, 0 }, "the mean, as a share of white"),
    { "per_channel", valid.boolean, default = true, doc = "each channel gets its own" },
    { "noise_scale_factor", valid.probability, default = 1, doc = FINENESS_DOC },
  },
  make_params = function(self)
    return { std = random.within(self.std_range), mean = random.within(self.mean_range), seed = random.seed() }
  end,
  transform = function(self, picture, noise)
    -- That kernel is the fastest, but would give each frame of a clip its own noise.
    if self.per_channel and self.noise_scale_factor == 1 and picture.ndim == 3 then
      levels.warn_if_dim("A.GaussNoise", picture)
      return F.gaussian_noise(picture, noise.mean, noise.std, true, noise.seed)
    end
    return add_noise("A.GaussNoise", picture, self.per_channel, self.noise_scale_factor, function(shape)
      return distributions.normal(shape, noise.seed, noise.mean, noise.std)
    end)
  end,
}

local MEAN_RANGE = range("mean_range", SIGNED_SHARE, { 0, 0 }, "the mean")
local SHAPE = valid.number(1e-6, 1e6)

--- For each `noise_type`, the fields of `noise_params`, and the noise for one number drawn from each `..._range`.
---@type table<string, { args: moondog.Declaration[], make: fun(shape: integer[], drawn: table): moondog.Tensor }>
local NOISES = {
  uniform = {
    args = { { "ranges", valid.list(valid.range(SIGNED_SHARE)), default = { { -0.1, 0.1 } } } },
    make = function(shape, drawn)
      local low, high = core.tensor(drawn.ranges, { dtype = "float32" }):reshape(-1, 2, 1, 1):unbind(2)
      return low + (high - low) * distributions.uniform(shape, drawn.seed)
    end,
  },
  gaussian = {
    args = { MEAN_RANGE, range("std_range", valid.probability, { 0.05, 0.15 }, "the deviation") },
    make = function(shape, drawn) return distributions.normal(shape, drawn.seed, drawn.mean, drawn.std) end,
  },
  laplace = {
    args = { MEAN_RANGE, range("scale_range", valid.probability, { 0.05, 0.15 }, "the mean distance from the mean") },
    make = function(shape, drawn) return drawn.mean + drawn.scale * distributions.laplace(shape, drawn.seed) end,
  },
  beta = {
    args = {
      range("alpha_range", SHAPE, { 0.5, 1.5 }, "the first shape"),
      range("beta_range", SHAPE, { 0.5, 1.5 }, "the second shape"),
      range("scale_range", valid.probability, { 0.1, 0.3 }, "how far it reaches either way"),
    },
    make = function(shape, drawn)
      return drawn.scale * (2 * distributions.beta(shape, drawn.seed, drawn.alpha, drawn.beta) - 1)
    end,
  },
}

local named = valid.such_that("table", "a table such as { std_range = { 0.1, 0.2 } }", function(value)
  return type(value) == "table" and value[1] == nil
end)

--- Uniform noise has one range for all channels, or one for each.
---@param ranges number[][]
---@param picture moondog.Tensor
---@return number[][]
local function ranges_for(ranges, picture)
  local count = levels.colour_count(picture)
  if #ranges > 1 and #ranges < count then
    args.fail("A.AdditiveNoise", "noise_params has %d ranges, and the picture has %d channels", #ranges, count)
  end
  return { table.unpack(ranges, 1, math.min(#ranges, count)) }
end

define.pixels {
  name = "AdditiveNoise",
  summary = "Adds noise of one of four distributions, in shares of white.",
  example = 'A.AdditiveNoise { noise_type = "laplace", spatial_mode = "shared", p = 1 }',
  args = {
    parameters.choice("noise_type", { "uniform", "gaussian", "laplace", "beta" }, "the distribution"),
    parameters.choice("spatial_mode", { "constant", "per_pixel", "shared" },
      "a value is drawn for each channel, for each channel of each pixel, or for each pixel"),
    {
      "noise_params", named, optional = true,
      doc = "for uniform, `ranges`: a list of one, or of one for each channel. For gaussian, `mean_range` and "
        .. "`std_range`. For laplace, `mean_range` and `scale_range`. For beta, `alpha_range`, `beta_range` and "
        .. "`scale_range`",
    },
    { "approximation", valid.probability, default = 1, doc = FINENESS_DOC },
  },
  init = function(self)
    -- A saved pipeline repeats the type among the parameters.
    local same_type = { "noise_type", valid.choice("noise_type", { self.noise_type }), optional = true }
    local declarations = { same_type, table.unpack(NOISES[self.noise_type].args) }
    self.noise_params = args.bind("A.AdditiveNoise's noise_params", declarations, self.noise_params or {})
  end,
  make_params = function(self)
    local drawn = { seed = random.seed() }
    for _, declaration in ipairs(NOISES[self.noise_type].args) do
      local name = declaration[1]:match "(.*)_range$"
      if name then drawn[name] = random.within(self.noise_params[declaration[1]]) end
    end
    return drawn
  end,
  transform = function(self, picture, drawn)
    local ranges = self.noise_params.ranges
    local given = ranges and { seed = drawn.seed, ranges = ranges_for(ranges, picture) } or drawn
    local fineness = self.spatial_mode == "constant" and 0 or self.approximation
    return add_noise("A.AdditiveNoise", picture, self.spatial_mode ~= "shared", fineness, function(shape)
      return NOISES[self.noise_type].make(shape, given)
    end)
  end,
}

define.effect {
  name = "MultiplicativeNoise",
  summary = "Multiplies by random factors.",
  example = "A.MultiplicativeNoise { multiplier = { 0.6, 1.4 }, elementwise = true, p = 1 }",
  args = {
    range("multiplier", valid.number(0, 1e6), { 0.9, 1.1 }, "the factor"),
    { "per_channel", valid.boolean, default = false, doc = "each channel gets its own" },
    { "elementwise", valid.boolean, default = false, doc = "each pixel gets its own" },
  },
  make_params = function(self)
    local is_one = not (self.per_channel or self.elementwise) or self.multiplier[1] == self.multiplier[2]
    return is_one and { factor = random.within(self.multiplier) } or { seed = random.seed() }
  end,
  effect = function(self, frame, params)
    if params.factor then return frame * params.factor end
    local shape, low, high = self.elementwise and frame.shape or { 1, 1, 1 }, table.unpack(self.multiplier)
    local uniform = distributions.uniform({ self.per_channel and #frame or 1, shape[2], shape[3] }, params.seed)
    return frame * (low + (high - low) * uniform)
  end,
}

define.effect {
  name = "SaltAndPepper",
  summary = "Makes random pixels white or black.",
  args = {
    range("amount", valid.probability, { 0.01, 0.06 }, "each pixel's chance to be hit"),
    range("salt_vs_pepper", valid.probability, { 0.4, 0.6 }, "the share of those that become white"),
  },
  make_params = function(self)
    return { amount = random.within(self.amount), salt = random.within(self.salt_vs_pepper), seed = random.seed() }
  end,
  effect = function(_, frame, params)
    local luck = distributions.uniform({ 1, F.get_size(frame) }, params.seed)
    return frame:where(luck:ge(params.amount), luck:lt(params.amount * params.salt):float())
  end,
}
