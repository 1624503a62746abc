-- The filters and arguments that blurs and sharpeners share.
local F = require "moondog.functional"
local core = require "moondog.core"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

local filters = {}

--- For `widen`: a number x stands for the range from `low` to x.
---@param low number
---@return fun(high: number): number, number
function filters.from(low)
  return function(high) return low, high end
end

--- The parameter `blur_limit`, for `filters.odd_size`.
---@param default integer[]
---@return moondog.Declaration
function filters.blur_limit(default)
  return parameters.range("blur_limit", valid.integer(0, 255), default,
    "the range of the kernel's odd size, or a number x for 3 to x", function(most) return math.min(3, most), most end)
end

--- Draws a size of at least 3. An even limit goes up to the next odd one.
---@param limits integer[]
---@return integer
function filters.odd_size(limits)
  return 2 * random.integer(math.max(limits[1] // 2, 1), math.max(limits[2] // 2, 1)) + 1
end

--- How far right and down each weight of a square kernel lies from its middle, as a row and a column.
---@param size integer
---@return moondog.Tensor x, moondog.Tensor y
function filters.offsets(size)
  local steps = tensors.arange(size):double() - size // 2
  return steps:unsqueeze(1), steps:unsqueeze(2)
end

-- OpenCV's Gaussians for a deviation of 0, in 256ths.
local SMALL_GAUSSIANS = {
  [1] = { 256 },
  [3] = { 64, 128, 64 },
  [5] = { 16, 64, 96, 64, 16 },
  [7] = { 8, 28, 56, 72, 56, 28, 8 },
  [9] = { 4, 13, 30, 51, 60, 51, 30, 13, 4 },
}

--- Blurs as `cv2.GaussianBlur` does, where a `sigma` of 0 stands for one that suits the size.
---@param picture moondog.Tensor
---@param size integer
---@param sigma number
---@return moondog.Tensor
function filters.gaussian(picture, size, sigma)
  if sigma > 0 then return F.gaussian_blur(picture, size, sigma) end
  if not SMALL_GAUSSIANS[size] then return F.gaussian_blur(picture, size) end
  local row = core.tensor({ SMALL_GAUSSIANS[size] }) / 256
  return F.filter2d(F.filter2d(picture, row), row:t())
end

--- Applies a kernel that changes brightness or overshoots. The result stays in the range, and alpha is left alone.
---@param who string
---@param picture moondog.Tensor
---@param kernel moondog.Tensor|number[][]
---@return moondog.Tensor
function filters.on_colours(who, picture, kernel)
  local saturates = picture.dtype == "uint8" and picture.range[1] == 0 and picture.range[2] == 255
  if saturates and not picture.alpha then return F.filter2d(picture, kernel) end
  return shares.map(who, picture, function(frame) return F.filter2d(frame, kernel) end)
end

return filters
