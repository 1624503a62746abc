-- Light and shade in a fractal pattern, by the diamond-square method.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

local DIAMOND = { { 0.25, 0, 0.25 }, { 0, 0, 0 }, { 0.25, 0, 0.25 } }
local SQUARE = { { 0, 0.25, 0 }, { 0.25, 0, 0.25 }, { 0, 0.25, 0 } }

-- Noise of this amplitude drowns all that was there, so more would only risk an overflow.
local LOUDEST = 1e6

---@param values moondog.Tensor
---@return moondog.Tensor
local function from_0_to_1(values)
  local least, greatest = values:min(), values:max()
  return (values - least) / (greatest > least and greatest - least or 1)
end

--- Puts a new point between each two of a square grid: the mean of its neighbours, with noise. As in Albumentations,
--- the old points get noise too, and a new one whose neighbours are below 0 on the whole stays 0.
---@param grid moondog.Tensor
---@param amplitude number
---@return moondog.Tensor
local function refined(grid, amplitude)
  local old, new = #grid, 2 * #grid - 1
  local function noise(side) return (tensors.rand(side, side) - 0.5) * (2 * amplitude) end
  local spread = tensors.zeros { old, 2, old, 2 }
  spread:select(4, 1):select(2, 1):copy_(grid + noise(old))
  grid = F.crop(spread:reshape(1, 2 * old, 2 * old), 0, 0, new, new)
  local fresh = noise(new)
  for _, neighbours in ipairs { DIAMOND, SQUARE } do
    local mean = F.filter2d(grid, neighbours, "constant")
    grid = grid + (mean + fresh) * mean:gt(0)
  end
  return from_0_to_1(grid[1])
end

--- A pattern from 0 to 1 of the picture's size. It is made with at most `plasma_size` points along the longer side.
---@param self table
---@param height integer
---@param width integer
---@return moondog.Tensor
local function plasma(self, height, width)
  local scale = math.min(self.plasma_size / math.max(height, width), 1)
  local rows, columns = math.ceil(height * scale - 1e-6), math.ceil(width * scale - 1e-6)
  local grid, amplitude = tensors.rand(3, 3) * 2 - 1, 1
  while #grid < math.max(rows, columns) do
    grid, amplitude = refined(grid, amplitude), math.min(amplitude * self.roughness, LOUDEST)
  end
  local pattern = from_0_to_1(F.crop(grid:unsqueeze(1), 0, 0, rows, columns))
  return F.resize(pattern, { height, width })
end

--- Adds a transform whose `effect` is given the pattern after its other arguments. All frames share one.
---@param spec table
local function define_plasma(spec)
  local draw, declarations = spec.make_params, spec.args
  declarations[#declarations + 1] = {
    "plasma_size", valid.integer(1), default = 256,
    doc = "the most points along a side of the pattern, which is enlarged for a greater picture",
  }
  declarations[#declarations + 1] = {
    "roughness", valid.number(0), default = 3,
    doc = "the strength of each finer scale against the last: 0.5 gives clouds, and 1 or more gives grain",
  }
  function spec.make_params(self)
    local params = draw(self)
    params.seed = random.seed()
    return params
  end
  function spec.transform(self, picture, params)
    if picture:numel() == 0 then return picture end
    local pattern = random.from_seed(params.seed, plasma, self, F.get_size(picture))
    return shares.map(spec.name, picture, function(frame) return spec.effect(frame, params, pattern) end)
  end
  define.pixels(spec)
end

define_plasma {
  name = "PlasmaBrightnessContrast",
  summary = "Changes brightness and contrast by amounts that follow a fractal pattern.",
  example = "A.PlasmaBrightnessContrast { brightness_range = { 0.4, 0.5 }, roughness = 0.5, p = 1 }",
  args = {
    range("brightness_range", valid.number(-1, 1), { -0.3, 0.3 }, "the greatest offset, as a share of white"),
    range("contrast_range", valid.number(-1, 1), { -0.3, 0.3 }, "the greatest gain less 1"),
  },
  make_params = function(self)
    return { brightness = random.within(self.brightness_range), contrast = random.within(self.contrast_range) }
  end,
  effect = function(frame, params, pattern)
    frame = (frame + params.brightness * pattern):clamp(0, 1)
    return frame + (frame - frame:mean()) * (params.contrast * pattern)
  end,
}

define_plasma {
  name = "PlasmaShadow",
  summary = "Darkens the picture in a fractal pattern.",
  example = "A.PlasmaShadow { roughness = 0.5, p = 1 }",
  args = { range("shadow_intensity_range", valid.probability, { 0.3, 0.7 }, "the most light that it takes") },
  make_params = function(self) return { intensity = random.within(self.shadow_intensity_range) } end,
  effect = function(frame, params, pattern) return frame * (1 - params.intensity * pattern) end,
}
