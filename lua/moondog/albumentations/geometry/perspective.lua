-- The warp that shows a picture at a slant.
local define = require "moondog.albumentations.define"
local matrices = require "moondog.sample.matrices"
local moves = require "moondog.transforms.moves"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local MOST_INWARDS = 0.32 -- as a share of a side; below a third, the corners stay convex
local MOST_GROWTH = 8 -- of a side under `fit_output`, where a corner near the horizon would need an endless canvas
local CORNERS = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } }

--- The picture's corners, clockwise, each moved inwards.
---@param deviation number
---@param height integer
---@param width integer
---@return number[][]
local function draw_corners(deviation, height, width)
  local corners = {}
  for i, corner in ipairs(CORNERS) do
    local x = math.abs(random.normal() * deviation) % MOST_INWARDS
    local y = math.abs(random.normal() * deviation) % MOST_INWARDS
    corners[i] = { math.abs(corner[1] - x) * width, math.abs(corner[2] - y) * height }
  end
  return corners
end

--- The matrix that takes the unit square to four corners, by Heckbert's closed form.
---@param corners number[][]
---@return number[]
local function from_unit_square(corners)
  local a, b, c, d = table.unpack(corners)
  local x, y = a[1] - b[1] + c[1] - d[1], a[2] - b[2] + c[2] - d[2]
  local bx, by, dx, dy = b[1] - c[1], b[2] - c[2], d[1] - c[1], d[2] - c[2]
  local g, h = (x * dy - y * dx) / (bx * dy - by * dx), (bx * y - by * x) / (bx * dy - by * dx)
  return {
    b[1] * (1 + g) - a[1], d[1] * (1 + h) - a[1], a[1],
    b[2] * (1 + g) - a[2], d[2] * (1 + h) - a[2], a[2],
    g, h, 1,
  }
end

--- The longer of two edges, in whole pixels.
---@param a number[]
---@param b number[]
---@param c number[]
---@param d number[]
---@return integer
local function longer(a, b, c, d)
  local squared = math.max((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2, (c[1] - d[1]) ^ 2 + (c[2] - d[2]) ^ 2)
  return math.max(math.floor(math.sqrt(squared)), 1)
end

--- The corners go to those of the picture's frame. The result is the top left of that, as large as their edges were.
---@param self table
---@param height integer
---@param width integer
---@return table? params nil if the result could not hold the picture
local function draw_slant(self, height, width)
  local corners = draw_corners(random.within(self.scale), height, width)
  local a, b, c, d = table.unpack(corners)
  local matrix = matrices.chain(matrices.invert(from_unit_square(corners)), { width, 0, 0, 0, height, 0 })
  local size = { longer(a, d, b, c), longer(a, b, d, c) }
  if self.fit_output then
    local left, top, right, bottom = matrices.bounds(matrix, height, width)
    if right - left > MOST_GROWTH * width or bottom - top > MOST_GROWTH * height then return nil end
    matrix = matrices.chain(matrix, matrices.shift(-left, -top))
    size = { rounding.round(bottom - top), rounding.round(right - left) }
  end
  if not self.keep_size then return { corners = corners, matrix = matrix, size = size } end
  matrix = matrices.chain(matrix, { width / size[2], 0, 0, 0, height / size[1], 0 })
  return { corners = corners, matrix = matrix, size = { height, width } }
end

define.geometry(moves.by_matrix {
  name = "Perspective",
  summary = "Moves each corner inwards at random, and straightens what lies between them.",
  example = "A.Perspective { scale = { 0.1, 0.15 }, fit_output = true, p = 1 }",
  args = {
    parameters.range("scale", valid.number(0, 1e6), { 0.05, 0.1 },
      "the range of the deviation of the corners, as a share of the sides", function(most) return 0, most end),
    { "keep_size", valid.boolean, default = true, doc = "scales the result to the size of the input" },
    { "fit_output", valid.boolean, default = false, doc = "shows all of the picture, and a border around it" },
    sampling.WARP_INTERPOLATION,
    parameters.MASK_INTERPOLATION,
    parameters.BORDER_MODE,
    parameters.FILL,
    parameters.FILL_MASK,
  },
  make_params = function(self, leaves)
    local height, width = query.size("A.Perspective", leaves)
    for _ = 1, 20 do
      local params = draw_slant(self, height, width)
      if params then return params end
    end
    return false
  end,
})
