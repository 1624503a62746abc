-- Smooth fields of displacements. A field is 2 x H x W: how far right of itself each pixel is read, and how far below.
--
-- What changes slowly is computed for cells of many pixels, and enlarged. A coarse field has a ring of cells around
-- those that cover the picture, so that its slope carries on to the edge.
local F = require "moondog.functional"
local core = require "moondog.core"
local rounding = require "moondog.pipeline.rounding"

local tensors = core.tensor_functions

local fields = {}

local CELLS_BETWEEN_POINTS = 32 -- so that a field is nearly straight across one
local POINTS_AT_ONCE = 8 -- each takes a plane of memory

--- The maps for `F.remap`.
---@param field moondog.Tensor
---@return moondog.Tensor map_x, moondog.Tensor map_y
function fields.maps(field)
  local x, y = tensors.coordinates(field)
  return x + field[1], y + field[2]
end

---@param coarse moondog.Tensor with its ring
---@param cell number[] the height and width of a cell, in pixels
---@param height integer
---@param width integer
---@return moondog.Tensor
function fields.enlarge(coarse, cell, height, width)
  local size = { rounding.round(coarse:size(2) * cell[1]), rounding.round(coarse:size(3) * cell[2]) }
  local large = F.resize(coarse, size, "bilinear", nil, false)
  return F.crop(large, rounding.round(cell[1]), rounding.round(cell[2]), height, width)
end

--- The field of a formula that is smooth between the points of a grid over the picture.
---@param formula fun(x: moondog.Tensor, y: moondog.Tensor): moondog.Tensor of columns 1 x W, and rows H x 1
---@param grid integer[] the rows and columns of points
---@param height integer
---@param width integer
---@return moondog.Tensor
function fields.of_formula(formula, grid, height, width)
  local cell, middles = {}, {}
  for axis, length in ipairs { height, width } do
    cell[axis] = math.max(length // ((grid[axis] - 1) * CELLS_BETWEEN_POINTS), 1)
    local numbers = tensors.arange(-1, math.ceil(length / cell[axis]) + 1, { dtype = "float32" })
    middles[axis] = (numbers + 0.5) * cell[axis] - 0.5
  end
  return fields.enlarge(formula(middles[2]:unsqueeze(1), middles[1]:unsqueeze(2)), cell, height, width)
end

--- At each position, the sum over all points of their values times a function of the distance to them.
---@param x moondog.Tensor 1 x W
---@param y moondog.Tensor H x 1
---@param points moondog.Tensor 2 x N
---@param values moondog.Tensor C x N
---@param weigh fun(squared_distance: moondog.Tensor): moondog.Tensor
---@return moondog.Tensor sums C x H x W
function fields.radial_sums(x, y, points, values, weigh)
  local sums = tensors.zeros(1)
  for first = 1, points:size(2), POINTS_AT_ONCE do
    local count = math.min(POINTS_AT_ONCE, points:size(2) - first + 1)
    local own_x, own_y = points:narrow(2, first, count):reshape(2, count, 1, 1):unbind(1)
    local weights = weigh((x - own_x) ^ 2 + (y - own_y) ^ 2)
    sums = values:narrow(2, first, count):matmul(weights:reshape(count, -1)):add_(sums)
  end
  return sums:reshape(-1, #y, x:size(2))
end

--- The points of an even grid from (0, 0) to (`right`, `bottom`), row by row.
---@param rows integer
---@param columns integer
---@param right number
---@param bottom number
---@return moondog.Tensor points 2 x N
function fields.grid(rows, columns, right, bottom)
  local x, y = tensors.linspace(0, right, columns):unsqueeze(1), tensors.linspace(0, bottom, rows):unsqueeze(2)
  return tensors.stack { x:expand(rows, columns), y:expand(rows, columns) }:reshape(2, -1)
end

return fields
