-- KITTI's object labels: for each picture a text file, with a line for each object.
local R = require("moondog").records

local COLUMNS = {
  "type", "truncated", "occluded", "alpha", "left", "top", "right", "bottom", "height", "width", "length", "x", "y",
    "z",
  "rotation_y", "score",
}

---@param line string
---@param where string
---@return moondog.Object
local function read_object(line, where)
  local words = {}
  for word in line:gmatch("%S+") do words[#words + 1] = word end
  if #words ~= 15 and #words ~= 16 then R.fail(where, "has %d values, and a KITTI label has 15 or 16", #words) end
  local v = {}
  for i = 2, #words do v[COLUMNS[i]] = R.number(words[i], COLUMNS[i]) end
  return {
    where = where,
    label = words[1],
    box = { v.left, v.top, v.right, v.bottom },
    crowd = words[1]:lower() == "dontcare",
    truncated = v.truncated + 0.0,
    occluded = v.occluded,
    score = v.score,
    -- These are in the camera's space, where no transform of the picture moves them. Their names say so.
    original_alpha = v.alpha + 0.0,
    original_dimensions = { v.height + 0.0, v.width, v.length },
    original_location = { v.x + 0.0, v.y, v.z },
    original_rotation_y = v.rotation_y + 0.0,
  }
end

---@param record moondog.Record
local function read_labels(record)
  for line, where in R.read_lines(record.where) do
    record.where = where
    table.insert(record.objects, read_object(line, where))
  end
end

---@param file string
---@return boolean
local function is_label_file(file)
  return R.extension(file) == "txt" and not (file:lower():find("calib") or file:lower():find("planes/")
    or file:find("oxts/"))
end

---@param folder string
---@param options? {images: string?}
---@return moondog.RecordSet
return function(folder, options)
  local pictures = R.files(options and options.images or folder, R.is_picture)
  local records, left_over = R.match(R.files(folder, is_label_file), pictures)
  local orphans = {}
  for _, file in ipairs(left_over) do orphans[#orphans + 1] = R.parent(file):lower():find("label") and file or nil end
  R.warn_of_left_over(orphans)
  for _, record in ipairs(records) do
    if record.where then R.try(record, read_labels) end
  end
  return { records = records, classes = R.read_classes(1, folder) }
end
