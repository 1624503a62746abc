-- torchvision's transforms that sample the picture at new positions.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions
local angles = valid.range(valid.number(), valid.either_way)
local NEAREST, BILINEAR = args.of(F.rotate, "interpolation"), args.of(F.perspective, "interpolation")
local CENTER = args.of(F.rotate, "center")

define {
  name = "RandomRotation",
  summary = "Turns by a random angle.",
  example = "T.RandomRotation(30, { interpolation = \"bilinear\" })",
  args = {
    { "degrees", angles, doc = "the range of the angle, counter-clockwise, or the most either way" },
    NEAREST,
    args.of(F.rotate, "expand"),
    CENTER,
    fill.declaration,
  },
  geometric = true,
  make_params = function(self) return { angle = random.within(self.degrees) } end,
  transform = function(self, leaf, params)
    return F.rotate(leaf, params.angle, self.interpolation, self.expand, self.center, fill.of(self.fill, leaf))
  end,
}

local two_or_four = valid.list(valid.number(-90, 90), 2, 4)

---@type moondog.Validator
local shears = {
  type = "number|number[]",
  check = function(value, who)
    local list, complaint = two_or_four.check(type(value) == "number" and { -value, value } or value, who)
    if complaint or list[1] <= list[2] and (list[3] or 0) <= (list[4] or 0) then return list, complaint end
    return nil, "a number that is not negative, or one or two ranges from low to high"
  end,
}

---@param most number
---@return integer
local function draw_shift(most) return rounding.round(random.uniform(-most, most)) end

define {
  name = "RandomAffine",
  summary = "Shears, turns, scales and shifts at random, on the same canvas.",
  example = "T.RandomAffine(15, { translate = { 0.1, 0.1 }, scale = { 0.8, 1.2 }, shear = 5 })",
  args = {
    { "degrees", angles, doc = "the range of the angle, clockwise, or the most either way" },
    { "translate", valid.pair(valid.probability), optional = true,
      doc = "the most to shift either way, as shares of the width and of the height" },
    { "scale", valid.range(valid.positive), optional = true, doc = "the range of the factor" },
    { "shear", shears, optional = true,
      doc = "degrees along x: the most either way, or a range, which one for y may follow" },
    NEAREST,
    fill.declaration,
    CENTER,
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("RandomAffine", leaves)
    local translate, shear = self.translate, self.shear
    return {
      angle = random.within(self.degrees),
      translate = translate and { draw_shift(translate[1] * width), draw_shift(translate[2] * height) } or { 0, 0 },
      scale = self.scale and random.within(self.scale) or 1,
      shear = { shear and random.within(shear) or 0, shear and shear[3] and random.uniform(shear[3], shear[4]) or 0 },
    }
  end,
  transform = function(self, leaf, params)
    return F.affine(leaf, params.angle, params.translate, params.scale, params.shear, self.interpolation,
      fill.of(self.fill, leaf), self.center)
  end,
}

---@param corners number[][] clockwise
---@return boolean
local function is_convex(corners)
  for i, a in ipairs(corners) do
    local b, c = corners[i % 4 + 1], corners[(i + 1) % 4 + 1]
    if (b[1] - a[1]) * (c[2] - b[2]) <= (b[2] - a[2]) * (c[1] - b[1]) then return false end
  end
  return true
end

--- Corners that are not convex would tear the picture along a horizon, so those are drawn again.
---@param scale number
---@param height integer
---@param width integer
---@return table|false
local function draw_corners(scale, height, width)
  local start = { { 0, 0 }, { width - 1, 0 }, { width - 1, height - 1 }, { 0, height - 1 } }
  local most = { math.floor(scale * (width // 2)), math.floor(scale * (height // 2)) }
  for _ = 1, 10 do
    local moved = {}
    for i, corner in ipairs(start) do
      local x, y = random.integer(0, most[1]), random.integer(0, most[2])
      moved[i] = { math.abs(corner[1] - x), math.abs(corner[2] - y) }
    end
    if is_convex(moved) then return { startpoints = start, endpoints = moved } end
  end
  return false
end

define {
  name = "RandomPerspective",
  summary = "Moves each corner inwards at random, as if the picture were seen at a slant.",
  example = "T.RandomPerspective { distortion_scale = 0.3, p = 1 }",
  args = {
    { "distortion_scale", valid.probability, default = 0.5, doc = "the most of the way to the middle" },
    { "p", valid.probability, default = 0.5, doc = "the chance of a change" },
    BILINEAR,
    fill.declaration,
  },
  geometric = true,
  make_params = function(self, leaves)
    return random.chance(self.p) and draw_corners(self.distortion_scale, query.size("RandomPerspective", leaves))
  end,
  transform = function(self, leaf, params)
    return F.perspective(leaf, params.startpoints, params.endpoints, self.interpolation, fill.of(self.fill, leaf))
  end,
}

--- One axis of a displacement: blurred noise, 1 x H x W.
---@param self table
---@param axis integer
---@param height integer
---@param width integer
---@return moondog.Tensor
local function draw_displacement(self, axis, height, width)
  local noise = tensors.rand { 1, height, width } - 0.5
  if self.sigma[axis] > 0 then
    -- An axis with no sigma of its own is not blurred along: any tiny one gives that kernel.
    local sigma = { math.max(self.sigma[1], 1e-3), math.max(self.sigma[2], 1e-3) }
    noise = F.gaussian_blur(noise, math.floor(8 * self.sigma[axis] + 1) | 1, sigma)
  end
  return noise * (2 * self.alpha[axis] / (axis == 1 and width or height))
end

define {
  name = "ElasticTransform",
  summary = "Moves pixels by a smooth random field, as if seen through water.",
  example = "T.ElasticTransform { alpha = 30, sigma = 4 }",
  args = {
    { "alpha", valid.pair(valid.number(), valid.twice), default = 50, doc = "the strength, or one for x and for y" },
    { "sigma", valid.pair(valid.number(0, 1000), valid.twice), default = 5,
      doc = "the smoothness in pixels, or one for x and for y" },
    BILINEAR,
    fill.declaration,
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("ElasticTransform", leaves)
    local planes = { draw_displacement(self, 1, height, width), draw_displacement(self, 2, height, width) }
    return { displacement = tensors.stack(planes):permute(2, 3, 4, 1) }
  end,
  transform = function(self, leaf, params)
    return F.elastic(leaf, params.displacement, self.interpolation, fill.of(self.fill, leaf))
  end,
}
