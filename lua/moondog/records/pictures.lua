-- Finds the pictures that annotations are about.
local fault = require("moondog.records.faults").public
local native = require("moondog.core").records
local paths = require "moondog.records.paths"

local path = paths.public
local public = {}

local MOST_MEASURED = 256 -- pictures whose headers are read to tell how boxes are given

---@param name string in lower case
---@return boolean
local function names_pictures(name)
  return (name:find("image") or name:find("img") or name:find("jpe?g") or name:find("photo") or name:find("picture"))
    and not (name:find("mask") or name:find("label")) or false
end

--- How likely a folder is to have the pictures of a split, or of none: 1 for the likeliest, or nil.
---@param name string in lower case
---@param split? string
---@return integer?
local function rank_folder(name, split)
  local own = native.split_word(name)
  if name:find("mask") or name:find("label") or name:find("annot") then return nil end
  if split and (name == split:lower() or own == split:lower()) then return 1 end
  if own == "" then return names_pictures(name) and 2 or nil end
  return not split and (own:find("^train") and 3 or 4) or nil
end

--- Where the pictures of an annotation file usually are, the likeliest first.
---@param file string
---@param split? string
---@return string[]
local function usual_folders(file, split)
  local home = path.parent(file)
  local name = path.base(path.full_path(home)):lower()
  local is_aside = name:find("^annot") or name:find("^labels?$") or name:find("^meta")
  local tops, folders = { home, is_aside and (home == "." and ".." or path.parent(home)) or nil }, {}
  for rank = 1, 4 do
    for _, top in ipairs(tops) do
      for _, folder in ipairs(select(2, path.list(top))) do
        if rank_folder(path.base(folder):lower(), split) == rank then
          table.move({ path.join(folder, rank == 2 and split or "images"), folder }, 1, 2, #folders + 1, folders)
        end
      end
    end
  end
  return table.move(tops, 1, #tops, #folders + 1, folders)
end

--- Gives a function that finds a picture by the name that `file` has for it, even if that has a stale folder, another
--- letter case or extension, or none. It looks in `options.images`, or else beside the file and in the usual folders
--- there. A picture that it cannot find keeps its name.
---@param file string
---@param options? {images: string?}
---@param split? string by default the one that the file's path names
---@return fun(name: string): string, boolean
function public.finder(file, options, split)
  local home, images, locate = path.parent(file), options and options.images, nil
  split = split or path.split_of(file, true)
  return function(name)
    name = name:gsub("\\", "/")
    local direct = path.join(images or home, name)
    if path.is_file(direct) then return direct, true end
    if not locate then
      local folders = images and { path.join(images, split or ""), images } or usual_folders(file, split)
      for i, folder in ipairs(folders) do folders[i] = path.full_path(folder) end
      locate = native.new_locator(table.unpack(folders, 1, math.min(#folders, 100)))
    end
    local found = path.is_picture(name) and locate(name)
      or not path.is_picture(name) and (locate(name .. ".jpg") or locate(name .. ".png") or locate(name))
    return found and paths.within_root(found) or direct, found and true or false
  end
end

--- Its height and width when it is upright. Only its header is read.
---@param picture string
---@return integer[]
function public.picture_size(picture) return { native.picture_size(path.full_path(picture)) } end

--- A `bbox` is x, y, width and height by COCO's custom, and two corners in many other data sets. This takes boxes that
--- `box_at` has made for corners where the numbers show it: all would be boxes within their pictures, and as they are
--- some reach far outside.
---@param records moondog.Record[]
function public.settle_boxes(records)
  local boxes, looked_at, witness = {}, 0, nil
  for _, record in ipairs(records) do
    local first = #boxes + 1
    for _, object in ipairs(not record.error and record.objects or {}) do
      local box = object.box
      if box and (box[3] <= 2 * box[1] or box[4] <= 2 * box[2]) then return end
      boxes[#boxes + 1] = box
    end
    local size = boxes[first] and record.image_size
    if boxes[first] and not size and looked_at < MOST_MEASURED and path.is_file(record.image --[[@as string]]) then
      local ok, measured = pcall(public.picture_size, record.image) -- a damaged picture is its sample's error
      looked_at, size = looked_at + 1, ok and measured or nil
    end
    local height, width = tonumber(size and size[1]), tonumber(size and size[2])
    for i = first, height and width and #boxes or 0 do
      local box = boxes[i]
      if box[3] - box[1] > width + 1 or box[4] - box[2] > height + 1 then return end
      witness = witness or (box[3] > 1.1 * width or box[4] > 1.1 * height) and record
    end
  end
  if not witness then return end
  for _, box in ipairs(boxes) do box[3], box[4] = box[3] - box[1], box[4] - box[2] end
  fault.warn(witness.where or witness.image --[[@as string]], "boxes given by corners",
    "has a box that fits its picture only as left, top, right and bottom, so all are read that way")
end

--- How well a picture's place fits that of a label file: the more, the better.
---@param file string
---@param picture string
---@return integer?
local function closeness(file, picture)
  local own, other = path.split_of(file), path.split_of(picture)
  if own and other and own ~= other then return nil end
  local folder = path.parent(picture)
  if folder == path.parent(file) then return 1000 end
  local score, around = 0, "/" .. file
  for name in folder:gmatch("[^/]+") do
    if around:find("/" .. name .. "/", 1, true) then score = score + 10 end
    if names_pictures(name:lower()) then score = score + (name:find("_2$") and 2 or 1) end -- KITTI labels camera 2
  end
  return score
end

--- For formats with a label file for each picture, which has the same stem. Gives a record for each picture in the
--- folders that such files lead to, with its `image`, `split`, empty `objects`, and its label file as `where`. Files
--- that lead to no picture come second.
---@param files string[]
---@param pictures string[]
---@return moondog.Record[] records
---@return string[] left_over
function public.match(files, pictures)
  local by_stem, matched, folders, left_over = {}, {}, {}, {}
  for _, picture in ipairs(pictures) do
    local stem = path.stem(picture):lower()
    by_stem[stem] = by_stem[stem] or {}
    table.insert(by_stem[stem], picture)
  end
  for _, file in ipairs(files) do
    local stem, best, rival, highest = path.stem(file), nil, nil, -1
    for _, picture in ipairs(by_stem[stem:lower()] or by_stem[path.stem(stem):lower()] or {}) do
      local score = closeness(file, picture)
      score = score and 2 * score + (path.stem(picture) == stem and 1 or 0) or -2
      if score == highest then
        rival = picture
      elseif score > highest then
        best, rival, highest = picture, nil, score
      end
    end
    if best then
      local record = matched[best] or { image = best, where = file, objects = {} }
      if rival then
        record.error = ("fits both %s and %s. Name the pictures' folder by --images"):format(best, rival)
      end
      if matched[best] then record.error = ("labels %s, and so does %s"):format(best, file) end
      record.split = path.split_of(file) or path.split_of(best:sub(1, 1) == "/" and "" or best)
      matched[best], folders[path.parent(best)] = record, record.split or false
    else
      left_over[#left_over + 1] = file
    end
  end
  local records, bare = {}, {}
  for _, picture in ipairs(pictures) do
    local split = folders[path.parent(picture)]
    if split ~= nil then
      records[#records + 1] = matched[picture] or { image = picture, split = split or nil, objects = {} }
    end
    if split ~= nil and not matched[picture] then bare[#bare + 1] = picture end
  end
  if #bare > 0 then
    fault.warn(bare[1], "missing label files", "has no label file, and is taken to have no objects%s",
      #bare > 1 and (". So are %d more"):format(#bare - 1) or "")
  end
  return records, left_over
end

--- Warns of the label files that `match` has left over.
---@param files string[]
function public.warn_of_left_over(files)
  if #files == 0 then return end
  fault.warn(files[1], "labels without a picture", "belongs to no picture%s",
    #files > 1 and (", and nor do %d more label files"):format(#files - 1) or "")
end

return { public = public }
