-- Hugging Face's image folder: metadata.jsonl or metadata.csv beside the pictures, with a row for each. `file_name` is
-- its picture, each NAME_file_name is a further one, `objects` has COCO's boxes, and all else is a field.
local md = require "moondog"

local R = md.records

local CLASS_KEYS = { "categories", "category", "category_id", "label", "labels", "class", "classes", "category_name" }

--- `objects` is a list for each key, or else a list of objects.
---@param objects table
---@return table[]
local function by_rows(objects)
  if objects[1] ~= nil then return objects end
  local rows, count = {}, nil
  for key, column in pairs(objects) do
    count = count or #R.sequence(column, key)
    if #R.sequence(column, key) ~= count then R.fail(nil, 'the lists in "objects" differ in length') end
    for i, value in ipairs(column) do
      rows[i] = rows[i] or {}
      rows[i][key] = value
    end
  end
  return rows
end

---@param row table its entries are taken, and the rest become the fields
---@return moondog.Object
local function read_object(row)
  local function take(key)
    local value = row[key]
    row[key] = nil
    return value or nil
  end
  local box, shape, points = take "bbox" or take "bboxes", take "segmentation", take "keypoints"
  local object = { keypoints = points, crowd = take "iscrowd", difficult = take "difficult", fields = row }
  if box and #R.sequence(box, '"bbox"') ~= 4 then R.fail(nil, '"bbox" must be 4 numbers: x, y, width and height') end
  object.corners = take "corners"
  object.box = box and R.box_at(table.unpack(box))
  object[shape and shape.counts and "runs" or shape and type(shape[1]) == "number" and "polygon" or "polygons"] = shape
  for _, key in ipairs(CLASS_KEYS) do object.label = object.label or take(key) end
  object.label = object.label or "object"
  return object
end

--- Data sets also call their objects `faces` or the like, or have the lists of boxes and classes in the row itself.
---@param row table
local function gather_objects(row)
  for key, value in pairs(row.objects == nil and row or {}) do
    local first = type(value) == "table" and (value[1] or value)
    if type(first) == "table" and first.bbox then
      row.objects, row[key] = value, nil
      return
    end
  end
  local key = row.bboxes and "bboxes" or "bbox"
  if row.objects or type(row[key]) ~= "table" then return end
  local is_one = type(row[key][1]) == "number"
  local objects = { bbox = row[key] }
  for _, name in ipairs(CLASS_KEYS) do
    if (type(row[name]) ~= "table") == is_one then objects[name], row[name] = row[name], nil end
  end
  row.objects, row[key] = is_one and { objects } or objects, nil
end

---@param record moondog.Record
---@param row table
---@param find fun(name: string): string
local function read_row(record, row, find)
  if type(row) ~= "table" then R.fail(nil, 'must be an object with "file_name"') end
  gather_objects(row)
  local fields, pictures = {}, {}
  for key, value in pairs(row) do
    local name = type(key) == "string" and key:lower()
    if name == "file_name" then
      record.image = find(tostring(value))
    elseif name and name:find("_file_names?$") then
      for i, file in ipairs(type(value) == "table" and value or { value }) do
        pictures[key:gsub("_[^_]+_[^_]+$", "") .. (type(value) == "table" and "_" .. i
          or "")] = R.join(R.parent(record.where), (file:gsub("\\", "/")))
      end
    elseif name == "objects" then
      -- A CSV cell has them as JSON, or as Python prints a dictionary.
      local objects = type(value) == "string" and R.parse_json((value:gsub("'", value:find('"') and "'" or '"')),
        record.where) or value
      record.objects = {}
      for i, object in ipairs(by_rows(objects)) do record.objects[i] = read_object(object) end
    elseif name then
      fields[key] = value
    end
  end
  for _, name in ipairs { "image", "input", "input_image", "source" } do
    if not record.image then record.image, pictures[name] = pictures[name], nil end
  end
  if not record.image then R.fail(nil, 'has no "file_name"') end
  for _, name in ipairs { "mask", "label", "annotation", "segmentation" } do
    if not record.mask then record.mask, pictures[name] = pictures[name], nil end
  end
  if fields.width and fields.height and record.objects then
    record.image_size, fields.height, fields.width = { fields.height, fields.width }, nil, nil
  end
  record.pictures, record.fields = pictures, fields
end

--- `label` is a class if it is a name or a whole number in every row. A score or a list stays a field.
---@param records moondog.Record[]
local function take_labels(records)
  for _, record in ipairs(records) do
    local label = record.fields and record.fields.label
    if record.fields and type(label) ~= "string" and (type(label) ~= "number" or label % 1 ~= 0) then return end
  end
  for _, record in ipairs(records) do
    if record.fields then record.label, record.fields.label = record.fields.label, nil end
  end
end

--- The names that a dataset card gives for its class labels.
---@param card string
---@return string[]?
local function read_card(card)
  local names, is_within = {}, false
  for line in R.read_lines(card) do
    local label, name = line:match("^['\"]?(%d+)['\"]?: *(.+)")
    if is_within and label and tonumber(label) == #names then names[#names + 1] = name:match("^['\"](.*)['\"]$") or name
    elseif names[1] then break
    else is_within = line == "names:" end
  end
  return names[1] and names
end

---@param file string
---@return boolean
local function is_metadata(file)
  local name = R.base(file):lower()
  return name:find("^metadata") and (name:find("%.jsonl$") or name:find("%.[ct]sv$")) and true or false
end

---@param names string[]
---@return boolean
local function is_header(names) return (table.concat(names, " ") .. " "):find("file_name ") ~= nil end

--- Whether a CSV file has a row for each object, with its shape in columns of its own.
---@param sheet moondog.Table
---@return boolean
local function has_shapes(sheet)
  local header = " " .. table.concat(sheet.columns, " "):gsub("_", "") .. " "
  for name in ("xmin x1 xcenter bbox bboxx encodedpixels polygon"):gmatch("%S+") do
    if header:find(" " .. name .. " ") then return not header:find(" objects ") end
  end
  return false
end

---@param path string a folder, or one metadata file
---@param options? {images: string?}
---@return moondog.RecordSet
return function(path, options)
  local records, home = {}, R.is_folder(path) and path or R.parent(path)
  for _, file in ipairs(R.files(path, is_metadata)) do
    local find = R.finder(file, options)
    local function add(where, get_row)
      local record = R.try({ where = where }, function(record) read_row(record, get_row(), find) end)
      record.split = R.split_of(file) or type(record.image) == "string" and R.split_of((record.image:gsub("^/.*", "")))
        or nil
      records[#records + 1] = record
    end
    if R.extension(file) == "jsonl" then
      for line, where in R.read_lines(file) do add(where, function() return R.parse_json(line, where) end) end
    else
      local sheet = R.read_csv(file, { header = is_header, text = { "file_name" } })
      if has_shapes(sheet) then return md.formats.table(path, options) end
      for i, row in ipairs(sheet) do add(sheet.places[i], function() return row end) end
    end
  end
  take_labels(records)
  R.settle_boxes(records)
  local set = { records = records, format = "hugging-face", classes = R.read_classes(0, home) }
  if not set.classes and R.is_file(R.join(home, "README.md")) then
    set.classes = read_card(R.join(home, "README.md"))
  end
  for name in R.is_file(R.join(home, "joints.txt")) and R.read_lines(R.join(home, "joints.txt")) or function() end do
    set.joints = set.joints or {}
    table.insert(set.joints, name)
  end
  return set
end
