-- Label Studio's exports "JSON", "JSON-MIN", "CSV" and "TSV": a list of tasks, each with a picture's address and its
-- annotations. Coordinates are in percent of the picture.
local R = require("moondog").records

--- A brush stroke is the RGBA picture of it, in runs that are packed bit by bit.
---@param bytes integer[]
---@return integer[] counts
local function read_brush(bytes)
  local position = 0
  local function take(bits)
    local value = 0
    for at = position, position + bits - 1 do
      value = value << 1 | (bytes[at // 8 + 1] or R.fail(nil, "a brush's rle ends too soon")) >> 7 - at % 8 & 1
    end
    position = position + bits
    return value
  end
  local total, value_bits, length_bits = take(32), take(5) + 1, { take(4) + 1, take(4) + 1, take(4) + 1, take(4) + 1 }
  local counts, done = {}, 0
  while done < total do
    local is_run, length = take(1) == 1, take(length_bits[take(2) + 1]) + 1
    for _ = 1, is_run and 1 or length do
      local stop = math.min(done + (is_run and length or 1), total)
      local is_set, alphas = take(value_bits) > 127, stop // 4 - done // 4
      if alphas > 0 then R.add_run(counts, is_set, alphas) end
      done = stop
    end
  end
  return counts
end

---@param v table a result's value
---@param width number
---@param height number
---@return moondog.Object?
local function read_shape(v, width, height)
  local function x(name) return R.number(v[name], name) * width / 100 end
  local function y(name) return R.number(v[name], name) * height / 100 end
  local degrees = R.number(v.rotation or 0, "rotation")
  if v.rle then return { runs = { counts = read_brush(v.rle), by_rows = true } } end
  if v.radiusX then return { polygon = R.ellipse(x "x", y "y", x "radiusX", y "radiusY", degrees) } end
  if v.points then
    local polygon = {}
    for i, point in ipairs(v.points) do
      polygon[i] = { R.number(point[1], "a point's x") * width / 100, R.number(point[2], "a point's y") * height / 100 }
    end
    return { polygon = polygon }
  end
  if not v.x then return nil end
  if not (v.height or v.rotation or v.rectanglelabels) then return { keypoints = { { x "x", y "y" } } } end
  -- A rectangle is turned about its top left corner, and a record's about its centre.
  local w, h, sine, cosine = x "width", y "height", math.sin(math.rad(degrees)), math.cos(math.rad(degrees))
  local centre_x, centre_y = x "x" + (w * cosine - h * sine) / 2, y "y" + (w * sine + h * cosine) / 2
  return { box = R.box_around(centre_x, centre_y, math.abs(w), math.abs(h)), rotation = degrees }
end

--- What a result says besides its shape: the one choice, or the list of them.
---@param result table
---@return any
local function answer_of(result)
  local v = result.value
  local answer = v[result.type] or v.choices or v.text
  for key, value in pairs(answer == nil and v or {}) do answer = key:find("labels$") and value or answer end
  if type(answer) == "table" and #answer <= 1 then return answer[1] end
  return answer
end

---@param object moondog.Object
---@return boolean
local function is_point(object) return not (object.box or object.polygon or object.runs) end

--- Results with one id are about one region.
---@param record moondog.Record
---@param results table[]
---@param joints table
local function read_results(record, results, joints)
  local regions, drawn, fields = {}, {}, assert(record.fields)
  for i, result in ipairs(results) do
    local v, name = result.value, result.from_name or "label"
    local object = result.id and regions[result.id]
    if result.type == "relation" then
      fields.relations = fields.relations or {}
      table.insert(fields.relations, { from = result.from_id, to = result.to_id, labels = result.labels })
    elseif not object and (v.x or v.points or v.rle or v.vertices or v.imageDataURL) then
      record.image_size = { R.number(result.original_height, "original_height"),
        R.number(result.original_width, "original_width") }
      object = read_shape(v, record.image_size[2], record.image_size[1])
        or R.fail(nil, "has a %s, which cannot be read", result.type)
      object.label, object.fields = name, { region = result.id, score = result.score }
      regions[result.id or i] = object
      drawn[#drawn + 1] = { object = object, parent = result.parentID }
    end
    local answer = v and answer_of(result)
    if not object then
      if answer ~= nil then fields[name] = answer end
      record.choice = (result.type == "choices" and type(answer) == "string") and (record.choice == nil and name)
        or record.choice
    elseif (result.type or "labels"):find("labels$") and answer then
      object.label = type(answer) == "table" and answer[1] or answer
      object.fields.all_labels = type(answer) == "table" and answer or nil
    else
      object.fields[name] = answer
    end
  end
  -- A point that stands under a box or an outline is a joint of that.
  for _, region in ipairs(drawn) do
    local object, owner = region.object, regions[region.parent]
    if is_point(object) and owner and not is_point(owner) then
      R.add_joint(owner, joints, object.label, object.keypoints[1])
    else
      table.insert(record.objects, object)
    end
  end
  for _, object in ipairs(fields.relations and {} or record.objects) do object.fields.region = nil end
end

local BOOKKEEPING = { id = true, annotator = true, annotation_id = true, created_at = true, updated_at = true,
  lead_time = true, agreement = true }

--- JSON-MIN has a task's data and the values of its results side by side. This gives it as in the full export.
---@param task table
---@return table
local function widen(task)
  local data, results = {}, {}
  for name, value in pairs(task) do
    if type(value) == "table" and type(value[1]) == "table" and value[1].original_width then
      for _, v in ipairs(value) do
        results[#results + 1] = { from_name = name, value = v, original_width = v.original_width,
          original_height = v.original_height }
      end
    elseif name == "choice" then
      results[#results + 1] = { from_name = name, type = "choices",
        value = type(value) == "table" and value or { choices = { value } } }
    elseif not BOOKKEEPING[name] then
      data[name] = value
    end
  end
  return { id = task.id, data = data, annotations = { (task.annotation_id or results[1]) and { result = results }
    or nil } }
end

--- CSV has the tasks of JSON-MIN, with JSON in its cells.
---@param file string
---@return any
local function read_export(file)
  if R.extension(file) == "json" then return R.read_json(file) end
  local sheet, tasks = R.read_csv(file, { text = { "choice" } }), {}
  for i, row in ipairs(sheet) do
    tasks[i] = {}
    for name, cell in pairs(row) do
      local is_json = type(cell) == "string" and cell:find('^%s*%[?%s*{%s*"')
      tasks[i][tostring(name)] = is_json and R.parse_json(cell, sheet.places[i]) or cell
    end
  end
  return tasks
end

--- The one that is marked as the truth, or else the latest that was not skipped.
---@param task table
---@return table? annotation
---@return integer count
local function choose_annotation(task)
  local chosen, count = nil, 0
  for _, annotation in ipairs(task.annotations or task.completions or {}) do
    if not annotation.was_cancelled then
      chosen, count = chosen and chosen.ground_truth and chosen or annotation, count + 1
    end
  end
  return chosen, chosen and chosen.ground_truth and 1 or count
end

--- An address is that of a server, of a bucket, or "/data/local-files/?d=PATH". An upload's name gets a random start,
--- and "_" for its spaces.
---@param address string
---@param find fun(name: string): string, boolean
---@return string
local function locate(address, find)
  local name = (address:match("[?&]d=([^&]*)") or address:gsub("%?.*", ""):gsub("^%a%w*://[^/]*", ""))
    :gsub("%%(%x%x)", function(code) return string.char(tonumber(code, 16)) end)
  local picture, is_found = find(name)
  if is_found then return picture end
  name = R.base(name):gsub("^%x%x%x%x%x%x%x%x%-", "")
  picture, is_found = find(name)
  if is_found then return picture end
  local spaced, is_spaced = find((name:gsub("_", " ")))
  return is_spaced and spaced or picture
end

---@param record moondog.Record
---@param task table
---@param annotation table
---@param find fun(name: string): string, boolean
---@param joints table
local function read_task(record, task, annotation, find, joints)
  for name, value in pairs(task.data) do
    local is_picture = type(value) == "string" and (name == "image" or R.is_picture((value:gsub("%?[^d].*", ""))))
    if is_picture and (name == "image" or not (record.image or task.data.image)) then
      record.image = locate(value, find)
    else
      record.fields[name] = value
    end
  end
  if not record.image then R.fail(nil, "names no picture") end
  read_results(record, R.sequence(annotation.result, '"result"'), joints)
end

---@param file string
---@param options? {images: string?}
---@param records moondog.Record[]
---@param finders table<string, function>
---@param joints table
local function add_tasks(file, options, records, finders, joints)
  local document, unlabelled, disputed = read_export(file), 0, 0
  if type(document) ~= "table" then return end
  local key = R.parent(file) .. " " .. (R.split_of(file, true) or "")
  finders[key] = finders[key] or R.finder(file, options)
  for i, task in ipairs(document.data and { document } or document) do
    local record = { split = R.split_of(file, true), objects = {}, fields = {},
      where = ("%s: task number %d"):format(file, i) }
    R.try(record, function()
      task = task.data and task or widen(task)
      local annotation, count = choose_annotation(task)
      unlabelled, disputed = unlabelled + (count == 0 and 1 or 0), disputed + (count > 1 and 1 or 0)
      if annotation then read_task(record, task, annotation, finders[key], joints) end
    end)
    records[#records + 1] = (record.image or record.error) and record or nil
  end
  if unlabelled > 0 then
    R.warn(file, "tasks without annotations", "has %d tasks that nobody has annotated, which are left out", unlabelled)
  end
  if disputed > 0 then
    R.warn(
      file,
      "tasks with several annotations",
      "has %d tasks with several annotations. The latest of each is read",
      disputed
    )
  end
end

---@param path string the export, or a folder with it
---@param options? {images: string?}
---@return moondog.RecordSet
return function(path, options)
  local records, finders, joints, has_shapes = {}, {}, {}, false
  for _, file in ipairs(R.files(path, "json")) do add_tasks(file, options, records, finders, joints) end
  -- Where nothing is drawn and each picture has one choice, that is its class.
  local is_classified = true
  for _, record in ipairs(records) do
    has_shapes, is_classified = has_shapes or #record.objects > 0, is_classified and (record.choice or record.error)
  end
  for _, record in ipairs(records) do
    if not has_shapes then record.objects = nil end
    if not has_shapes and is_classified and record.choice then
      record.label, record.fields[record.choice] = record.fields[record.choice], nil
    end
    record.choice = nil
  end
  local classes = R.read_classes(has_shapes and 1 or 0, R.is_folder(path) and path or R.parent(path))
  return { records = records, classes = classes, joints = joints[1] and joints }
end
