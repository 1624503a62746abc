-- CVAT's own XML, "for images" and "for video": annotations.xml beside a folder of pictures.
local R = require("moondog").records

---@param a table<string, string>
---@param ... string names of attributes
---@return number ...
local function numbers(a, ...)
  local values = {}
  for i, name in ipairs { ... } do values[i] = R.number(a[name], name) end
  return table.unpack(values)
end

--- From "x,y;x,y;...".
---@param text? string
---@return number[][]
local function read_points(text)
  local points = {}
  for point in (text or ""):gmatch("[^;]+") do
    local x, y = point:match("^([^,]*),([^,]*)$")
    if not x then R.fail(nil, 'a point must be "x,y" with decimal points, got "%s"', point) end
    points[#points + 1] = { R.number(x, "a point's x"), R.number(y, "a point's y") }
  end
  return points
end

---@type table<string, fun(a: table<string, string>, element: moondog.Element, joints: table): table>
local SHAPES = {
  box = function(a)
    return { box = { numbers(a, "xtl", "ytl", "xbr", "ybr") }, rotation = a.rotation and numbers(a, "rotation") }
  end,
  polygon = function(a) return { polygon = read_points(a.points) } end,
  polyline = function(a) return { keypoints = read_points(a.points), shape = "polyline" } end,
  points = function(a) return { keypoints = read_points(a.points), shape = "points" } end,
  ellipse = function(a)
    local x, y, radius_x, radius_y = numbers(a, "cx", "cy", "rx", "ry")
    return { polygon = R.ellipse(x, y, radius_x, radius_y, a.rotation and numbers(a, "rotation")) }
  end,
  cuboid = function(a)
    local points = {}
    for corner in ("tl1 bl1 tr1 br1 tl2 bl2 tr2 br2"):gmatch("%S+") do
      points[#points + 1] = { numbers(a, "x" .. corner, "y" .. corner) }
    end
    return { keypoints = points, shape = "cuboid" }
  end,
  mask = function(a)
    local counts = {}
    for count in (a.rle or ""):gmatch("[^%s,]+") do counts[#counts + 1] = R.number(count, "a run length") end
    return { runs = { counts = counts, window = { numbers(a, "left", "top", "width", "height") } } }
  end,
  skeleton = function(_, element, joints)
    local points = {}
    for _, child in ipairs(element) do
      local a = child.attributes
      if child.tag == "points" then
        local name = a.label or R.fail(nil, "a skeleton's point has no label")
        if not joints[name] then joints[#joints + 1], joints[name] = name, #joints + 1 end
        for i = #points + 1, joints[name] do points[i] = { 0, 0, 0 } end
        local point = read_points(a.points)[1]
        if point and a.outside ~= "1" then
          points[joints[name]] = { point[1], point[2], a.occluded == "1" and 1 or 2 }
        end
      end
    end
    return { keypoints = points }
  end,
}

---@param element moondog.Element
---@param fields table<string, any>
---@return table<string, any> fields
local function add_attributes(element, fields)
  for _, child in ipairs(element) do
    if child.tag == "attribute" and child.text ~= "" then
      fields[child.attributes.name or "attribute"] = R.typed(child.text)
    end
  end
  return fields
end

---@param record moondog.Record
---@param element moondog.Element
---@param owner table<string, string> the attributes of its track, or else its own
---@param file string
---@param joints table
local function add_shape(record, element, owner, file, joints)
  local a = element.attributes
  record.where = file .. ":" .. element.line
  if element.tag == "tag" then
    record.tags = record.tags or {}
    table.insert(record.tags, a.label)
    record.fields = add_attributes(element, record.fields or {})
  elseif a.outside ~= "1" then
    local read = SHAPES[element.tag] or R.fail(nil, "has the unknown shape <%s>", element.tag)
    local object = read(a, element, joints)
    object.where, object.label = record.where, owner.label
    object.fields = add_attributes(element, {
      occluded = a.occluded == "1",
      z_order = tonumber(a.z_order or 0) ~= 0 and tonumber(a.z_order) or nil,
      group_id = tonumber(owner.group_id or ""),
      track_id = owner ~= a and tonumber(owner.id or "") or nil,
    })
    table.insert(record.objects, object)
  end
end

--- The labels that the task or project declares, in its order, and apart from them the points of its skeletons.
---@param meta? moondog.Element
---@param names table
---@param joints table
local function add_labels(meta, names, joints)
  local owner = R.child(meta, "project") or R.child(meta, "task") or R.child(meta, "job")
  for _, label in ipairs(R.child(owner, "labels") or {}) do
    local name, parent = R.child(label, "name"), R.child(label, "parent")
    local list = parent and parent.text ~= "" and joints or names
    if name and not list[name.text] then list[#list + 1], list[name.text] = name.text, #list + 1 end
  end
end

---@param file string
---@param root moondog.Element
---@param options? {images: string?}
---@param records moondog.Record[]
---@param joints table
local function add_records(file, root, options, records, joints)
  local finders, frames = {}, {}
  local function add_record(element, name, subset, size)
    subset = subset ~= "" and subset or nil
    finders[subset or ""] = finders[subset or ""] or R.finder(file, options, subset)
    local record = { where = file .. ":" .. element.line, objects = {}, image = name and finders[subset or ""](name) }
    record.split = subset ~= "default" and subset or R.split_of(file, true)
    records[#records + 1] = R.try(record, function()
      record.image_size = size.width and { numbers(size, "height", "width") }
    end)
    return record
  end
  local meta = R.child(root, "meta")
  local original = R.child(meta, "original_size") or R.child(meta, "task", "original_size")
  local video = { width = (R.child(original, "width") or {}).text, height = (R.child(original, "height") or {}).text }
  for _, element in ipairs(root) do
    local a = element.attributes
    if element.tag == "image" then
      local record = add_record(element, a.name, a.subset, a)
      for _, shape in ipairs(element) do R.try(record, add_shape, shape, shape.attributes, file, joints) end
    elseif element.tag == "track" or element.tag == "tag" then
      for _, shape in ipairs(element.tag == "tag" and { element } or element) do
        local frame = math.tointeger(shape.attributes.frame or "") or R.fail(file .. ":" .. shape.line, "has no frame")
        local key = (a.task_id or "") .. " " .. frame
        if shape.attributes.outside ~= "1" then
          frames[key] = frames[key] or add_record(shape, ("frame_%06d"):format(frame), a.subset, video)
          R.try(frames[key], add_shape, shape, a, file, joints)
        end
      end
    end
  end
end

---@param path string the XML file, or a folder with such files
---@param options? {images: string?}
---@return moondog.RecordSet
return function(path, options)
  local records, names, joints = {}, {}, {}
  for _, file in ipairs(R.files(path, "xml")) do
    local root = R.read_xml(file)
    if root.tag == "annotations" then
      add_labels(R.child(root, "meta"), names, joints)
      add_records(file, root, options, records, joints)
    elseif file == path then
      R.fail(file, "is not CVAT's XML, which starts with <annotations>")
    end
  end
  -- Where nothing is drawn and no picture has several tags, the tags are classes.
  local has_shapes, most_tags = false, 0
  for _, record in ipairs(records) do
    has_shapes, most_tags = has_shapes or #record.objects > 0, math.max(most_tags, #(record.tags or {}))
  end
  local is_classified = not has_shapes and most_tags == 1
  for _, record in ipairs(not has_shapes and most_tags > 0 and records or {}) do
    record.objects = nil
    if is_classified then record.label, record.tags = record.tags and record.tags[1], nil end
  end
  local classes = {}
  for i, name in ipairs(names) do classes[name] = is_classified and i - 1 or i end
  return { records = records, classes = classes, joints = joints[1] and table.move(joints, 1, #joints, 1, {}) }
end
