-- COCO's panoptic annotations: a JSON file that lists each picture's segments, and beside it a folder of the same name
-- with a PNG for each picture, in whose colours are the segments' ids.
local R = require("moondog").records

--- The download unpacks with one more folder around the PNGs than the format asks for, or with one less.
---@param file string
---@param example string the name of one of them
---@return string
local function find_segments(file, example)
  local home, stem = R.parent(file), R.stem(file)
  local folders = { R.join(home, stem), R.join(home, stem .. "/" .. stem), R.join(home, "../" .. stem) }
  for _, folder in ipairs(select(2, R.list(home))) do
    local name = R.base(folder):lower()
    if name == stem:lower() or name:find("^panoptic$") or name:find("^masks?$") then folders[#folders + 1] = folder end
  end
  for _, folder in ipairs(folders) do
    if R.is_file(R.join(folder, example)) then return folder end
  end
  return folders[1]
end

---@param id any
---@return string
local function key_of(id) return tostring(math.tointeger(id) or id) end

---@param record moondog.Record
---@param annotation table
---@param is_thing table<string, boolean>
local function read_segments(record, annotation, is_thing)
  for i, segment in ipairs(R.sequence(annotation.segments_info, '"segments_info"')) do
    record.objects[i] = {
      instance = R.number(segment.id, "a segment's id"),
      label = R.number(segment.category_id, "category_id"),
      box = R.box_at(table.unpack(R.sequence(segment.bbox, '"bbox"'), 1, 4)),
      crowd = segment.iscrowd == true or tonumber(segment.iscrowd or 0) ~= 0,
      isthing = is_thing[key_of(segment.category_id)],
    }
  end
end

---@param file string
---@param document table
---@param options? {images: string?}
---@param set moondog.RecordSet
local function add_document(file, document, options, set)
  local is_thing, annotations, segments = {}, {}, nil
  for _, category in ipairs(R.sequence(document.categories, '"categories"')) do
    local label = R.number(category.id, "a category's id")
    local name = tostring(category.name or key_of(label))
    set.classes[(set.classes[name] or label) == label and name or name .. " " .. label] = label
    is_thing[key_of(label)] = category.isthing == true or tonumber(category.isthing or 0) ~= 0
  end
  for _, annotation in ipairs(document.annotations) do
    if annotations[key_of(annotation.image_id)] then
      R.fail(nil, "has two annotations of the image %s", annotation.image_id)
    end
    annotations[key_of(annotation.image_id)] = annotation
  end
  local split = R.stem(file):match("^panoptic_(%a+%d+)$") or R.split_of(file, true)
  local find = R.finder(file, options, split)
  for _, image in ipairs(R.sequence(document.images, '"images"')) do
    local record = { where = ("%s: image %s"):format(file, image.id), split = split, objects = {} }
    local annotation = annotations[key_of(image.id)]
    annotations[key_of(image.id)] = nil
    table.insert(set.records --[[@as table]], R.try(record, function()
      record.image = find(image.file_name or R.fail(nil, 'has no "file_name"'))
      record.image_size = image.height and { R.number(image.height, "height"), R.number(image.width, "width") }
      if not annotation then R.fail(nil, "has no annotation") end
      local name = (annotation.file_name or R.stem(image.file_name) .. ".png"):gsub("\\", "/")
      segments = segments or find_segments(file, name)
      record.instances, record.image_id = R.join(segments, name), image.id
      read_segments(record, annotation, is_thing)
    end))
  end
  if next(annotations) then
    R.fail(nil, 'has an annotation of the image %s, which is not among its "images"', (next(annotations)))
  end
end

---@param path string the JSON file, or a folder with such files
---@param options? {images: string?}
---@return moondog.RecordSet
return function(path, options)
  local set = { records = {}, classes = {} }
  for _, file in ipairs(R.files(path, "json")) do
    local text = R.read_text(file)
    if text:find('"segments_info"', 1, true) then
      local outcome = R.try({ where = file }, function() add_document(file, R.parse_json(text, file), options, set) end)
      if outcome.error then R.fail(outcome.where, "%s", outcome.error) end
    elseif file == path then
      R.fail(file, 'has no "segments_info", which panoptic annotations have')
    end
  end
  return set
end
