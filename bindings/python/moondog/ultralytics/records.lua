-- The data set that _records.py writes beside a copy of this file. It is binary, since outlines run to millions of
-- numbers. A count takes 4 bytes, and each text and list has its own count first.
local R = require("moondog").records

return function()
  local file <close> = assert(io.open(R.full_path "records.bin", "rb"))
  local bytes, position = file:read "a", 1

  ---@param format string
  ---@return any
  local function read(format)
    local value
    value, position = string.unpack(format, bytes, position)
    return value
  end

  ---@return integer
  local function count() return read "<I4" end

  ---@param format string of each item
  ---@return any[]? items nil for an empty list
  local function list(format)
    local items = {}
    for i = 1, count() do items[i] = read(format) end
    return items[1] and items or nil
  end

  ---@return table
  local function read_object()
    local object = { label = count(), box = list "<f" }
    object.rotation = (list "<f" or {})[1]
    object.polygon = list "<f"
    local points = list "<f"
    object.keypoints = points and {}
    for i = 1, points and #points // 3 or 0 do object.keypoints[i] = { table.unpack(points, 3 * i - 2, 3 * i) } end
    return object
  end

  local classes, joints, left = list "<s4", list "<s4", count()

  ---@return table?
  local function next_record()
    if left == 0 then return nil end
    left = left - 1
    local record = { image = read "<s4", image_size = { count(), count() }, objects = {} }
    local canvas = { count(), count() }
    record.canvas = canvas[1] > 0 and canvas or nil
    for i = 1, count() do record.objects[i] = read_object() end
    return record
  end

  return { classes = classes, joints = joints, records = next_record }
end
