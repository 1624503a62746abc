-- CSV and TSV tables. A row names a picture, and has its class, or one of its objects: a box, an outline, key points,
-- or a mask as run lengths. The names of the columns tell which is which, and those that are left are fields.
local md = require "moondog"

local R = md.records

-- For each part, the names that its column may have, without "_" and "-", the likeliest first.
local NAMES = {
  image = "filename filepath file imagepath imgpath image imagename imgname imagefile img path fname imageid imgid "
    .. "imageidclassid picture photo id idcode name",
  label = "label class classname labelname category categoryname labels target classid categoryid labelid cls breed "
    .. "species diagnosis dx level",
  mask = "mask maskpath maskfile maskname maskfilename segmentation seg label labelpath annotation",
  split = "split subset set partition usage phase dataset",
  runs = "encodedpixels rle rlemask maskrle encoding annotation segmentation",
  polygon = "polygon polygons poly segmentation outline contour",
  crowd = "iscrowd crowd isgroupof", difficult = "difficult", rotation = "rotation angle theta",
  bbox = "bbox box boundingbox bboxes boxes",
  left = "xmin x1 left xtl x0", top = "ymin y1 top ytl y0", right = "xmax x2 right xbr", bottom = "ymax y2 bottom ybr",
  x = "x left xmin x1", y = "y top ymin y1", centre_x = "xcenter centerx cx xc", centre_y = "ycenter centery cy yc",
  w = "w width", h = "h height",
  width = "imagewidth imgwidth width", height = "imageheight imgheight height",
}
-- The parts that come together or not at all.
local GROUPS = { "left top right bottom", "centre_x centre_y w h", "x y w h", "bbox", "width height" }
local MOST_FRACTION = 1.01
local NONE = {}
local FLAGS = { "crowd", "difficult" }
-- These parts may have a word for "box" before their names, as in "Roi.X1".
local OF_BOX = " left top right bottom x y centre_x centre_y w h rotation "
local BOX_WORDS = { "bbox", "box", "bndbox", "bb", "roi", "" }

---@param column string|integer
---@return string
local function bare_name(column) return (tostring(column):gsub("[_.-]", "")) end

---@param columns (string|integer)[]
---@param part string
---@return string?
local function find_column(columns, part)
  local by_name = {}
  for i = #columns, 1, -1 do by_name[bare_name(columns[i])] = tostring(columns[i]) end
  for _, word in ipairs(OF_BOX:find(" " .. part .. " ") and BOX_WORDS or { "" }) do
    for name in NAMES[part]:gmatch("%S+") do
      if by_name[word .. name] then return by_name[word .. name] end
    end
  end
end

--- The columns of x1, y1, x2, y2, x3, y3 and so on. Two points alone are a box.
---@param columns string[]
---@return string[][]? pairs of columns
local function find_numbered_points(columns)
  local by_name, points = {}, {}
  for _, column in ipairs(columns) do by_name[bare_name(column)] = column end
  for number = by_name.x0 and 0 or 1, #columns do
    if not (by_name["x" .. number] and by_name["y" .. number]) then break end
    points[#points + 1] = { by_name["x" .. number], by_name["y" .. number] }
  end
  return #points > 2 and points or nil
end

--- Whether `test` holds for each value of a column.
---@param sheet moondog.Table
---@param column any
---@param test fun(value: any): any
---@return boolean all
---@return boolean any there is a value
local function are_all(sheet, column, test)
  local has_any = false
  for _, row in ipairs(sheet) do
    if row[column] and not test(row[column]) then return false, true end
    has_any = has_any or row[column] ~= nil
  end
  return true, has_any
end

--- The rows of a text file whose lines have a picture's name without its extension, and then its label; or nil.
---@param file string
---@param options table
---@return moondog.Table?
local function read_stem_list(file, options)
  local sheet = { columns = { "file", "label" }, places = {} }
  for line, place in R.read_lines(file) do
    local name, label = line:match("^%s*(%S+)%s*(.-)%s*$")
    local is_label = label ~= "" and not label:find("^[%d.-]+%s[%d%s.-]+$")
    if not sheet[1] and not (is_label and not R.is_picture(name) and select(2, R.finder(file, options)(name))) then
      return nil
    end
    sheet[#sheet + 1] = { file = name, label = label:find("^%d+$") and math.tointeger(tonumber(label)) or label }
    sheet.places[#sheet] = place
  end
  return sheet[1] and sheet
end

--- A table without a header has a picture and its label or, as for Keras RetinaNet, a picture, a box and its label.
---@param file string
---@param id? string a column that holds the pictures' names
---@return moondog.Table
local function read_sheet(file, id)
  local text, is_bare = { id }, false
  local function is_header(names)
    local filled = 0
    for _, name in ipairs(names) do
      is_bare = is_bare or R.is_picture(name) or R.is_picture(name:match("^.-%.%a+") or "")
      filled = filled + (name ~= "" and 1 or 0)
      text[#text + 1] = find_column({ name }, "image") -- so that "007" and "1.10" stay as they are
    end
    return is_bare or filled > 1 and find_column(names, "image") ~= nil
  end
  local ok, sheet = pcall(R.read_csv, file, { header = is_header, text = text })
  if not (ok or is_bare) then error(sheet, 0) end
  if not is_bare then return sheet end
  sheet = R.read_csv(file, { header = false })
  if #sheet.columns == 1 then sheet = R.read_csv(file, { header = false, separator = " " }) end
  local known = { { "file" }, { "file", "label" }, [6] = { "file", "x1", "y1", "x2", "y2", "label" } }
  sheet.columns = known[#sheet.columns] or R.fail(file, "has no header that names its columns, such as file,label")
  for _, row in ipairs(sheet) do
    for i, name in ipairs(sheet.columns) do row[name], row[i] = row[i], nil end
  end
  return sheet
end

--- Which column has which part. `pictures` lists those that name further ones, `corners` and `joints` the x and y of
--- each point, and `rest` all others.
---@param sheet moondog.Table
---@param chosen table<string, string|false>
---@return table
local function find_parts(sheet, chosen)
  local pictures, rest = {}, {}
  local parts = { pictures = pictures, joints = {}, joint_names = {}, rest = rest }
  for _, column in ipairs(sheet.columns) do
    local first = sheet[1] and sheet[1][column]
    if type(first) == "string" and R.is_picture(first) then pictures[#pictures + 1] = column
    elseif type(column) == "string" and column ~= "unnamed:_0" then rest[#rest + 1] = column end
  end
  local function take(part, column)
    if chosen[part] == false then return end
    column = chosen[part] and chosen[part]:lower():gsub(" +", "_") or column
    for _, list in ipairs { pictures, rest } do
      for i = #list, 1, -1 do parts[part] = list[i] == column and table.remove(list, i) or parts[part] end
    end
    if chosen[part] and not parts[part] then R.fail(sheet.places[1], 'there is no column "%s"', chosen[part]) end
  end
  local function take_if(part, test)
    local column = find_column(rest, part)
    take(part, column and are_all(sheet, column, test) and column)
  end
  take("mask", #pictures > 1 and find_column(pictures, "mask"))
  take("image", find_column(pictures, "image") or pictures[1] or find_column(rest, "image"))
  take_if(
    "runs",
    function(value) return value == -1 or tostring(value):find("^%-?%d[%d%s]*$") and not tonumber(value) end
  )
  take_if("split", function(value) return R.split_of(tostring(value) .. "/") end)
  take_if("polygon", function(value) return tostring(value):find("^[%[(][-%d%s.,eE%[%]()]*$") end)
  local points = not chosen.left and find_numbered_points(rest) or {}
  for i, point in ipairs(points) do
    take("point", point[1])
    take("point", point[2])
    if #points == 4 then parts.corners = points else parts.joints[i], parts.joint_names[i] = point, tostring(i) end
  end
  for _, group in ipairs(GROUPS) do
    local has_box = parts.left or parts.w or parts.bbox
    local is_whole = group == "width height" and (has_box or parts.runs or parts.corners or parts.polygon)
      or group ~= "width height" and not has_box
    for part in group:gmatch("%S+") do
      if not (chosen[part] or chosen[part] == nil and find_column(rest, part)) then is_whole = false end
    end
    for part in (is_whole and group or ""):gmatch("%S+") do take(part, find_column(rest, part)) end
  end
  for _, column in ipairs(table.move(rest, 1, #rest, 1, {})) do
    local joint = column:match("^(.+)_x$")
    if joint and (" " .. table.concat(rest, " ") .. " "):find(" " .. joint .. "_y ", 1, true) then
      take("point", column)
      take("point", joint .. "_y")
      table.insert(parts.joints, { column, joint .. "_y" })
      table.insert(parts.joint_names, joint)
    end
  end
  if not (parts.left or parts.w or parts.bbox or parts.point) then -- a row for each point, as where things are counted
    for _, group in ipairs { { "x", "y" }, { "centre_x", "centre_y" } } do
      local x, y = find_column(rest, group[1]), find_column(rest, group[2])
      if x and y and not parts.point and are_all(sheet, x, tonumber) and are_all(sheet, y, tonumber) then
        take("point", x)
        take("point", y)
        parts.joints[1], parts.joint_names[1] = { x, y }, "point"
      end
    end
  end
  parts.has_objects = parts.left or parts.w or parts.bbox or parts.runs or parts.polygon or parts.point
  if parts.left or parts.w or parts.bbox then take_if("rotation", tonumber) end
  for _, flag in ipairs(parts.has_objects and FLAGS or {}) do
    take_if(flag, function(value) return tonumber(value) or type(R.typed(value:lower())) == "boolean" end)
  end
  -- Whatever it is called, the only other column is the label, unless it holds sentences or scores.
  local only = #rest == 1 and not (parts.has_objects or parts.mask or pictures[1]) and rest[1]
  local is_text = only and (only:find("caption") or only:find("text") or only:find("prompt") or only:find("descr"))
  local label = find_column(rest, "label") or not is_text and only ~= "tags" and only
  take("label", label and are_all(sheet, label, function(value) return type(value) == "string" or value % 1 == 0 end)
    and label)
  return parts
end

--- From pairs of a first pixel, counted from 1, and a length.
---@param text string
---@param size integer[]
---@param votes table<boolean, integer> how many runs lie right beside the one before, by rows (true) and by columns
---@return integer[] counts
local function read_runs(text, size, votes)
  local counts, done, last = {}, 0, nil
  for first, second in text:gmatch("(%S+)%s*(%S*)") do
    local start, length = R.number(first, "the start of a run"), R.number(second, "the length of a run")
    if start <= done or length < 0 or length > size[1] * size[2] - start + 1 then
      R.fail(nil, "the run %s %s overlaps the one before, or leaves the picture of %sx%s", start, length, size[1],
        size[2])
    end
    if last and math.abs(start - last - size[1]) <= 1 then votes[false] = votes[false] + 1 end
    if last and math.abs(start - last - size[2]) <= 1 then votes[true] = votes[true] + 1 end
    counts[#counts + 1], counts[#counts + 2] = start - 1 - done, length
    done, last = start - 1 + length, start
  end
  counts[#counts + 1] = size[1] * size[2] - done
  return counts
end

--- The numbers of a cell, as Python or JSON prints a list. Each innermost list is one of those that this gives.
---@param cell? string|number
---@param what string
---@return number[][]
local function read_lists(cell, what)
  local lists = {}
  for inner in tostring(cell or ""):gmatch("[^%[%]()]+") do
    local numbers = {}
    for word in inner:gmatch("[^%s,;]+") do numbers[#numbers + 1] = R.number(word, what) end
    lists[#lists + 1] = numbers[1] and numbers
  end
  return lists
end

---@param row table
---@param columns string[] of x and of y
---@return number[]?
local function read_point(row, columns)
  local x, y = row[columns[1]], row[columns[2]]
  return (x or y) and { R.number(x, columns[1]), R.number(y, columns[2]) }
end

---@param row table
---@param parts table
---@return number[][]? points nil if the row has none of them
local function read_joints(row, parts)
  local points, has_point = {}, false
  for i, columns in ipairs(parts.joints) do
    local point = read_point(row, columns)
    points[i], has_point = point or { 0, 0, 0 }, has_point or point ~= nil
  end
  return has_point and points or nil
end

---@param row table
---@param parts table
---@return number[][] boxes one at most, unless a cell has a list of them
local function read_boxes(row, parts)
  local values = {}
  if parts.left then
    values = { row[parts.left], row[parts.top], row[parts.right], row[parts.bottom] }
    for i = 1, next(values) and 4 or 0 do values[i] = R.number(values[i], "a coordinate of the box") end
    return { values[1] and values }
  elseif parts.w then
    values = { row[parts.x or parts.centre_x], row[parts.y or parts.centre_y], row[parts.w], row[parts.h] }
    return { next(values) and (parts.x and R.box_at or R.box_around)(table.unpack(values, 1, 4)) }
  end
  for i, numbers in ipairs(read_lists(row[parts.bbox], "a coordinate of the box")) do
    if #numbers ~= 4 then R.fail(nil, "a box must be 4 numbers: x, y, width and height") end
    values[i] = R.box_at(table.unpack(numbers))
  end
  return values
end

--- Four corners, or a cell with a list of points or of rings.
---@param row table
---@param parts table
---@return number[][]? rings
local function read_outline(row, parts)
  local lists = read_lists(row[parts.polygon], "a coordinate of the polygon")
  for _, columns in ipairs(not lists[1] and parts.corners or {}) do lists[#lists + 1] = read_point(row, columns) end
  if not lists[1] or #lists[1] > 2 then return lists[1] and lists end
  local ring = {}
  for _, point in ipairs(lists) do table.move(point, 1, #point, #ring + 1, ring) end
  return { ring }
end

---@param record moondog.Record
---@param row table
---@param parts table
---@param state table
---@param box? number[]
---@return moondog.Object
local function read_object(record, row, parts, state, box)
  ---@type table<string, any>
  local object = { where = record.where, label = row[parts.label] or not parts.label and "object" or nil }
  object.box, object.polygons = box, (parts.polygon or parts.corners) and read_outline(row, parts)
  object.rotation = box and row[parts.rotation] and R.number(row[parts.rotation], parts.rotation)
  object.keypoints = parts.joints[1] and read_joints(row, parts)
  for _, flag in ipairs(FLAGS) do
    local value = row[parts[flag]]
    if parts[flag] then object[flag] = value == 1 or tostring(value):lower() == "true" end
  end
  for _, lists in ipairs(state.largest <= MOST_FRACTION and { { box }, object.polygons or {}, object.keypoints or {} }
    or NONE) do
    for _, numbers in ipairs(lists) do
      for _, number in ipairs(numbers) do state.largest = math.max(state.largest, number) end
    end
  end
  if object.rotation then table.insert(state.turned, object) end
  if parts.corners and object.polygons then table.insert(state.cornered, object) end
  if type(row[parts.runs]) == "string" and row[parts.runs] ~= "-1" then
    record.image_size = record.image_size or R.picture_size(record.image --[[@as string]])
    object.runs = { counts = read_runs(row[parts.runs], record.image_size, state.votes) }
    table.insert(state.runs, object.runs)
  end
  return object
end

---@param record moondog.Record
---@param row table
---@param parts table
---@param state table
local function read_row(record, row, parts, state)
  local function file_in(column) return row[column] and R.join(state.home, (tostring(row[column]):gsub("\\", "/"))) end
  local fields = {}
  for _, column in ipairs(parts.rest) do fields[column] = row[column] end
  for _, column in ipairs(parts.pictures) do record.pictures[tostring(column)] = file_in(column) end
  record.mask = file_in(parts.mask) or record.mask
  if row[parts.width] then
    record.image_size = { R.number(row[parts.height], "the height"), R.number(row[parts.width], "the width") }
  end
  local boxes = parts.has_objects and read_boxes(row, parts) or {}
  for i = 1, math.max(#boxes, 1) do
    local object = parts.has_objects and read_object(record, row, parts, state, boxes[i]) or {}
    if object.box or object.runs or object.keypoints or object.polygons then
      object.fields = fields
      table.insert(record.objects, object)
    else -- among objects, such a row says that the picture has none, or none of that class
      record.fields = fields
      if not parts.has_objects then table.insert(state.rows[record], fields) end
      if not parts.has_objects and row[parts.label] then table.insert(record.labels, row[parts.label]) end
    end
  end
end

--- Columns of 0 and 1, with one 1 in each row, are the classes.
---@param sheet moondog.Table
---@param parts table
---@return string[]? classes
local function take_one_hot(sheet, parts)
  if parts.label or parts.has_objects or #parts.rest < 2 then return nil end
  local labels = {}
  for i, row in ipairs(sheet) do
    for _, column in ipairs(parts.rest) do
      if row[column] ~= 0 and (row[column] ~= 1 or labels[i]) then return nil end
      labels[i] = row[column] == 1 and column or labels[i]
    end
    if not labels[i] then return nil end
  end
  local classes = parts.rest
  parts.label, parts.rest = 0, {}
  for i, row in ipairs(sheet) do row[0] = labels[i] end
  return classes
end

---@param file string
---@param options table
---@param state table
---@return moondog.Record[]? records
---@return boolean? is_labelled
local function read_table(file, options, state)
  local sheet = state.stem_lists[file] or R.extension(file) == "txt" and read_stem_list(file, options)
    or read_sheet(file)
  local header = " " .. table.concat(sheet.columns, " ") .. " "
  if header:find(" annotation_id ") and header:find(" annotator ") and header:find(" lead_time ") then
    local export = md.formats.label_studio(file, options)
    state.classes = export.classes or state.classes
    state.joints = export.joints or state.joints
    return export.records --[[@as moondog.Record[] ]], true
  elseif header:find(" region_shape_attributes ") then
    R.fail(file, "holds VGG Image Annotator's annotations, which moondog has no reader for. Export them as COCO")
  end
  local parts, first = find_parts(sheet, options), sheet.columns[1]
  if not parts.image and sheet[1] and select(2, R.finder(file, options)(tostring(sheet[1][first]))) then
    sheet = read_sheet(file, tostring(first)) -- whatever it is called, the first column names the pictures
    parts = find_parts(sheet, setmetatable({ image = tostring(first) }, { __index = options }))
  end
  if not parts.image then return nil end
  state.home, state.joints = R.parent(file), parts.joints[1] and parts.joint_names or state.joints
  state.classes = take_one_hot(sheet, parts) or state.classes
  local records, by_name, finders, of_file = {}, {}, {}, R.split_of(file, true)
  for i, row in ipairs(sheet) do
    local name, split = tostring(row[parts.image] or ""), row[parts.split] and tostring(row[parts.split]) or of_file
    if parts.image == "imageid_classid" then -- as in "a.jpg_1"
      name, row.label, parts.label = name:match("^(.*)_") or "", R.typed(name:match("[^_]*$")), "label"
    end
    finders[split or ""] = finders[split or ""] or R.finder(file, options, split)
    local key = (split or "") .. "/" .. name
    local record = (parts.has_objects or parts.label) and by_name[key]
    if not record then
      record = { where = sheet.places[i], split = split, pictures = {}, labels = {},
        objects = parts.has_objects and {} }
      if name == "" then record.error = "names no picture" else record.image = finders[split or ""](name) end
      records[#records + 1], by_name[key] = record, record
      state.rows[record] = not parts.has_objects and {} or nil
    end
    if not record.error then
      record.where = sheet.places[i]
      R.try(record, read_row, row, parts, state)
    end
  end
  if parts.bbox then R.settle_boxes(records) end
  return records, select(2, are_all(sheet, parts.label or false, tostring)) or parts.has_objects or parts.mask
end

--- A picture has one `label`, unless some picture has rows with several: then each has the list `labels`.
---@param records moondog.Record[]
local function settle_labels(records)
  local has_several = false
  for _, record in ipairs(records) do
    for _, label in ipairs(record.labels or {}) do has_several = has_several or label ~= record.labels[1] end
  end
  for _, record in ipairs(has_several and {} or records) do
    if record.labels then record.label, record.labels = record.labels[1], nil end
  end
end

--- A field in which the rows of some picture differ is a list for every picture, with false for an empty cell.
---@param records moondog.Record[]
---@param rows_of table<moondog.Record, table[]> the fields of each row
local function settle_fields(records, rows_of)
  local varies = {}
  for _, record in ipairs(records) do
    local rows = rows_of[record] or NONE
    for i = 2, #rows do
      for name, value in pairs(rows[i]) do varies[name] = value ~= rows[1][name] or varies[name] end
      for name, value in pairs(rows[1]) do varies[name] = value ~= rows[i][name] or varies[name] end
    end
  end
  for name in pairs(varies) do
    for _, record in ipairs(records) do
      local list = {}
      for i, fields in ipairs(rows_of[record] or {}) do list[i] = fields[name] or false end
      if #list > 0 then record.fields[name] = list end
    end
  end
end

--- Tools count angles either way round, in degrees or radians, and a table does not say which.
---@param objects moondog.Object[]
---@param options table
local function settle_angles(objects, options)
  for _, object in ipairs(objects) do
    if object.rotation ~= 0 and options.clockwise == nil then
      R.fail(object.where, "there is no telling which way the angle %s turns its box. Write a Lua file that returns "
        .. "md.formats.table(FILE, { clockwise = true, radians = false }), or with rotation = false if it turns none",
        object.rotation)
    end
    local degrees = options.radians and math.deg(object.rotation) or object.rotation
    object.rotation = degrees ~= 0 and (options.clockwise and degrees or -degrees) or nil
  end
end

--- Four corners are rotated boxes if all are rectangles to within rounding: their diagonals are alike, and halve each
--- other. Any others stay outlines.
---@param objects moondog.Object[]
local function settle_corners(objects)
  for _, object in ipairs(objects) do
    local ax, ay, bx, by, cx, cy, dx, dy = table.unpack(object.polygons[1], 1, 8)
    if not dy then return end
    local first, second = math.sqrt((cx - ax) ^ 2 + (cy - ay) ^ 2), math.sqrt((dx - bx) ^ 2 + (dy - by) ^ 2)
    local flaw = math.max(math.abs(first - second), math.abs(ax + cx - bx - dx), math.abs(ay + cy - by - dy))
    if flaw > 2 then return end
  end
  for _, object in ipairs(objects) do object.corners, object.polygons = object.polygons[1], nil end
end

--- Such a picture may show no object, or may never have been looked at, so it is not taken for an empty one.
---@param folder string
---@param ... moondog.Record[]
local function warn_of_pictures_without_rows(folder, ...)
  local named, folders, left_over = {}, {}, {}
  for _, records in ipairs { ... } do
    for _, record in ipairs(records) do
      if type(record.image) == "string" then named[record.image], folders[R.parent(record.image)] = true, true end
      if type(record.mask) == "string" then named[record.mask] = true end
      for _, picture in pairs(record.pictures or NONE) do named[picture] = true end
    end
  end
  for _, file in ipairs(R.files(folder, R.is_picture)) do
    if not named[file] and folders[R.parent(file)] then left_over[#left_over + 1] = file end
  end
  if #left_over == 0 then return end
  R.warn(left_over[1], "pictures without a row", "has no row in the table, and is left out (%d such in all). A row "
    .. "with only its name keeps a picture that has no objects", #left_over)
end

--- `options` may name the column of any part in NAMES, or say by false that there is none. They also say whether run
--- lengths go `by_rows`, and whether angles are `clockwise` and in `radians`.
---@param path string a table, or a folder with one for each split
---@param options? table
---@return moondog.RecordSet
return function(path, options)
  options = options or {}
  local state = {
    votes = { [true] = 0, [false] = 0 }, runs = {}, rows = {}, turned = {}, cornered = {}, stem_lists = {}, largest = 0,
  }
  local labelled, unlabelled, taken = {}, {}, {}
  local function is_table(file)
    local name, extension = R.base(file):lower(), R.extension(file)
    state.stem_lists[file] = extension == "txt" and read_stem_list(file, options) or nil
    if state.stem_lists[file] then return true end
    if extension == "txt" then return R.is_picture((R.read_lines(file)() or ""):match("^(.-%.%a+)[%s,;]+%S") or "") end
    return (extension == "csv" or extension == "tsv") and not name:find("submission") and name ~= "results.csv"
  end
  for _, file in ipairs(R.files(path, is_table)) do
    local records, is_labelled = read_table(file, options, state)
    if not records and file == path then R.fail(file, "has no column that names the pictures, such as file_name") end
    if not records then R.warn(file, "annotation files not read", "has no column that names the pictures") end
    local place, list = R.parent(file) .. " " .. (R.split_of(file, true) or ""), is_labelled and labelled or unlabelled
    if is_labelled and taken[place] then R.fail(path, "has both %s and %s. Name one of them", taken[place], file) end
    taken[place] = is_labelled and file or taken[place]
    table.move(records or {}, 1, #(records or {}), #list + 1, list)
  end
  if labelled[1] and unlabelled[1] then
    R.warn(unlabelled[1].where:gsub(":%d+$", ""), "tables without labels", "has no labels, and is left out")
  end
  -- Most tables count pixels down the columns, and some along the rows. The masks show which, unless they are square.
  local by_rows = options.by_rows
  if by_rows == nil then by_rows = state.votes[true] > 2 * state.votes[false] end
  for _, runs in ipairs(state.runs) do runs.by_rows = by_rows end
  local records, home = labelled[1] and labelled or unlabelled, R.is_folder(path) and path or R.parent(path)
  local is_normalized = state.largest > 0 and state.largest <= MOST_FRACTION and #state.runs == 0
  if R.is_folder(path) then warn_of_pictures_without_rows(path, labelled, unlabelled) end
  settle_labels(records)
  settle_fields(records, state.rows)
  settle_angles(state.turned, options)
  if not is_normalized then settle_corners(state.cornered) end
  return {
    records = records,
    classes = state.classes or R.is_file(R.join(home, "classes.txt")) and R.read_classes(0, home) or nil,
    joints = state.joints,
    normalized = is_normalized,
  }
end
