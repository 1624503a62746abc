-- CSV and TSV tables. A row names a picture, and has its class, or one of its objects: a box, key points, or a mask as
-- run lengths. The names of the columns tell which is which, and those that are left are fields.
local R = require("moondog").records

-- For each part, the names that its column may have, without "_" and "-", the likeliest first.
local NAMES = {
  image = "filename filepath file imagepath imgpath image imagename imgname imagefile img path fname imageid imgid "
    .. "imageidclassid picture photo id idcode name",
  label = "label class classname labelname category categoryname labels target classid categoryid labelid cls breed "
    .. "species diagnosis dx level",
  mask = "mask maskpath maskfile maskname maskfilename segmentation seg label labelpath annotation",
  split = "split subset set partition usage phase dataset",
  runs = "encodedpixels rle rlemask maskrle encoding annotation segmentation",
  bbox = "bbox box boundingbox",
  left = "xmin x1 left xtl x0", top = "ymin y1 top ytl y0", right = "xmax x2 right xbr", bottom = "ymax y2 bottom ybr",
  x = "x bboxx", y = "y bboxy", centre_x = "xcenter centerx cx xc", centre_y = "ycenter centery cy yc",
  w = "w bboxwidth bboxw boxwidth width", h = "h bboxheight bboxh boxheight height",
  width = "imagewidth imgwidth width", height = "imageheight imgheight height",
}
-- The parts that come together or not at all.
local GROUPS = { "left top right bottom", "centre_x centre_y w h", "x y w h", "bbox", "width height" }

---@param columns (string|integer)[]
---@param part string
---@return string?
local function find_column(columns, part)
  for name in NAMES[part]:gmatch("%S+") do
    for _, column in ipairs(columns) do
      if tostring(column):gsub("[_.-]", "") == name then return tostring(column) end
    end
  end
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
  if not is_bare then return ok and sheet or error(sheet, 0) end
  sheet = R.read_csv(file, { header = false })
  if #sheet.columns == 1 then sheet = R.read_csv(file, { header = false, separator = " " }) end
  local known = { { "file" }, { "file", "label" }, [6] = { "file", "x1", "y1", "x2", "y2", "label" } }
  sheet.columns = known[#sheet.columns] or R.fail(file, "has no header that names its columns, such as file,label")
  for _, row in ipairs(sheet) do
    for i, name in ipairs(sheet.columns) do row[name], row[i] = row[i], nil end
  end
  return sheet
end

--- Which column has which part. `pictures` lists those that name further ones, `joints` those of key points without
--- their "_x" and "_y", and `rest` all others.
---@param sheet moondog.Table
---@param chosen table<string, string>
---@return table
local function find_parts(sheet, chosen)
  local pictures, rest = {}, {}
  local parts = { pictures = pictures, joints = {}, rest = rest }
  for _, column in ipairs(sheet.columns) do
    local first = sheet[1] and sheet[1][column]
    if type(first) == "string" and R.is_picture(first) then pictures[#pictures + 1] = column
    elseif type(column) == "string" and column ~= "unnamed:_0" then rest[#rest + 1] = column end
  end
  local function take(part, column)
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
  for _, group in ipairs(GROUPS) do
    local has_box = parts.left or parts.w or parts.bbox
    local is_whole = group == "width height" and (has_box or parts.runs) or group ~= "width height" and not has_box
    for part in group:gmatch("%S+") do is_whole = is_whole and (chosen[part] or find_column(rest, part)) end
    for part in (is_whole and group or ""):gmatch("%S+") do take(part, find_column(rest, part)) end
  end
  for _, column in ipairs(table.move(rest, 1, #rest, 1, {})) do
    local joint = column:match("^(.+)_x$")
    if joint and (" " .. table.concat(rest, " ") .. " "):find(" " .. joint .. "_y ", 1, true) then
      take("joint", column)
      take("joint", joint .. "_y")
      table.insert(parts.joints, joint)
    end
  end
  parts.has_objects = parts.left or parts.w or parts.bbox or parts.runs or parts.joint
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

---@param row table
---@param parts table
---@return number[]?
local function read_box(row, parts)
  local values = {}
  if parts.left then
    values = { row[parts.left], row[parts.top], row[parts.right], row[parts.bottom] }
    for i = 1, next(values) and 4 or 0 do values[i] = R.number(values[i], "a coordinate of the box") end
    return values[1] and values
  elseif parts.w then
    values = { row[parts.x or parts.centre_x], row[parts.y or parts.centre_y], row[parts.w], row[parts.h] }
    return next(values) and (parts.x and R.box_at or R.box_around)(table.unpack(values, 1, 4))
  end
  for word in tostring(row[parts.bbox] or ""):gmatch("[^%s,;%[%]()]+") do values[#values + 1] = word end
  if #values ~= 4 and #values ~= 0 then R.fail(nil, "a box must be 4 numbers: x, y, width and height") end
  return values[1] and R.box_at(table.unpack(values))
end

---@param record moondog.Record
---@param row table
---@param parts table
---@param state table
---@return moondog.Object
local function read_object(record, row, parts, state)
  local object = { where = record.where, label = row[parts.label] or not parts.label and "object" or nil }
  object.box = read_box(row, parts)
  for i, joint in ipairs(parts.joints) do
    local x, y = row[joint .. "_x"], row[joint .. "_y"]
    object.keypoints = object.keypoints or {}
    object.keypoints[i] = x and { R.number(x, joint .. "_x"), R.number(y, joint .. "_y") } or { 0, 0, 0 }
  end
  for _, numbers in ipairs { object.box or {}, table.unpack(object.keypoints or {}) } do
    state.largest = math.max(state.largest, table.unpack(numbers))
  end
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
  local object = parts.has_objects and read_object(record, row, parts, state) or {}
  if object.box or object.runs or object.keypoints then
    object.fields = fields
    table.insert(record.objects, object)
  else -- among objects, such a row says that the picture has none, or none of that class
    record.fields = fields
    if not parts.has_objects and row[parts.label] then table.insert(record.labels, row[parts.label]) end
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
  local sheet = read_sheet(file)
  local parts, first = find_parts(sheet, options), sheet.columns[1]
  if not parts.image and sheet[1] and select(2, R.finder(file, options)(tostring(sheet[1][first]))) then
    sheet = read_sheet(file, tostring(first)) -- whatever it is called, the first column names the pictures
    parts = find_parts(sheet, setmetatable({ image = tostring(first) }, { __index = options }))
  end
  if not parts.image then return nil end
  state.home, state.joints = R.parent(file), parts.joints[1] and parts.joints or state.joints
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
    end
    if not record.error then
      record.where = sheet.places[i]
      R.try(record, read_row, row, parts, state)
    end
  end
  return records, select(2, are_all(sheet, parts.label or false, tostring)) or parts.has_objects or parts.mask
end

--- A picture has one `label`, unless some picture has rows with several: then each has the list `labels`.
---@param records moondog.Record[]
local function settle_labels(records)
  local has_several = false
  for _, record in ipairs(records) do
    for _, label in ipairs(record.labels) do has_several = has_several or label ~= record.labels[1] end
  end
  for _, record in ipairs(has_several and {} or records) do record.label, record.labels = record.labels[1], nil end
end

--- `options` may name the column of any part in NAMES, and say whether run lengths go `by_rows`.
---@param path string a table, or a folder with one for each split
---@param options? table
---@return moondog.RecordSet
return function(path, options)
  options = options or {}
  local state = { votes = { [true] = 0, [false] = 0 }, runs = {}, largest = 0 }
  local labelled, unlabelled, taken = {}, {}, {}
  local function is_table(file)
    local name, extension = R.base(file):lower(), R.extension(file)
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
  settle_labels(records)
  return {
    records = records,
    classes = state.classes or R.is_file(R.join(home, "classes.txt")) and R.read_classes(0, home) or nil,
    joints = state.joints,
    normalized = state.largest > 0 and state.largest <= 1.01 and #state.runs == 0,
  }
end
