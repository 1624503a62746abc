-- Cuts the picture into tiles, and shuffles them. Labels become what the result shows of them, as under any remap.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

-- Beyond this many tiles, looking up each pixel is faster than pasting them.
local MOST_PASTES = 25

--- The lengths of up to `count` bands that fill an axis. They differ by a pixel at most, in a random order.
---@param length integer
---@param count integer
---@return integer[]
local function draw_bands(length, count)
  count = math.min(count, length)
  local bands = random.permutation(count)
  for i, rank in ipairs(bands) do bands[i] = length // count + (rank <= length % count and 1 or 0) end
  return bands
end

--- For each tile, row by row, the number of the one that it shows. Only tiles of one shape trade places.
---@param heights integer[]
---@param widths integer[]
---@return integer[]
local function draw_sources(heights, widths)
  local shapes, sources = { {}, {}, {}, {} }, {}
  for row, height in ipairs(heights) do
    for column, width in ipairs(widths) do
      local tile = (row - 1) * #widths + column
      table.insert(shapes[height % 2 * 2 + width % 2 + 1], tile)
      sources[tile] = tile
    end
  end
  for _, tiles in ipairs(shapes) do
    for i, other in ipairs(random.permutation(#tiles)) do sources[tiles[i]] = tiles[other] end
  end
  return sources
end

--- A tile of the result, and the corner of the one that it shows.
---@class moondog.Tile: moondog.Window
---@field from_top integer
---@field from_left integer

--- The tiles row by row, from the parameters.
---@param params { heights: integer[], widths: integer[], sources: integer[] }
---@return moondog.Tile[]
local function tiles_of(params)
  local tiles, top = {}, 0
  for _, height in ipairs(params.heights) do
    local left = 0
    for _, width in ipairs(params.widths) do
      tiles[#tiles + 1], left = { top = top, left = left, height = height, width = width }, left + width
    end
    top = top + height
  end
  for i, source in ipairs(params.sources) do
    tiles[i].from_top, tiles[i].from_left = tiles[source].top, tiles[source].left
  end
  return tiles
end

--- For each pixel of an axis, the number of its band, from 0.
---@param bands integer[]
---@return moondog.Tensor
local function owners_of(bands)
  local owners, start = tensors.zeros(core.tensor(bands):sum()), 0
  for band, length in ipairs(bands) do owners[{ { start + 1, start + length } }], start = band - 1, start + length end
  return owners
end

--- The maps for `F.remap`, in which each pixel looks up the shift of its tile. They cost nothing until they are read.
---@param tiles moondog.Tile[]
---@param params table
---@return moondog.Tensor map_x, moondog.Tensor map_y
local function maps_of(tiles, params)
  local across, down = {}, {}
  for i, tile in ipairs(tiles) do across[i], down[i] = tile.from_left - tile.left, tile.from_top - tile.top end
  local shifts = core.tensor({ across, down }, { dtype = "float32" }):reshape(2, #params.heights, #params.widths)
  shifts = F.remap(shifts, owners_of(params.widths):unsqueeze(1), owners_of(params.heights):unsqueeze(2), "nearest")
  local x, y = tensors.coordinates(shifts)
  return x + shifts[1], y + shifts[2]
end

--- The band that a coordinate lies in. The far edge belongs to the last.
---@param bands integer[]
---@param position number
---@return integer?
local function band_at(bands, position)
  for band, length in ipairs(bands) do
    if position >= 0 and (position < length or position == length and band == #bands) then return band end
    position = position - length
  end
end

--- Each point moves with its tile. That is exact for tiles of any size, and far cheaper than a search of the maps.
---@param points moondog.Tensor
---@param tiles moondog.Tile[]
---@param params table
---@return moondog.Tensor
local function shift_points(points, tiles, params)
  local shown_in, rows = {}, points:as_tensor():reshape(-1, points:size(-1)):tolist()
  for i, source in ipairs(params.sources) do shown_in[source] = tiles[i] end
  for _, point in ipairs(rows) do
    local row, column = band_at(params.heights, point[2]), band_at(params.widths, point[1])
    local tile = row and column and shown_in[(row - 1) * #params.widths + column]
    if tile then point[1], point[2] = point[1] + tile.left - tile.from_left, point[2] + tile.top - tile.from_top end
  end
  return core.wrap(core.tensor(rows, { dtype = points.dtype }):reshape(points.shape):to(points.device), points)
end

---@param leaf moondog.Tensor
---@param params table
---@return moondog.Tensor
local function shuffle(_, leaf, params)
  local tiles = tiles_of(params)
  if core.type(leaf) == "KeyPoints" then return shift_points(leaf, tiles, params) end
  local map_x, map_y = maps_of(tiles, params)
  local remapped = F.remap(leaf, map_x, map_y, "nearest")
  if not transform.PICTURES[core.type(leaf)] or #tiles > MOST_PASTES then return remapped end
  -- Copying whole tiles is much faster. The remap then never runs, and only records how the picture moved.
  local pasted = leaf
  for _, tile in ipairs(tiles) do
    pasted = F.paste(pasted, F.crop(leaf, tile.from_top, tile.from_left, tile.height, tile.width), tile.top, tile.left)
  end
  return core.with_placement(pasted, remapped)
end

define.geometry {
  name = "RandomGridShuffle",
  summary = "Cuts the picture into a grid of tiles, and shuffles them. The box of an object that is cut encloses all "
    .. "its pieces.",
  args = { { "grid", valid.size, default = { 3, 3 }, doc = "the number of rows and columns of tiles" } },
  make_params = function(self, leaves)
    local height, width = query.size("A.RandomGridShuffle", leaves)
    local heights, widths = draw_bands(height, self.grid[1]), draw_bands(width, self.grid[2])
    return { heights = heights, widths = widths, sources = draw_sources(heights, widths) }
  end,
  transform = shuffle,
}
