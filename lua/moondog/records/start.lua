-- Runs a data set's Lua file or a format, and gives what it returns in the one form that the runtime takes.
local core = require "moondog.core"
local formats = require "moondog.formats"
local names = require "moondog.args.names"
local paths = require "moondog.records.paths"

local path = paths.public

local DESCRIPTION = { "classes", "format", "joints", "normalized", "records", "skeleton" }
local OWN_KEYS = names.set { "image", "mask", "instances", "output_name", "label", "where", "error" }
local COLUMNS = { "boxes", "labels", "iscrowd", "difficult", "keypoints", "polygons" }
local OBJECT_KEYS = { boxes = "box", labels = "label", iscrowd = "crowd" }

---@param value any
---@return any
local function plain(value) return type(value) == "userdata" and value:tolist() or value end

--- A `target` has the objects column by column, as a recipe gets them.
---@param record moondog.Record
local function take_target(record)
  local target, objects, fields = record.target, {}, {}
  for name, value in pairs(record.fields or {}) do fields[name] = value end
  local count = #plain(target.labels or target.boxes or {})
  for name, value in pairs(target) do
    local column = plain(value)
    local is_column = (target.labels or target.boxes) and type(column) == "table" and not name:find("^per_image_")
    if is_column and #column ~= count then
      record.error = ("its target has %d objects, and `%s` for %d"):format(count, name, #column)
    elseif is_column then
      for i = 1, count do
        objects[i] = objects[i] or {}
        objects[i][OBJECT_KEYS[name] or name] = column[i]
      end
    elseif name == "mask" or name == "label" then
      record[name] = column
    else
      fields[name] = column
    end
  end
  record.target, record.fields, record.objects = nil, fields, (target.labels or target.boxes) and objects
end

--- Any other key of a record would be a field, and text is seldom meant where it names a picture that is there. Once
--- a key has done so, a missing file is an error, and no text.
---@param record moondog.Record
---@param name any
---@param picture_keys table<string, true>
---@return boolean
local function has_picture(record, name, picture_keys)
  local value = record[name]
  if OWN_KEYS[name] or type(value) ~= "string" or not (path.is_picture(value) or value:find("%.npy$")) then
    return false
  end
  picture_keys[name] = picture_keys[name] or path.is_file(value) or nil
  return picture_keys[name] or false
end

---@param record moondog.Record
---@param picture_keys table<string, true>
local function take_pictures(record, picture_keys)
  local pictures
  for name, value in pairs(record) do
    if has_picture(record, name, picture_keys) then
      pictures = pictures or {}
      pictures[name], record[name] = value, nil
    end
  end
  for name, picture in pairs(pictures and record.pictures or {}) do pictures[name] = picture end
  record.pictures = pictures or record.pictures
end

--- A table may stand in the list twice, so it is not changed.
---@param given any
---@param images? string
---@param picture_keys table<string, true>
---@return any
local function complete(given, images, picture_keys)
  if type(given) == "string" then given = { image = given } end
  if type(given) ~= "table" then return given end
  local record = {}
  for key, value in pairs(given) do record[key] = value end
  if record.boxes and not (record.target or record.objects) then
    record.target = {}
    for _, name in ipairs(COLUMNS) do record.target[name], record[name] = record[name], nil end
  end
  if type(record.target) == "table" and not record.objects then take_target(record) end
  if images and type(record.image) == "string" then record.image = path.join(images, record.image) end
  take_pictures(record, picture_keys)
  return record
end

---@param file string
---@param set any
local function check(file, set)
  if type(set) ~= "table" or getmetatable(set) and getmetatable(set).__call then
    local is_recipe = type(set) == "table" and ". If it is the recipe, name it before the input" or ""
    error(('%s must return a list of records, as in `return { { image = "a.jpg" } }`, and returned %s%s')
      :format(file, set == nil and "nothing" or core.describe(set), is_recipe), 0)
  end
  local known = names.set(DESCRIPTION)
  for _, key in ipairs(names.sorted(set)) do
    if not known[key] then error(("%s: %s"):format(file, names.unknown("key", key, DESCRIPTION)), 0) end
  end
  local list = set.records or set
  if type(list) == "function" then return end
  if type(list) ~= "table" or list ~= set and set[1] ~= nil then
    error(file .. ": `records` must be the list of all records, or a function that gives one at a time", 0)
  end
  local count = 0
  for key in pairs(list) do count = count + ((list ~= set or not known[key]) and 1 or 0) end
  for i = 1, count do
    if list[i] == nil then error(("%s: the list of records has a gap at %d"):format(file, i), 0) end
  end
end

---@param source string|function the name of a format, or the file's chunk
---@param root string
---@param input string within `root`
---@param options {images: string?}
---@return table description
---@return fun(): any next_record
return function(source, root, input, options)
  paths.root = root
  local set, images
  if type(source) == "string" then
    set = formats[source:gsub("%-", "_")](input, options)
  else
    package.path = path.full_path("?.lua") .. ";" .. package.path
    set = source()
    if type(set) == "function" then set = set(".", options) else images = options.images end
  end
  check(path.full_path(input), set)
  local description, list, position = {}, set.records or set, 0
  for _, key in ipairs(DESCRIPTION) do description[key] = key ~= "records" and set[key] or nil end
  local picture_keys = {}
  for _, record in ipairs(type(source) ~= "string" and type(list) == "table" and list or {}) do
    for name in pairs(type(record) == "table" and record or {}) do has_picture(record, name, picture_keys) end
  end
  return description, function()
    position = position + 1
    if type(list) == "function" then return complete(list(), images, picture_keys) end
    return complete(list[position], images, picture_keys)
  end
end
