-- Darknet: a .data file names a list of pictures for each split, and the file with the classes' names. Each picture has
-- a text file with a line for each object: its class, centre, width and height, in fractions of the picture.
local R = require("moondog").records

--- It lies beside the picture, or where "labels" stands in the place of "images".
---@param picture string
---@return string?
local function find_labels(picture)
  local beside, parts = R.join(R.parent(picture), R.stem(picture)), {}
  for part in ("/" .. beside):gmatch("/([^/]*)") do parts[#parts + 1] = part end
  local stems = { beside }
  for i = #parts - 1, 1, -1 do
    local name = parts[i]
    if name:lower() == "images" or name == "JPEGImages" then
      for _, labels in ipairs { "labels", "Labels" } do
        parts[i] = labels
        table.insert(stems, #stems, table.concat(parts, "/"))
      end
      parts[i] = name
    end
  end
  for _, stem in ipairs(stems) do
    if R.is_file(stem .. ".txt") then
      return stem .. ".txt"
    elseif R.is_file(stem .. ".TXT") then
      return stem .. ".TXT"
    end
  end
end

---@param record moondog.Record
local function read_labels(record)
  for line, where in R.read_lines(record.where) do
    record.where = where
    local words = {}
    for word in line:gmatch("%S+") do words[#words + 1] = word end
    if #words ~= 5 then
      R.fail(where, "has %d values, and a Darknet label has a class, x, y, width and height", #words)
    end
    local box = R.box_around(table.unpack(words, 2, 5))
    if box[1] + box[3] > 3 or box[2] + box[4] > 3 then
      R.fail(where, "has pixels where fractions of the picture belong")
    end
    table.insert(record.objects, { where = where, label = R.number(words[1], "the class"), box = box })
  end
end

--- Paths in a .data file start at the folder that Darknet was run in, so their ends are tried one after another.
---@param config string
---@param stated string
---@return string
local function find_file(config, stated)
  local rest = stated:gsub("\\", "/")
  while rest do
    if R.is_file(R.join(R.parent(config), rest)) then return R.join(R.parent(config), rest) end
    rest = rest:match("/(.+)")
  end
  return R.fail(config, "names %s, which is not there", stated)
end

---@param config string
---@param lists {file: string, split: string?}[]
---@return string[]? names
local function read_config(config, lists)
  local names
  for line in R.read_lines(config) do
    local key, value = line:match("^(%w+)%s*=%s*(.+)")
    key = key and key:lower()
    if key == "names" then
      names = {}
      for name in R.read_lines(find_file(config, value)) do names[#names + 1] = name end
    elseif key and R.split_of(key .. "/") then
      local file = find_file(config, value)
      lists[#lists + 1] = (not lists[1] or lists[1].file ~= file) and { file = file, split = key } or nil
    end
  end
  return names
end

---@param file string
---@return boolean
local function is_list(file)
  if R.extension(file) ~= "txt" and R.extension(file) ~= "list" or R.stem(file):lower() == "readme" then
    return false
  end
  return R.is_picture(R.read_lines(file)() or "")
end

---@param path string a .data file, a list of pictures, or the folder that has them
---@param options? {images: string?}
---@return moondog.RecordSet
return function(path, options)
  local home = R.is_folder(path) and path or R.parent(path)
  local configs = (home == path or R.extension(path) == "data") and R.files(path, "data") or {}
  if #configs > 1 then R.fail(path, "has both %s and %s. Name one of them", configs[1], configs[2]) end
  local lists, records, bare = {}, {}, {}
  local classes = configs[1] and read_config(configs[1], lists) or R.read_classes(0, home)
  if not lists[1] then
    local function may_list(file) return R.parent(file) == home or R.split_of(R.base(file), true) end
    for _, file in ipairs(R.files(path, may_list)) do
      lists[#lists + 1] = (file == path or is_list(file)) and { file = file, split = R.split_of(file, true) } or nil
    end
  end
  for _, list in ipairs(lists) do
    local find = R.finder(list.file, options, list.split)
    for line, where in R.read_lines(list.file) do
      local picture, is_found = find(line:match('^"(.*)"$') or line)
      local labels = is_found and find_labels(picture)
      local record = { image = picture, split = list.split, where = labels or where, objects = {} }
      if labels then R.try(record, read_labels) elseif is_found then bare[#bare + 1] = picture end
      records[#records + 1] = record
    end
  end
  if #bare > 0 then
    R.warn(bare[1], "missing label files", "has no label file, and is taken to have no objects%s",
      #bare > 1 and (". So are %d more"):format(#bare - 1) or "")
  end
  return { records = records, classes = classes, normalized = true, format = "yolo" }
end
