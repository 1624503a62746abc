-- Gives a list of records, with the keys that describe the whole, in the one form that the runtime takes.
local core = require "moondog.core"
local names = require "moondog.args.names"
local path = require("moondog.records.paths").public

local DESCRIPTION = { "box_format", "classes", "flip_pairs", "format", "joints", "normalized", "records", "skeleton" }
local OWN_KEYS = names.set { "image", "mask", "instances", "output_name", "label", "where", "error" }
local COLUMNS = { "boxes", "labels", "iscrowd", "difficult", "keypoints", "polygons" }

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

---@param name string of what gave `set`, for messages
---@param set any
---@param images? string the folder that each `image` starts at
---@param may_name_pictures boolean whether any key of a record may be that of a further picture
---@return table description
---@return fun(): any next_record
local function read(name, set, images, may_name_pictures)
  check(name, set)
  local description, list, position = {}, set.records or set, 0
  for _, key in ipairs(DESCRIPTION) do description[key] = key ~= "records" and set[key] or nil end
  local picture_keys = {}
  for _, record in ipairs(may_name_pictures and type(list) == "table" and list or {}) do
    for key in pairs(type(record) == "table" and record or {}) do has_picture(record, key, picture_keys) end
  end
  return description, function()
    position = position + 1
    if type(list) == "function" then return complete(list(), images, picture_keys) end
    return complete(list[position], images, picture_keys)
  end
end

return { read = read, DESCRIPTION = DESCRIPTION }
