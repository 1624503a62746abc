-- Warps that move the points of a grid at random, and differ in how the pixels between those follow.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local fields = require "moondog.albumentations.geometry.fields"
local moves = require "moondog.transforms.moves"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

local TINY = 1e-12 -- keeps the distance of a point to itself from 0

-- ---- GridElasticDeform

--- Each pixel's displacement is bilinear between the corners of its cell.
---@param params { shifts: moondog.Tensor, height: integer, width: integer }
---@return moondog.Tensor, moondog.Tensor
local function cell_maps(params)
  local corners = F.pad(params.shifts, 1) -- those on the picture's edge stay
  local x = tensors.linspace(0, corners:size(3) - 1, params.width):unsqueeze(1)
  local y = tensors.linspace(0, corners:size(2) - 1, params.height):unsqueeze(2)
  return fields.maps(F.remap(corners, x, y))
end

define.geometry(moves.by_maps(cell_maps, {
  name = "GridElasticDeform",
  summary = "Moves the inner corners of a grid at random. The picture's edge stays where it is.",
  example = "A.GridElasticDeform({ 4, 4 }, 8)",
  p = 1,
  args = {
    { "num_grid_xy", valid.pair(valid.integer(2, 1000)), doc = "the cells across and down" },
    { "magnitude", valid.integer(1), doc = "the most pixels that a corner moves along each axis" },
    sampling.WARP_INTERPOLATION,
    parameters.MASK_INTERPOLATION,
  },
  init = function(self) self.border_mode, self.fill = "constant", 0 end,
  make_params = function(self, leaves)
    local height, width = query.size("A.GridElasticDeform", leaves)
    local shape = { 2, self.num_grid_xy[2] - 1, self.num_grid_xy[1] - 1 }
    local shifts = tensors.randint(-self.magnitude, self.magnitude + 1, shape):float()
    return { height = height, width = width, shifts = shifts }
  end,
}))

-- ---- PiecewiseAffine

--- Whatever its name says, Albumentations reads each pixel at the mean of all moved points, weighted by the inverse
--- square of the distance, as Shepard did. That draws the picture towards the points even where none has moved.
---@param params { shifts: moondog.Tensor, height: integer, width: integer }
---@return moondog.Tensor, moondog.Tensor
local function shepard_maps(params)
  local rows, columns = F.get_size(params.shifts)
  local right, bottom = params.width - 1, params.height - 1
  local points = fields.grid(rows, columns, right, bottom)
  local moved = (points + params.shifts:flatten(2)):clamp(0):minimum(core.tensor { { right }, { bottom } })
  local values = tensors.cat { moved, tensors.ones(1, rows * columns) }
  return fields.maps(fields.of_formula(function(x, y)
    local sums = fields.radial_sums(x, y, points, values, function(squared) return 1 / (squared + TINY) end)
    return tensors.stack { sums[1] / sums[3] - x, sums[2] / sums[3] - y }
  end, { rows, columns }, params.height, params.width))
end

local POINTS = valid.integer(2, 32) -- the time grows with their product

define.geometry(moves.by_maps(shepard_maps, {
  name = "PiecewiseAffine",
  summary = "Makes the picture bulge around the points of a grid, and moves those at random.",
  args = {
    parameters.range("scale", valid.number(0, 1e6), { 0.03, 0.05 },
      "the range of three deviations of a point's shift, as a share of the shorter side",
      function(most) return 0, most end),
    parameters.range("nb_rows", POINTS, { 4, 4 }, "the range of the rows of points"),
    parameters.range("nb_cols", POINTS, { 4, 4 }, "the range of the columns of points"),
    sampling.WARP_INTERPOLATION,
    parameters.MASK_INTERPOLATION,
    { "absolute_scale", valid.boolean, default = false, doc = "`scale` is in pixels" },
    parameters.KEYPOINT_REMAPPING_METHOD,
    define.chance(0.5),
    parameters.BORDER_MODE,
    parameters.FILL,
    parameters.FILL_MASK,
  },
  make_params = function(self, leaves)
    local height, width = query.size("A.PiecewiseAffine", leaves)
    local shape = { 2, random.integer(table.unpack(self.nb_rows)), random.integer(table.unpack(self.nb_cols)) }
    local deviation = random.within(self.scale) / 3 * (self.absolute_scale and 1 or math.min(height, width))
    return { height = height, width = width, shifts = tensors.randn(shape) * deviation }
  end,
}))

-- ---- ThinPlateSpline

--- Bookstein's kernel: r^2 log r^2.
---@param squared moondog.Tensor
---@return moondog.Tensor
local function plate_kernel(squared) return squared * (squared + TINY):log() end

--- By Gauss and Jordan's elimination, with the largest pivot of each column.
---@param matrix moondog.Tensor
---@return moondog.Tensor
local function inverse_of(matrix)
  local count = #matrix
  local both = tensors.cat({ matrix, tensors.eye(count):double() }, 2)
  for i = 1, count do
    local best = i - 1 + both[{ { i, count }, i }]:abs():argmax()
    local pivot = both[best] / both[{ best, i }]
    both[best] = both[i]
    both:sub_(both:narrow(2, i, 1) * pivot)
    both[i] = pivot
  end
  return both:narrow(2, count + 1, count)
end

--- The control points in the unit square, and the matrix that takes their shifts to the spline's weights and its three
--- affine terms. Albumentations' weights are those for the kernel r^4 log r^2, so its spline overshoots the points:
--- about five times with 4 on a side. Ranges that were tuned there count on that.
---@param side integer
---@return moondog.Tensor points 2 x N
---@return moondog.Tensor solution N x (N + 3)
local function prepare_plate(side)
  local points = fields.grid(side, side, 1, 1):double()
  if side == 2 then points = tensors.cat({ points, tensors.full({ 2, 1 }, 0.5):double() }, 2) end
  local count = points:size(2)
  local squared = ((points:unsqueeze(2) - points:unsqueeze(3)) ^ 2):sum(1) --[[@as moondog.Tensor]]
  local affine = tensors.cat { points, tensors.ones(1, count):double() }
  local system = tensors.cat {
    tensors.cat({ squared * plate_kernel(squared), affine:t() }, 2),
    tensors.cat({ affine, tensors.zeros(3, 3):double() }, 2),
  }
  return points:float(), inverse_of(system):narrow(1, 1, count):float()
end

---@param params { points: moondog.Tensor, terms: moondog.Tensor, side: integer, height: integer, width: integer }
---@return moondog.Tensor, moondog.Tensor
local function plate_maps(params)
  local height, width, count = params.height, params.width, params.points:size(2)
  local terms = params.terms * core.tensor { { width }, { height } }
  local by_x, by_y, constant = terms:narrow(2, count + 1, 3):reshape(2, 3, 1, 1):unbind(2)
  return fields.maps(fields.of_formula(function(x, y)
    x, y = x / width, y / height
    return fields.radial_sums(x, y, params.points, terms, plate_kernel) + (by_x * x + by_y * y + constant)
  end, { params.side + 1, params.side + 1 }, height, width))
end

define.geometry(moves.by_maps(plate_maps, {
  name = "ThinPlateSpline",
  summary = "Bends the picture as a thin plate that is pushed at the points of a grid.",
  example = "A.ThinPlateSpline { scale_range = { 0.05, 0.1 }, p = 1 }",
  args = {
    parameters.range("scale_range", valid.probability, { 0.2, 0.4 },
      "the range of ten deviations of a point's shift, as a share of the side"),
    { "num_control_points", valid.integer(2, 16), default = 4, doc = "along each side; more bend far more strongly" },
    sampling.WARP_INTERPOLATION,
    parameters.MASK_INTERPOLATION,
    parameters.KEYPOINT_REMAPPING_METHOD,
    define.chance(0.5),
    parameters.BORDER_MODE,
    parameters.FILL,
    parameters.FILL_MASK,
  },
  init = function(self) self.points, self.solution = prepare_plate(self.num_control_points) end,
  make_params = function(self, leaves)
    local height, width = query.size("A.ThinPlateSpline", leaves)
    local shifts = tensors.randn(self.points.shape) * (random.within(self.scale_range) / 10)
    return {
      height = height, width = width, side = self.num_control_points, points = self.points,
      terms = shifts:matmul(self.solution),
    }
  end,
}))
