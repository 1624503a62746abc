-- Boxes and points in plain Lua lists. They carry no mapping, so only their numbers tell whether a step has moved them.
local matrices = require "moondog.sample.matrices"

local lists = {}

local NEAR = 1 -- in pixels
local MOST_FRACTION = 1.5

---@param a any
---@param b any
---@return boolean
function lists.are_equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return rawequal(a, b) end
  for key, value in next, a do
    if not lists.are_equal(value, rawget(b, key)) then return false end
  end
  return rawlen(a) == rawlen(b)
end

--- The innermost lists of numbers. VOC's table of corners is one too.
---@param value any
---@param rows number[][]
---@return number[][] rows
local function gather_rows(value, rows)
  if type(value) ~= "table" then return rows end
  if value.xmin then value = { value.xmin, value.ymin, value.xmax, value.ymax } end
  local row = {}
  for _, item in ipairs(value) do
    row[#row + 1] = tonumber(item)
    gather_rows(item, rows)
  end
  rows[#rows + 1] = row[1] and row
  return rows
end

---@alias moondog.ListReading fun(row: number[]): number?, number?

--- The middle of a row, in each way that it may be meant. A box may follow its class, and a point have a flag.
---@type table<string, moondog.ListReading[]>
local READINGS = { boxes = {}, points = {} }
for at = 1, 2 do
  for _, weights in ipairs { { 0.5, 0.5 }, { 1, 0.5 }, { 1, 0 } } do -- corners, a corner and a size, the centre
    table.insert(READINGS.boxes, function(row)
      if not row[at + 3] then return nil end
      return weights[1] * row[at] + weights[2] * row[at + 2], weights[1] * row[at + 1] + weights[2] * row[at + 3]
    end)
  end
end
for stride = 2, 3 do
  table.insert(READINGS.points, function(row)
    if #row % stride ~= 0 then return nil end
    local x, y = 0, 0
    for i = 1, #row, stride do x, y = x + row[i], y + row[i + 1] end
    return x * stride / #row, y * stride / #row
  end)
end

--- Whether the labels, read in this way, have their middle where the move takes it.
---@param rows number[][]
---@param read moondog.ListReading
---@param matrix number[]
---@param before moondog.Placed
---@param after moondog.Placed
---@return boolean
local function stay_in_place(rows, read, matrix, before, after)
  local x, y = 0, 0
  for _, row in ipairs(rows) do
    local own_x, own_y = read(row)
    if not own_x then return false end
    x, y = x + own_x / #rows, y + own_y / #rows
  end
  local new_x, new_y = x, y
  if x <= MOST_FRACTION and y <= MOST_FRACTION then
    x, y, new_x, new_y = x * before.width, y * before.height, x * after.width, y * after.height
  end
  x, y = matrices.project(matrix, x, y)
  return math.abs(x - new_x) <= NEAR and math.abs(y - new_y) <= NEAR
end

--- Whether the right numbers after a picture's move may be the old ones, as for a box in the middle under a mirror, or
--- for shares of the sides under a resize.
---@param labels moondog.Field
---@param matrix? number[] of the move, if one tells all of it
---@param before moondog.Placed the picture
---@param after moondog.Placed
---@return boolean
function lists.may_stay(labels, matrix, before, after)
  local rows = gather_rows(labels.value, {})
  if not rows[1] then return true end
  for _, read in ipairs(matrix and READINGS[labels.type == "BoundingBoxes" and "boxes" or "points"] or {}) do
    if stay_in_place(rows, read, matrix --[[@as number[] ]], before, after) then return true end
  end
  return false
end

return lists
