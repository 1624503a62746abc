-- The arguments and formulas that weather, sunlight and stains share.
local F = require "moondog.functional"
local core = require "moondog.core"
local distributions = require "moondog.albumentations.pixels.distributions"
local valid = require "moondog.args.validators"

local scenery = {}

scenery.rgb = valid.list(valid.number(0, 255), 3)

--- A part of the picture, as shares of its sides.
---@param name string
---@param default number[]
---@param what string
---@return moondog.Declaration
function scenery.region(name, default, what)
  local sides = valid.list(valid.probability, 4)
  local function check(value, who)
    local region, complaint = sides.check(value, who)
    if complaint or region[1] <= region[3] and region[2] <= region[4] then return region, complaint end
    return nil, "{ left, top, right, bottom }, with left before right and top before bottom"
  end
  return {
    name, { type = sides.type, check = check }, default = default,
    doc = what .. ": left, top, right and bottom, as shares of the picture",
  }
end

--- A region's first column and row, and its width and height, in pixels. It has one pixel at least.
---@param region number[]
---@param height integer
---@param width integer
---@return integer left, integer top, integer across, integer down
function scenery.in_pixels(region, height, width)
  local left = math.min(math.floor(region[1] * width), width - 1)
  local top = math.min(math.floor(region[2] * height), height - 1)
  return left, top, math.max(math.floor(region[3] * width) - left, 1), math.max(math.floor(region[4] * height) - top, 1)
end

--- Levels of 255 as shares of white that broadcast over a frame.
---@param colour number[]
---@param frame moondog.Tensor
---@return moondog.Tensor
function scenery.tint(colour, frame)
  return (core.tensor(colour, { dtype = "float32" }):reshape(3, 1, 1) / 255):to(frame.device)
end

--- A Gaussian blur that reaches three deviations.
---@param picture moondog.Tensor
---@param sigma number
---@return moondog.Tensor
function scenery.soften(picture, sigma)
  return sigma > 0 and F.gaussian_blur(picture, 2 * math.ceil(3 * sigma) + 1, sigma) or picture
end

--- One plane of Gaussian noise, blurred by `sigma`.
---@param frame moondog.Tensor gives the height, the width and the device
---@param seed integer
---@param mean number
---@param deviation number before the blur
---@param sigma number
---@return moondog.Tensor
function scenery.mottle(frame, seed, mean, deviation, sigma)
  return scenery.soften(distributions.normal({ 1, F.get_size(frame) }, seed, mean, deviation), sigma):to(frame.device)
end

--- HSL's lightness.
---@param frame moondog.Tensor
---@return moondog.Tensor
function scenery.lightness(frame) return (frame:amax(1, true) + frame:amin(1, true)) * 0.5 end

--- Gives a frame another lightness. HSL's hue and saturation stay, so colours spread in proportion to the room that
--- their lightness leaves towards black and white.
---@param frame moondog.Tensor
---@param old moondog.Tensor
---@param new moondog.Tensor
---@return moondog.Tensor
function scenery.relight(frame, old, new)
  return new + (frame - old) * (new:minimum(1 - new) / old:minimum(1 - old):clamp_min(1e-6))
end

return scenery
