-- A folder for each picture, with the picture in "images" and a file for each of its objects in "masks", as in the
-- Data Science Bowl of 2018. The masks are read on opening, and kept as run lengths.
local md = require "moondog"

local R = md.records

--- All that is not black is the object.
---@param file string
---@return table runs
local function read_runs(file)
  local plane = md.read_image(R.full_path(file), { mode = "unchanged" })
  local height, width = plane.shape[2], plane.shape[3]
  local is_set = plane:narrow(1, 1, plane.shape[1] > 2 and 3 or 1):any(1) --[[@as moondog.Tensor]]
  local pixels = is_set:flatten()
  local changes = pixels:narrow(1, 1, height * width - 1):ne(pixels:narrow(1, 2, height * width - 1))
  local counts, done = { pixels:narrow(1, 1, 1):tolist()[1] and 0 or nil }, 0
  for _, last in ipairs(changes:nonzero():flatten():tolist()) do counts[#counts + 1], done = last - done, last end
  counts[#counts + 1] = height * width - done
  return { counts = counts, size = { height, width }, by_rows = true }
end

---@param record moondog.Record
---@param masks string[]
local function read_objects(record, masks)
  for i, file in ipairs(masks) do record.objects[i] = { label = "object", where = file, runs = read_runs(file) } end
end

---@param folder string
---@return moondog.RecordSet
return function(folder)
  local pictures, masks_in, labelled = {}, {}, {}
  for _, file in ipairs(R.files(folder, R.is_picture)) do
    local role, home = R.base(R.parent(file)):lower(), R.parent(R.parent(file))
    if role:find("^images?$") then
      pictures[#pictures + 1] = file
    elseif role:find("^masks?$") then
      masks_in[home], labelled[R.parent(home)] = masks_in[home] or {}, true
      table.insert(masks_in[home], file)
    end
  end
  local records, last_home = {}, nil
  for _, picture in ipairs(pictures) do
    local home = R.parent(R.parent(picture))
    if home == last_home then R.fail(home, "has several pictures, so there is no telling whose its masks are") end
    last_home = home
    if labelled[R.parent(home)] then
      local record = { image = picture, where = picture, output_name = R.base(picture), objects = {} }
      record.split = R.split_of(R.parent(home), true)
      if masks_in[home] then R.try(record, read_objects, masks_in[home]) else record.error = "has no masks" end
      records[#records + 1] = record
    end
  end
  return { records = records }
end
