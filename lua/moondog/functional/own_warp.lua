-- A user's own geometry: a function of the coordinates that says where each pixel of the result is read.
local F = require "moondog.functional.namespace"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.functional.define"
local types_with = require "moondog.functional.types_with"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

local own_warp = {}

---@type moondog.Declaration
own_warp.SOURCE = {
  "source", valid.callable,
  doc = "`function(x, y, height, width)`: given the columns and rows of the result, from 0, and the size of the "
    .. "input, it returns the column and the row at which each pixel is read",
}

---@type moondog.Declaration
own_warp.SIZE = {
  "size", valid.size, optional = true, doc = "the height and width of the result; by default the input's",
}

--- One value of the user's function as a map for F.remap, whose sides are those of `size` or 1.
---@param who string
---@param name string
---@param value any
---@param size integer[]
---@return moondog.Tensor
local function as_map(who, name, value, size)
  if type(value) == "number" then return tensors.full({ 1, 1 }, value, { dtype = "float32" }) end
  if not core.type(value) or value.dtype == "bool" then
    args.fail(who, "its function must return source_x and source_y, as tensors or numbers. %s is %s", name,
      core.describe(value))
  end
  local rows, columns = value.shape[value.ndim - 1] or 1, value.shape[value.ndim] or 1
  if value:numel() ~= rows * columns or rows ~= 1 and rows ~= size[1] or columns ~= 1 and columns ~= size[2] then
    args.fail(who, "%s is %s, which does not broadcast to the result's %dx%d. Compute it from x and y", name,
      core.describe(value), size[1], size[2])
  end
  if value.ndim ~= 2 then value = value:reshape { rows, columns } end
  return value:as_tensor():to("float32")
end

--- Calls the user's function. The maps are deferred, like any arithmetic of a picture's size.
---@param who string
---@param source function
---@param height integer of the input
---@param width integer
---@param size? integer[] of the result
---@return moondog.Tensor map_x, moondog.Tensor map_y
function own_warp.maps(who, source, height, width, size)
  size = size or { height, width }
  local x, y = tensors.coordinates(tensors.zeros(1, 1):expand(size))
  local source_x, source_y = source(x, y, height, width)
  local map_x, map_y = as_map(who, "source_x", source_x, size), as_map(who, "source_y", source_y, size)
  -- The maps tell the size of the result, also where the function gave only numbers, rows or columns.
  if math.max(map_x.shape[2], map_y.shape[2]) < size[2] then map_x = map_x:expand { map_x.shape[1], size[2] } end
  if math.max(map_x.shape[1], map_y.shape[1]) < size[1] then map_y = map_y:expand { size[1], map_y.shape[2] } end
  return map_x, map_y
end

define {
  name = "warp_by",
  summary = "Reads each pixel where a function of its coordinates says. Boxes, points and polygons follow.",
  example = "F.warp_by(image, function(x, y) return x + 3 * (y / 4):sin(), y end)",
  takes = types_with("spatial"),
  args = {
    own_warp.SOURCE,
    own_warp.SIZE,
    args.of(F.remap, "interpolation"),
    args.of(F.remap, "fill"),
    args.of(F.remap, "padding_mode"),
  },
  apply = function(input, given)
    local height, width = core.spatial_size(input)
    local map_x, map_y = own_warp.maps("warp_by", given.source, height, width, given.size)
    return F.remap(input, map_x, map_y, given.interpolation, given.fill, given.padding_mode)
  end,
}

return own_warp
