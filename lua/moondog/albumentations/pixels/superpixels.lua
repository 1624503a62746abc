-- Superpixels by SLIC (Achanta and others, 2012): k-means of colour and position that starts from a grid, and in which
-- a pixel chooses only among the centres of the cells around it.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local distributions = require "moondog.albumentations.pixels.distributions"
local filters = require "moondog.albumentations.pixels.filters"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

-- Both are fitted to Albumentations' segments, which stay close to their cells. The weight is how many cells of
-- distance count as much as the step from black to the picture's brightest value.
local ROUNDS, COLOUR_WEIGHT = 2, 0.4

---@class moondog.SegmentGrid
---@field side integer of a cell, in pixels
---@field rows integer
---@field columns integer

--- Gives each pixel the number, from 0, of the nearest centre.
---@param features moondog.Tensor N x H x W
---@param centres moondog.Tensor N x rows x columns
---@param grid moondog.SegmentGrid
---@return moondog.Tensor
local function assign(features, centres, grid)
  local x, y = tensors.coordinates(features)
  local least, segments = tensors.full({ 1, 1 }, math.huge), tensors.zeros { 1, 1 }
  for neighbour = 0, 8 do
    local row = (y // grid.side + (neighbour // 3 - 1)):clamp(0, grid.rows - 1)
    local column = (x // grid.side + (neighbour % 3 - 1)):clamp(0, grid.columns - 1)
    local distance = (features - F.remap(centres, column, row, "nearest")):square():sum(1)
    segments, least = (row * grid.columns + column):where(distance:lt(least), segments), least:minimum(distance)
  end
  return segments:long():flatten()
end

--- The mean of each plane over each segment, as N x count. In the order of the segments, a sum is the difference of
--- two running sums.
---@param planes moondog.Tensor N x H x W
---@param segments moondog.Tensor
---@param count integer
---@return moondog.Tensor
local function segment_means(planes, segments, count)
  local sorted = planes:flatten(2):index_select(2, segments:argsort()):double()
  local running = tensors.cat({ tensors.zeros({ #planes, 1 }, "float64"), sorted:cumsum(2) }, 2)
  local sizes = segments:bincount(count)
  local ends = sizes:cumsum(1) + 1
  return ((running:index_select(2, ends) - running:index_select(2, ends - sizes)) / sizes:clamp_min(1)):float()
end

--- Gives the segment of each pixel, in one vector.
---@param frame moondog.Tensor
---@param grid moondog.SegmentGrid
---@return moondog.Tensor
local function segment(frame, grid)
  local x, y = tensors.coordinates(frame)
  local colours = frame * (COLOUR_WEIGHT / math.max(frame:max() --[[@as number]], 1e-6))
  local features = tensors.cat { colours, tensors.stack { x, y } / grid.side }
  local function middles(count) return tensors.arange(count):float() * grid.side + grid.side // 2 end
  local centres = F.remap(features, middles(grid.columns):unsqueeze(1), middles(grid.rows):unsqueeze(2), "nearest",
    { padding_mode = "edge" })
  local segments = assign(features, centres, grid)
  for _ = 2, ROUNDS do
    centres = segment_means(features, segments, grid.rows * grid.columns):reshape(centres.shape)
    segments = assign(features, centres, grid)
  end
  return segments
end

--- Square cells, about `count` of them. One that would be less than half within the picture is left out.
---@param height integer
---@param width integer
---@param count integer
---@return moondog.SegmentGrid
local function lay_grid(height, width, count)
  local side = math.max(1, math.floor(math.sqrt(height * width / count)))
  local function cells(length) return math.max(1, math.ceil((length - side // 2) / side)) end
  return { side = side, rows = cells(height), columns = cells(width) }
end

define.pixels {
  name = "Superpixels",
  summary = "Divides the picture into compact segments, and fills some with their mean colour.",
  example = "A.Superpixels { p_replace = { 0.6, 0.9 }, p = 1 }",
  args = {
    range("p_replace", valid.probability, { 0, 0.1 }, "each segment's chance, or x for 0 to x", filters.from(0)),
    range("n_segments", valid.integer(1, 1 << 20), { 100, 100 }, "about how many, or x for 1 to x", filters.from(1)),
    {
      "max_size", valid.integer(1), default = 128, nullable = true,
      doc = "a longer side is shrunk to this meanwhile, which blurs all of the picture; `false` keeps the size",
    },
    parameters.INTERPOLATION,
  },
  make_params = function(self)
    local count = random.integer(self.n_segments[1], self.n_segments[2])
    return { count = count, chance = random.within(self.p_replace), seed = random.seed() }
  end,
  transform = function(self, picture, params)
    local height, width = F.get_size(picture)
    local longer = math.max(height, width, 1)
    local kept = math.min(self.max_size or longer, longer)
    local small = { math.max(1, height * kept // longer), math.max(1, width * kept // longer) }
    local grid = lay_grid(small[1], small[2], params.count)
    local is_filled = distributions.uniform({ grid.rows * grid.columns }, params.seed):lt(params.chance)
    if not is_filled:any() then return picture end

    return core.with_placement(shares.map("A.Superpixels", picture, function(frame)
      frame = sampling.resize(frame, small, self.interpolation)
      local segments = segment(frame, grid)
      local means = segment_means(frame, segments, #is_filled):index_select(2, segments + 1)
      local filled = means:where(is_filled[segments + 1], frame:flatten(2)):reshape(frame.shape)
      return sampling.resize(filled, { height, width }, self.interpolation)
    end), picture)
  end,
}
