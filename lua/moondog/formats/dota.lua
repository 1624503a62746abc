-- DOTA: for each picture a text file, with a line for each object: four corners, a class, and whether it is difficult.
local R = require("moondog").records

---@param line string
---@param where string
---@return moondog.Object
local function read_object(line, where)
  local words, corners = {}, {}
  for word in line:gmatch("%S+") do words[#words + 1] = word end
  if #words < 9 then R.fail(where, "has %d values, and a DOTA label has 8 coordinates and a class", #words) end
  for i = 1, 8 do corners[i] = R.number(words[i], "a coordinate") end
  local difficult = #words > 9 and words[#words]:find("^%d$") and table.remove(words)
  return {
    where = where,
    corners = corners,
    label = R.typed(table.concat(words, " ", 9)),
    difficult = difficult and difficult ~= "0" or false,
  }
end

---@param record moondog.Record
local function read_labels(record)
  for line, where in R.read_lines(record.where) do
    record.where = where
    local key, value = line:match("^(%a[%w ]*):%s*(.*)")
    if not key then
      table.insert(record.objects, read_object(line, where))
    elseif key:lower() == "gsd" then
      record.original_gsd = tonumber((value:gsub(",", "."))) -- metres for each pixel, until the picture is resized
    else
      record.fields = record.fields or {}
      record.fields[key:lower()] = value
    end
  end
end

--- The download has each label a second time, as an upright box.
---@param file string
---@return boolean
local function is_label_file(file) return R.extension(file) == "txt" and not file:lower():find("hbb/") end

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
