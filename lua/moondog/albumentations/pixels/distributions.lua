-- Tensors of independent random values. Each is decided by a seed, so that all pictures of a sample can share it.
-- None rejects draws, which would need a loop for each pixel.
local F = require "moondog.functional"
local core = require "moondog.core"
local random = require "moondog.pipeline.random"

local tensors = core.tensor_functions

local distributions = {}

--- From 0 to below 1.
---@param shape integer[]
---@param seed integer
---@return moondog.Tensor
function distributions.uniform(shape, seed) return random.from_seed(seed, tensors.rand, shape) end

--- The very values that `F.gaussian_noise` adds to a picture of this shape, for this seed.
---@param shape integer[] C x H x W
---@param seed integer
---@param mean number
---@param deviation number
---@return moondog.Tensor
function distributions.normal(shape, seed, mean, deviation)
  return F.gaussian_noise(tensors.zeros(shape), mean, deviation, false, seed)
end

--- With a mean of 0 and a scale of 1.
---@param shape integer[]
---@param seed integer
---@return moondog.Tensor
function distributions.laplace(shape, seed)
  local signed = 2 * distributions.uniform(shape, seed) - (1 - 2 ^ -24) -- never -1, whose logarithm is infinite
  return signed:sign() * (1 - signed:abs()):log()
end

local QUANTILES = 1024

--- The middles of equally likely slices of a beta distribution. They are found in the logit, where the density is one
--- smooth hill for any shape.
---@param alpha number
---@param beta number
---@return moondog.Tensor
local function beta_quantiles(alpha, beta)
  local peak, spread = math.log(alpha / beta), math.sqrt(1 / alpha + 1 / beta)
  local first, last = peak - 6 * spread - 8 / alpha, peak + 6 * spread + 8 / beta
  local step = (last - first) / QUANTILES
  local middles = first + step * (tensors.arange(QUANTILES):double() + 0.5)
  local logarithms = alpha * middles - (alpha + beta) * (middles:clamp_min(0) + middles:abs():neg():exp():log1p())
  local density = (logarithms - logarithms:max()):exp()
  local below, cell, logits = (density:cumsum(1) * (QUANTILES / density:sum())):tolist(), 1, {}
  below[0] = 0
  for i = 1, QUANTILES do
    while below[cell] < i - 0.5 do cell = cell + 1 end
    logits[i] = first + step * (cell - (below[cell] - i + 0.5) / (below[cell] - below[cell - 1]))
  end
  return core.tensor(logits, { dtype = "float32" }):sigmoid()
end

--- From 0 to 1. The quantiles are a picture of one row, which is read at random columns.
---@param shape integer[] C x H x W
---@param seed integer
---@param alpha number
---@param beta number
---@return moondog.Tensor
function distributions.beta(shape, seed, alpha, beta)
  local quantiles = beta_quantiles(alpha, beta):reshape(1, 1, QUANTILES)
  local columns = distributions.uniform({ shape[1] * shape[2], shape[3] }, seed) * QUANTILES - 0.5
  return F.remap(quantiles, columns, tensors.zeros { 1, 1 }, { padding_mode = "edge" }):reshape(shape)
end

-- From this mean on, a skewed normal has the cumulative chances of the counts to within 0.003.
local LARGE_MEAN = 6

--- Counts of events. Small ones are exact: they tell how many of the cumulative chances a uniform value exceeds.
---@param shape integer[] C x H x W
---@param seed integer
---@param mean moondog.Tensor it broadcasts to the shape
---@param greatest_mean number
---@param enough number counts above this need not be told apart
---@return moondog.Tensor
function distributions.poisson(shape, seed, mean, greatest_mean, enough)
  local small_mean = math.min(greatest_mean, LARGE_MEAN)
  local rarest = math.ceil(small_mean + 5 * math.sqrt(small_mean)) + 2
  local chance, count = mean:neg():exp(), tensors.zeros { 1, 1, 1 }
  local left = distributions.uniform(shape, seed)
  for k = 1, math.ceil(math.min(enough, rarest)) do
    left = left - chance
    count, chance = count + left:ge(0), chance * mean * (1 / k)
  end
  if greatest_mean <= LARGE_MEAN or enough <= rarest then return count end
  local z = distributions.normal(shape, seed, 0, 1)
  return count:where(mean:lt(LARGE_MEAN), (mean + mean:sqrt() * z + (z * z - 1) / 6):round():clamp_min(0))
end

return distributions
