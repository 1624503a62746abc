-- LabelMe: for each picture a JSON file with its shapes. X-AnyLabeling and AnyLabeling write the same.
local md = require "moondog"

local R = md.records

--- A PNG of the rectangle between the shape's two points.
---@param shape table
---@return moondog.Runs
local function read_mask(shape)
  local plane, counts = md.decode_image(R.from_base64(shape.mask), { mode = "GRAY" })[1], {}
  for _, row in ipairs(plane:tolist()) do
    for _, value in ipairs(row) do R.add_run(counts, value > 0, 1) end
  end
  local corner = shape.points[1]
  return { counts = counts, window = { corner[1] // 1, corner[2] // 1, plane.shape[2], plane.shape[1] } }
end

---@type table<string, fun(points: number[][], shape: table): table>
local SHAPES = {
  polygon = function(points) return { polygons = { points } } end,
  rotation = function(points) return { corners = points } end,
  mask = function(_, shape) return { runs = read_mask(shape) } end,
  -- Its corners come in the order in which they were drawn: two of them, or all four.
  rectangle = function(points)
    local a, b = points[1], points[#points == 4 and 3 or 2]
    return { box = { math.min(a[1], b[1]), math.min(a[2], b[2]), math.max(a[1], b[1]), math.max(a[2], b[2]) } }
  end,
  circle = function(points)
    local radius = math.sqrt((points[2][1] - points[1][1]) ^ 2 + (points[2][2] - points[1][2]) ^ 2)
    return { polygons = { R.ellipse(points[1][1], points[1][2], radius, radius) } }
  end,
}
SHAPES.oriented_rectangle, SHAPES.quadrilateral = SHAPES.rotation, SHAPES.polygon
for _, kind in ipairs { "point", "points", "line", "linestrip", "cuboid" } do
  SHAPES[kind] = function(points) return { keypoints = points, shape = kind } end
end

local OWN_KEYS = { label = true, points = true, shape_type = true, mask = true, difficult = true, direction = true }

---@param shape table
---@return moondog.Object
local function read_shape(shape)
  local kind = tostring(shape.shape_type or "polygon"):lower()
  local read = SHAPES[kind] or R.fail(nil, 'has a shape of the unknown type "%s"', kind)
  local points = R.sequence(shape.points, "a shape's points")
  for i, point in ipairs(points) do
    points[i] = { R.number(point[1], "a point's x"), R.number(point[2], "a point's y") }
  end
  if #points < 2 and kind ~= "point" and kind ~= "points" then R.fail(nil, "has a %s of under 2 points", kind) end
  local object = read(points, shape)
  object.label, object.difficult, object.fields = shape.label, shape.difficult, {}
  object.crowd = shape.label == "__ignore__" or nil
  for key, value in pairs(shape) do
    if (key == "flags" or key == "attributes") and type(value) == "table" then
      for name, flag in pairs(value) do object.fields[tostring(name)] = flag end
    elseif not OWN_KEYS[key] and value ~= "" and (type(value) ~= "table" or next(value)) then
      object.fields[key] = value
    end
  end
  return object
end

--- Polygons of one group and label are the pieces of one object. A point in a group is a joint of that group's object.
---@param record moondog.Record
---@param shapes moondog.Object[]
---@param joints string[]
local function add_objects(record, shapes, joints)
  local groups = {}
  for _, shape in ipairs(shapes) do
    local group = shape.fields.group_id
    if group and not shape.keypoints then groups[group] = groups[group] or shape end
  end
  for _, shape in ipairs(shapes) do
    local owner = groups[shape.fields.group_id]
    if owner and shape.shape == "point" then
      R.add_joint(owner, joints, shape.label, shape.keypoints[1] --[[@as number[] ]])
    elseif owner and owner ~= shape and owner.polygons and shape.polygons and owner.label == shape.label then
      table.insert(owner.polygons, shape.polygons[1])
    else
      table.insert(record.objects, shape)
    end
  end
end

---@param record moondog.Record
---@param document table
---@param joints table
local function read_document(record, document, joints)
  local shapes = R.sequence(document.shapes, '"shapes"')
  for i, shape in ipairs(shapes) do shapes[i] = read_shape(shape) end
  add_objects(record, shapes, joints)
  record.image_size = document.imageHeight and { R.number(document.imageHeight, "imageHeight"),
    R.number(document.imageWidth, "imageWidth") }
  record.fields = type(document.flags) == "table" and next(document.flags) and document.flags or nil
end

--- Where nothing is drawn and each picture has one flag set, the flags are classes.
---@param records moondog.Record[]
local function take_flags_as_labels(records)
  local labels = {}
  for i, record in ipairs(records) do
    for name, is_set in pairs(record.fields or {}) do
      if is_set and labels[i] then return end
      labels[i] = is_set and name or labels[i]
    end
    if #record.objects > 0 then return end
  end
  if not next(labels) then return end
  for i, record in ipairs(records) do record.label, record.objects, record.fields = labels[i], nil, nil end
end

---@param path string a folder, or one file
---@param options? {images: string?}
---@return moondog.RecordSet
return function(path, options)
  local home = R.is_folder(path) and path or R.parent(path)
  local pictures = (options and options.images or home == path)
    and R.files(options and options.images or home, R.is_picture)
  local records, left_over = R.match(R.files(path, "json"), pictures or {})
  local joints = {}
  for _, record in ipairs(records) do
    if record.where then R.try(record, function() read_document(record, R.read_json(record.where), joints) end) end
  end
  -- Such a file may still say where its picture is, or hold it.
  for _, file in ipairs(left_over) do
    local record = { where = file, split = R.split_of(file), objects = {} }
    R.try(record, function()
      local document = R.read_json(file)
      if type(document) ~= "table" or not document.shapes then return end
      local picture, is_found = R.finder(file, options)(document.imagePath or R.stem(file))
      record.image = not is_found and document.imageData
        and { path = picture, bytes = R.from_base64(document.imageData) } or picture
      read_document(record, document, joints)
    end)
    records[#records + 1] = (record.image or record.error) and record or nil
  end
  take_flags_as_labels(records)
  local classes = R.read_classes(records[1] and records[1].objects and 1 or 0, home)
  for _, record in ipairs(classes and records or {}) do
    for _, object in ipairs(record.objects or {}) do classes.__ignore__ = object.crowd and -1 or classes.__ignore__ end
  end
  return { records = records, classes = classes, joints = joints[1] and joints }
end
