-- Where the objects of a field of labels lie: as rectangles to compare, and as pixels to paint.
local F = require "moondog.functional"
local core = require "moondog.core"

local extents = {}

--- { x1, y1, x2, y2 }
---@alias moondog.Rectangle number[]

local WITH_SIDES = { XYWH = true, CXCYWH = true, XYWHR = true, CXCYWHR = true }
local DOT_RADIUS = 2.5 -- of a point's marker
extents.DOT_RADIUS = DOT_RADIUS

--- The rectangle around each box, or false where it has no area.
---@param boxes moondog.Tensor
---@return (moondog.Rectangle|false)[]
function extents.of_boxes(boxes)
  local rectangles = core.internal.box_bounds(boxes):tolist()
  for i, row in ipairs(boxes:tolist()) do
    local around = rectangles[i]
    local has_area = around[3] > around[1] and around[4] > around[2]
    if not has_area or extents.inversion(boxes.format, row) > 0 then rectangles[i] = false end
  end
  return rectangles
end

--- By how many pixels a box's far side lies before its near one. It is not above 0 in a proper box.
---@param format string
---@param row number[]
---@return number
function extents.inversion(format, row)
  if format == "XYXY" then return math.max(row[1] - row[3], row[2] - row[4]) end
  return WITH_SIDES[format] and math.max(-row[3], -row[4]) or 0
end

--- For each object, those of its points that are labelled.
---@param points moondog.Tensor
---@return number[][][]
local function labelled_points(points)
  local objects = {}
  for i, rows in ipairs(points:as_tensor():reshape(#points, -1, points:size(-1)):tolist()) do
    objects[i] = {}
    for _, point in ipairs(rows) do
      if (point[3] or 1) > 0 and math.abs(point[1] + point[2]) < math.huge then table.insert(objects[i], point) end
    end
  end
  return objects
end

---@param points number[][]
---@return moondog.Rectangle|false
function extents.around(points)
  local x1, y1, x2, y2 = math.huge, math.huge, -math.huge, -math.huge
  for _, point in ipairs(points) do
    x1, y1, x2, y2 = math.min(x1, point[1]), math.min(y1, point[2]), math.max(x2, point[1]), math.max(y2, point[2])
  end
  return points[1] ~= nil and { x1, y1, x2, y2 }
end

--- The rectangle around the pixels that are set in a plane.
---@param plane moondog.Tensor H x W
---@return moondog.Rectangle|false
function extents.of_plane(plane) return extents.of_boxes(F.masks_to_boxes(plane:unsqueeze(1)))[1] end

--- Whether a field has a type and a shape that the functions below can read. `md.wrap` puts a type on any shape.
---@param field moondog.Field
---@return boolean
function extents.can_read(field)
  local value, kind = field.value, core.type(field.value)
  if field.role ~= "per_object" or not kind or value.device ~= "cpu" then return false end
  if kind == "BoundingBoxes" then return (pcall(core.internal.box_bounds, value)) end
  if kind == "KeyPoints" then return value.ndim >= 2 and value:size(-1) >= 2 and value:size(-1) <= 3 end
  return kind == "Polygons" or kind == "Mask" and value.ndim == 3
end

--- The rectangle around each object, or false where it has nothing left.
---@param labels moondog.Tensor
---@return (moondog.Rectangle|false)[]
function extents.of(labels)
  local kind = core.type(labels)
  if labels:numel() == 0 then return {} end
  if kind == "Polygons" then return extents.of_boxes(F.polygons_to_boxes(labels)) end
  if kind == "Mask" then return extents.of_boxes(F.masks_to_boxes(labels)) end
  if kind == "BoundingBoxes" then return extents.of_boxes(labels) end
  local rectangles = {}
  for i, points in ipairs(labelled_points(labels)) do rectangles[i] = extents.around(points) end
  return rectangles
end

--- The polygons or masks of the same objects as a field of boxes.
---@param survey moondog.Survey
---@param boxes moondog.Field
---@return moondog.Tensor?
function extents.outlines_of(survey, boxes)
  local found
  for _, field in ipairs(survey.labels) do
    local kind = core.type(field.value)
    if rawequal(field.holder, boxes.holder) and field ~= boxes and extents.can_read(field) then
      if kind == "BoundingBoxes" and boxes.key ~= "boxes" then return nil end
      local height, width = core.spatial_size(field.value)
      local fits = #field.value == #boxes.value and height == boxes.value.canvas_size[1]
        and width == boxes.value.canvas_size[2]
      if fits and (kind == "Polygons" or kind == "Mask") then found = found or field.value end
    end
  end
  return found
end

--- Sets the pixels of an ellipse.
---@param plane moondog.Tensor H x W
---@param around moondog.Rectangle
local function add_ellipse(plane, around)
  local window, squares = {}, {}
  for axis = 1, 2 do
    local low, high = around[axis], around[axis + 2]
    local first, last = math.floor(math.max(low, 0)), math.ceil(math.min(high, plane.shape[3 - axis]))
    if first >= last then return end
    window[3 - axis] = { first + 1, last }
    squares[axis] = ((core.tensor_functions.arange(first, last) + (0.5 - (low + high) / 2)) / ((high - low) / 2)) ^ 2
  end
  plane[window] = plane[window] | (squares[1] + squares[2]:unsqueeze(2)):le(1)
end

--- The pixels of one object. Those of a box are its outline's, or else the ellipse within it, so that they stay
--- within the box however it is fitted after a turn.
---@param labels moondog.Tensor
---@param row integer
---@param around moondog.Rectangle
---@param outlines? moondog.Tensor if the labels are boxes
---@return moondog.Tensor plane H x W of bools
function extents.pixels(labels, row, around, outlines)
  local kind = core.type(labels)
  if kind == "Mask" then return labels[row]:ne(0) end
  if kind == "Polygons" then
    return F.polygons_to_masks(core.Polygons({ labels[row] }, { canvas_size = labels.canvas_size }))[1]:ne(0)
  end
  local plane = core.tensor_functions.zeros(labels.canvas_size, { dtype = "bool" })
  if kind == "BoundingBoxes" then
    add_ellipse(plane, around)
    local within = outlines and plane & extents.pixels(outlines, row, around)
    return within and within:any() and within or plane
  end
  for _, point in ipairs(labelled_points(labels)[row]) do
    add_ellipse(plane, { point[1] - DOT_RADIUS, point[2] - DOT_RADIUS, point[1] + DOT_RADIUS, point[2] + DOT_RADIUS })
  end
  return plane
end

return extents
