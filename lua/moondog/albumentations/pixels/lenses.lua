-- Effects of glass and lenses. They read pixels from elsewhere, but objects stay where their labels are, so each result
-- is given the placement of its input.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local filters = require "moondog.albumentations.pixels.filters"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

--- Lets each pixel take the value of one nearby. With `in_turn` they do so one after another from the bottom right, so
--- that some take what has moved already, and clumps form. Such chains are followed for three moves. As in ImageNet-C,
--- the rim then stays.
---@param picture moondog.Tensor
---@param reach integer
---@param in_turn boolean
---@return moondog.Tensor
local function scatter(picture, reach, in_turn)
  local x, y = tensors.coordinates(picture)
  local dx, dy = ((2 * tensors.rand(x.shape) - 1) * reach):round(), ((2 * tensors.rand(x.shape) - 1) * reach):round()
  if in_turn then
    local height, width = F.get_size(picture)
    local is_inside = x:ge(reach) & x:lt(width - reach) & y:ge(reach) & y:lt(height - reach)
    dx, dy = dx * is_inside, dy * is_inside
  end
  local function read(source) return F.remap(source, x + dx, y + dy, "nearest", { padding_mode = "symmetric" }) end
  local once = read(picture)
  if not in_turn then return once end
  local has_moved = dy:gt(0) | (dy:eq(0) & dx:gt(0))
  return read(read(once):where(has_moved, once)):where(has_moved, once)
end

define.pixels {
  name = "GlassBlur",
  summary = "Scatters pixels between two blurs, as frosted glass does.",
  args = {
    { "sigma", valid.number(0, 1000), default = 0.7, doc = "the deviation of the blurs" },
    { "max_delta", valid.integer(1, 1 << 16), default = 4, doc = "how many pixels one round moves a pixel, at most" },
    { "iterations", valid.integer(1, 100), default = 2, doc = "the number of rounds" },
    parameters.choice("mode", { "fast", "exact" }, '"exact" moves pixels in turn, which makes coarser grains'),
  },
  make_params = function() return { seed = random.seed() } end,
  transform = function(self, picture, params)
    local size = rounding.round(6 * self.sigma + 1) | 1
    local result = filters.gaussian(picture:as_tensor(), size, self.sigma)
    for round = 1, self.iterations do
      result = random.from_seed(params.seed + round, scatter, result, self.max_delta, self.mode == "exact")
    end
    result = filters.gaussian(core.with_range(core.wrap(result, picture), picture), size, self.sigma)
    return core.with_placement(result, picture)
  end,
}

---@param picture moondog.Tensor
---@param height integer
---@param width integer
---@return moondog.Tensor
local function middle_of(picture, height, width)
  return F.crop(picture, (picture:size(-2) - height) // 2, (picture:size(-1) - width) // 2, height, width)
end

--- Zooms in on the middle, and keeps the size.
---@param picture moondog.Tensor
---@param factor number
---@return moondog.Tensor
local function enlarged(picture, factor)
  local height, width = F.get_size(picture)
  local rows, columns = math.ceil(height / factor), math.ceil(width / factor)
  local size = { math.max(height, math.floor(rows * factor)), math.max(width, math.floor(columns * factor)) }
  return middle_of(sampling.resize(middle_of(picture, rows, columns), size, "bilinear"), height, width)
end

-- A step near 0 would take any time, and more copies than this do not change their mean visibly.
local MOST_ZOOMS = 256

define.pixels {
  name = "ZoomBlur",
  summary = "Takes the mean of ever more enlarged copies, as zooming during the exposure does.",
  example = "A.ZoomBlur { max_factor = { 1.15, 1.3 }, p = 1 }",
  args = {
    range("max_factor", valid.number(1, 1000), { 1, 1.31 }, "the enlargement at the end, or x for 1 to x",
      filters.from(1)),
    range("step_factor", valid.number(0, 1000), { 0.01, 0.03 },
      "how much it grows from copy to copy, or x for 0 to x. It is raised if there would be over 256", filters.from(0)),
  },
  make_params = function(self)
    local step, most = random.within(self.step_factor), random.within(self.max_factor)
    step = math.max(step, (most - 1) / MOST_ZOOMS, 1e-6)
    return { step = step, count = math.ceil((math.max(most, 1 + step) - 1) / step) }
  end,
  transform = function(_, picture, zoom)
    local total = picture:float() * 2 -- the picture, and the copy that is enlarged by 1
    for i = 1, zoom.count - 1 do total = total + enlarged(picture, 1 + i * zoom.step) end
    local mean = total / (zoom.count + 1)
    mean = (picture:is_floating_point() and mean or mean:round()):to(picture.dtype)
    return core.with_placement(core.with_range(core.wrap(mean, picture), picture), picture)
  end,
}

---@param value number
---@param model number
---@return number
local function signed_like(value, model) return value * model < 0 and -value or value end

define.pixels {
  name = "ChromaticAberration",
  summary = "Bends the red and the blue channel as lenses do, which gives colour fringes towards the corners.",
  example = "A.ChromaticAberration { primary_distortion_limit = { 0.2, 0.3 }, p = 1 }",
  rgb = true,
  args = {
    range("primary_distortion_limit", valid.number(-1e6, 1e6), { -0.02, 0.02 },
      "the factor of the radius squared, in shares of the sides; or x for -x to x", valid.either_way),
    range("secondary_distortion_limit", valid.number(-1e6, 1e6), { -0.05, 0.05 },
      "the factor of its fourth power, which takes the sign of the first", valid.either_way),
    parameters.choice("mode", { "green_purple", "red_blue", "random" },
      "red and blue bend the same way, opposite ways, or each its own"),
    sampling.WARP_INTERPOLATION,
  },
  make_params = function(self)
    local red, blue = random.within(self.primary_distortion_limit), random.within(self.primary_distortion_limit)
    if self.mode ~= "random" then blue = signed_like(blue, self.mode == "red_blue" and -red or red) end
    local function lens(primary)
      return { primary, signed_like(random.within(self.secondary_distortion_limit), primary) }
    end
    return { red = lens(red), blue = lens(blue) }
  end,
  transform = function(self, picture, lenses)
    local height, width = F.get_size(picture)
    local x, y = tensors.coordinates(picture)
    local dx, dy = x - width / 2, y - height / 2
    local square = (dx / width) ^ 2 + (dy / height) ^ 2
    local channels = { picture:split(1, -3) }
    for channel, lens in pairs { [1] = lenses.red, [3] = lenses.blue } do
      local stretch = square * (lens[1] + lens[2] * square)
      channels[channel] = F.remap(channels[channel], x + dx * stretch, y + dy * stretch, self.interpolation,
        { padding_mode = "edge" })
    end
    return core.with_placement(core.with_range(core.wrap(tensors.cat(channels, -3), picture), picture), picture)
  end,
}
