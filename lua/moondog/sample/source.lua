-- Takes what lies on a pipeline's output, such as a model's predictions, back to the picture that it was made from.
local F = require "moondog.functional"
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local sample = require "moondog.sample"
local valid = require "moondog.args.validators"

local WHO = "to_source"

local source = {}

local GEOMETRY = {
  { "matrix", valid.list(valid.number(), 9) },
  { "source_size", valid.size },
  { "size", valid.size },
  { "padded_size", valid.size, optional = true },
}

--- The inverse of a 3 x 3 matrix, up to a factor that keeps its sign.
---@param m number[]
---@return number[]
local function inverted(m)
  local adjugate = {
    m[5] * m[9] - m[6] * m[8], m[3] * m[8] - m[2] * m[9], m[2] * m[6] - m[3] * m[5],
    m[6] * m[7] - m[4] * m[9], m[1] * m[9] - m[3] * m[7], m[3] * m[4] - m[1] * m[6],
    m[4] * m[8] - m[5] * m[7], m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
  }
  local determinant = m[1] * adjugate[1] + m[2] * adjugate[4] + m[3] * adjugate[7]
  if determinant == 0 then args.fail(WHO, "the pipeline cannot be undone: it flattens the picture to a line") end
  for i = 1, 9 do adjugate[i] = adjugate[i] / determinant end
  return adjugate
end

--- A map may cover the output at any resolution. What the output does not show of the source gets 0.
---@param map moondog.Tensor
---@param geometry table
---@return moondog.Tensor
local function map_back(map, geometry)
  local canvas, height, width = geometry.padded_size or geometry.size, F.get_size(map)
  local across, down = width / canvas[2], height / canvas[1]
  local rows, columns = math.ceil(geometry.size[1] * down - 1e-9), math.ceil(geometry.size[2] * across - 1e-9)
  local matrix = {}
  for i, number in ipairs(geometry.matrix) do matrix[i] = number * (i <= 3 and across or i <= 6 and down or 1) end
  matrix, map = inverted(matrix), F.crop(map, 0, 0, rows, columns)
  if core.type(map) ~= "DenseMap" then return F.warp(map, matrix, geometry.source_size) end
  -- A constant border would fade scores at the rim.
  local shown = F.warp(core.Mask(core.tensor_functions.ones({ rows, columns }, { dtype = "bool" })), matrix,
    geometry.source_size)
  local moved = F.warp(map, matrix, geometry.source_size, { padding_mode = "edge" })
  return core.wrap(moved:masked_fill(~shown:to(map.device), 0), moved)
end

---@param size integer[]?
---@param height integer
---@param width integer
---@return boolean
local function is_size(size, height, width) return size ~= nil and size[1] == height and size[2] == width end

---@param geometry table
---@param ... any
---@return any ...
function source.take_back(geometry, ...)
  local opened, found = sample.open(...), false
  for slot, leaf in ipairs(opened.leaves) do
    local kind = opened.types[slot]
    if core.traits.coordinates[kind] then
      local height, width = core.spatial_size(leaf)
      if not (is_size(geometry.size, height, width) or is_size(geometry.padded_size, height, width)) then
        args.fail(WHO, "the %s in %s have the canvas_size {%d, %d}, but the pipeline's output is %dx%d",
          kind, sample.path(opened, slot), height, width, table.unpack(geometry.size))
      end
      inverted(geometry.matrix)
      sample.replace(opened, slot, core.map_back(leaf, geometry.matrix, table.unpack(geometry.source_size)))
    elseif core.traits.map[kind] then
      sample.replace(opened, slot, map_back(leaf, geometry))
    end
    found = found or core.traits.coordinates[kind] or core.traits.map[kind]
  end
  if not found then
    args.fail(WHO, "found no BoundingBoxes, KeyPoints, Polygons, Mask or DenseMap in %s",
      sample.describe(opened.values))
  end
  return sample.close(opened)
end

source.to_source = catalogue.add(core.anchor(function(geometry, ...)
  if type(geometry) ~= "table" then
    args.fail(WHO, "takes a geometry first, as a loader or a trace has it, got %s", core.describe(geometry))
  end
  if geometry.reason then args.fail(WHO, "there is no way back: %s", tostring(geometry.reason)) end
  return source.take_back(args.bind(WHO, GEOMETRY, geometry.matrix, geometry.source_size, geometry.size,
    geometry.padded_size), ...)
end), {
  name = "md.to_source",
  summary = "Takes boxes, points, polygons, masks and dense maps on a pipeline's output to its input. A map may be "
    .. "at any resolution. Scores and other values beside them stay as they are.",
  example = "md.to_source(md.trace(T.Resize(24), image).geometry, F.resize(mask, 12))",
  args = {
    { "geometry", doc = "`loader:geometry(row)` or `trace.geometry`" },
    { "...", doc = "the predictions, in any tables" },
  },
  returns = "any ...",
})

return source
