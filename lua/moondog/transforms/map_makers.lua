-- The maps of a stretched grid and of a lens, which `T` and `A` share.
local core = require "moondog.core"
local random = require "moondog.pipeline.random"

local tensors = core.tensor_functions

local map_makers = {}

--- How much of the input each cell of one axis shows, where 1 is its own length.
---@param self table
---@return number[]
local function draw_stretches(self)
  local stretches, total = {}, 0
  for i = 1, self.num_steps do
    stretches[i] = math.max(1 + random.within(self.distort_limit), 0.01) -- a cell that shows nothing has no inverse
    total = total + stretches[i]
  end
  for i = 1, self.normalized and #stretches or 0 do stretches[i] = stretches[i] * #stretches / total end
  return stretches
end

---@param stretches number[]
---@param length integer
---@return moondog.Tensor
local function stretched_axis(stretches, length)
  local cell, starts, sources = length / #stretches, { 0 }, {}
  for i, stretch in ipairs(stretches) do starts[i + 1] = starts[i] + stretch * cell end
  for i = 1, length do
    local before = math.floor((i - 0.5) / cell)
    sources[i] = starts[before + 1] + (i - 0.5 - before * cell) * stretches[before + 1] - 0.5
  end
  return core.tensor(sources, { dtype = "float32" })
end

---@param self { num_steps: integer, distort_limit: number[], normalized: boolean }
---@param height integer
---@param width integer
---@return table grid
function map_makers.draw_grid(self, height, width)
  return { height = height, width = width, across = draw_stretches(self), down = draw_stretches(self) }
end

---@param grid table from `draw_grid`
---@return moondog.Tensor, moondog.Tensor
function map_makers.grid(grid)
  return stretched_axis(grid.across, grid.width):unsqueeze(1), stretched_axis(grid.down, grid.height):unsqueeze(2)
end

--- "camera" is OpenCV's lens with k1 = k2 = k, and with the width and the height as focal lengths. `offset` puts the
--- middle of the result that many pixels before the middle of the lens.
---@param lens { height: integer, width: integer, k: number, mode: string, offset: number? }
---@return moondog.Tensor, moondog.Tensor
function map_makers.lens(lens)
  local height, width, offset = lens.height, lens.width, lens.offset or 0
  local x, y = tensors.coordinates(tensors.zeros(1, 1):expand(height, width))
  x, y = x - (width / 2 - offset), y - (height / 2 - offset)
  local zoom
  if lens.mode == "camera" then
    local radius_squared = (x / width) ^ 2 + (y / height) ^ 2
    zoom = (radius_squared + 1):mul_(radius_squared):mul_(lens.k):add_(1)
  else
    local k = lens.k * 4 / (width ^ 2 + height ^ 2)
    zoom = (x * x * k + 1) + y * y * k
  end
  return (zoom * x):add_(width / 2), zoom:mul_(y):add_(height / 2)
end

return map_makers
