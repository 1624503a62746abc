-- Pairs of pictures, such as what a model gets and what it should give. Words in the names of their folders, or in
-- their own, tell the first from the second. What is left of the two paths is the same.
local md = require "moondog"

local R = md.records

local ADVICE = "Name the folder of the first pictures by --images"

local ROLES = {}
for role, words in pairs {
  image = "a input inputs in source src lr lq low blur blurry blurred noisy noise rain rainy hazy haze "
    .. "degraded left before image images img imgs rgb color colors photo photos",
  target = "b target targets output outputs out gt groundtruth truth reference hr hq high sharp clean clear norain "
    .. "after",
  mask = "label labels mask masks",
  right = "right",
  depth = "depth depths disparity",
} do
  for word in words:gmatch("%S+") do ROLES[word] = role end
end

--- The role that a name's words tell, and the name without them. "images_hr" is a target.
---@param name string
---@param is_file boolean
---@return string? role
---@return string rest
local function read_name(name, is_file)
  local role, rest = nil, {}
  local spaced = name:gsub("(%l)(%u)", "%1 %2"):lower():gsub("(%d)x%d$", "%1"):gsub("^x%d$", "")
  for word in spaced:gmatch("[^%s_.-]+") do
    if ROLES[word] and not (is_file and word == spaced) then
      role = (role or "image") == "image" and ROLES[word] or role
    elseif not (is_file and word:find("^x%d$")) then
      rest[#rest + 1] = word
    end
  end
  return role, table.concat(rest, " ")
end

--- The role of a picture, and a key that it shares with its partners.
---@param picture string
---@return string? role
---@return string key
---@return string? split
local function read_path(picture)
  local role, key, split = nil, {}, nil
  for folder in picture:gmatch("([^/]+)/") do
    local own, rest = read_name(folder, false)
    local word = own and R.split_of((rest:gsub(" ", "_")), true) or not own and R.split_of(folder .. "/") or nil
    role, split = own and (own ~= "image" or not role) and own or role, split or word
    key[#key + 1] = not own and not word and rest ~= "" and rest or nil
  end
  local own, rest = read_name(R.stem(picture), true)
  return (role or "image") == "image" and own or role, ("%s/%s/%s"):format(split or "", table.concat(key, "/"), rest),
    split
end

---@param folder string
---@param options? {images: string?} `images` is the folder of the first pictures
---@return moondog.RecordSet
return function(folder, options)
  local records, by_key, chosen = {}, {}, options and options.images
  local beside_jpeg -- the role of "1.png" beside "1.jpg"
  local function add(picture, role, key, split)
    local record = by_key[key] or { where = picture, split = split, pictures = {} }
    if not by_key[key] then by_key[key], records[#records + 1] = record, record end
    local other = record.pictures[role]
    if role == "image" and R.extension(picture) == "png" and other and other:lower():find("%.jpe?g$") then
      beside_jpeg = beside_jpeg or md.read_image(R.full_path(picture), { mode = "unchanged" }).shape[1] == 1 and "depth"
        or "target"
      role, other = beside_jpeg, record.pictures[beside_jpeg]
    end
    -- Of "blur" and "blur_gamma", the plain one is meant.
    if other and #other == #picture then record.error = ("has the same partner as %s. %s"):format(picture, ADVICE) end
    if not other or #picture < #other then record.pictures[role] = picture end
  end
  local first = chosen and R.base(chosen)
  for _, picture in ipairs(R.files(folder, R.is_picture)) do
    local role, key, split = read_path(picture)
    local is_chosen = first and ("/" .. picture):find("/" .. first .. "/", 1, true)
    if chosen and (is_chosen or not role) then key = key:gsub("/.*/", "//") end
    if is_chosen then add(picture, "image", key, split)
    elseif chosen and role ~= "image" then add(picture, role or "target", (key:gsub("/.*/", "//")), split)
    elseif not chosen then add(picture, role or "image", key, split) end
  end
  local paired = 0
  for _, record in ipairs(records) do
    record.image, record.pictures.image = record.pictures.image, nil
    -- Beside two pictures, as in change detection, a label is their mask. Beside one it is the second picture.
    local label = record.pictures.mask
    record.pictures.mask = nil
    if next(record.pictures) then record.mask = label else record.pictures.target = label end
    if not record.image then record.error = "is the second picture of a pair, and has no first one" end
    if record.image and next(record.pictures) then paired = paired + 1 end
  end
  if paired == 0 then
    R.fail(folder, "has no pairs of pictures with the same name in folders such as input and target. %s", ADVICE)
  end
  return { records = records }
end
