-- Finds what there is to draw in a sample: its pictures, and the labels that belong on each.
local core = require "moondog.core"
local maps = require "moondog.show.maps"
local sample = require "moondog.sample"

local scenes = {}

local MOST_PICTURES = 16
local traits = core.traits

--- The labels that one table of a sample holds.
---@class moondog.LabelGroup
---@field leaves moondog.Tensor[]
---@field holder table
---@field labels? any the classes of its objects: a tensor or a list

---@class moondog.Scene
---@field picture? moondog.Tensor C x H x W
---@field size integer[] {height, width}
---@field groups moondog.LabelGroup[]
---@field class? any the class of the whole picture: a number, a name, or a weight for each class
---@field legend? string of a map, whose colours are the picture
---@field warning? string

--- The size of a raster, or the canvas of coordinates.
---@param leaf moondog.Tensor
---@return integer[]
function scenes.size_of(leaf)
  local kind, shape = core.type(leaf), leaf.shape
  if traits.coordinates[kind] then return leaf.canvas_size end
  return { shape[#shape - 1], shape[#shape] }
end

---@param picture moondog.Tensor
---@param into moondog.Tensor[]
local function add_frames(picture, into)
  if picture:numel() == 0 or #into == MOST_PICTURES then return end
  local shape = picture.shape
  if #shape > 3 then
    for i = 1, math.min(shape[1], MOST_PICTURES) do add_frames(picture[i], into) end
  else
    into[#into + 1] = #shape == 2 and picture:unsqueeze(1) or picture
  end
end

---@param opened moondog.Sample
---@return moondog.Tensor[] pictures
---@return moondog.LabelGroup[]
local function sort_leaves(opened)
  local pictures, groups, by_holder = {}, {}, {}
  for slot, leaf in ipairs(opened.leaves) do
    local kind, holder = opened.types[slot], opened.holders[slot]
    if leaf.device ~= "cpu" then leaf = leaf:to("cpu") end
    local is_lone_plane = kind == "Tensor" and opened.values.n == 1 and #opened.leaves == 1 and leaf.ndim == 2
    if traits.picture[kind] or is_lone_plane then
      add_frames(leaf, pictures)
    elseif traits.label[kind] and not traits.quantity[kind] then
      if not by_holder[holder] then
        by_holder[holder] = { leaves = {}, holder = holder }
        groups[#groups + 1] = by_holder[holder]
      end
      table.insert(by_holder[holder].leaves, leaf)
    end
  end
  return pictures, groups
end

--- Gives each group its labels, and returns those of the whole sample. In a call such as (image, boxes, labels) they
--- have no name.
---@param opened moondog.Sample
---@param groups moondog.LabelGroup[]
---@return any
local function find_labels(opened, groups)
  local named, nameless, main = {}, {}, nil
  for _, field in ipairs(core.classify(opened.values, "all")) do
    local is_vector = core.type(field.value) and field.value.ndim == 1 and not traits.spatial[field.type]
    if field.is_labels and field.role ~= "per_picture" then named[field.holder] = field.value end
    if is_vector and type(field.key) == "number" and field.role ~= "per_picture" then
      nameless[field.holder] = nameless[field.holder] or field.value
    end
    if field.is_main_labels then main = field.value end
  end
  for _, group in ipairs(groups) do group.labels = named[group.holder] or nameless[group.holder] end
  return main
end

--- The classes of a sample without other labels, one for each of `count` pictures.
---@param label any
---@param count integer
---@return any[]
local function find_classes(label, count)
  local shared = type(label) == "number" or type(label) == "string"
  if core.type(label) and label.ndim <= 2 then
    shared = label.ndim == 0 or label.ndim == 1 and count == 1 and #label > 1
    label = label:tolist()
  elseif not shared then
    return {}
  end
  local classes = {}
  for i = 1, count do classes[i] = shared and label or label[i] end
  return classes
end

---@param scene moondog.Scene
---@return string?
local function find_misfit(scene)
  for _, group in ipairs(scene.groups) do
    for _, leaf in ipairs(group.leaves) do
      local size = scenes.size_of(leaf)
      if size[1] ~= scene.size[1] or size[2] ~= scene.size[2] then
        return ("%s made for %dx%d"):format(core.type(leaf), size[1], size[2])
      end
    end
  end
end

--- Appends the scenes of dense maps and optical flow, which would hide a picture if they were drawn over it.
---@param opened moondog.Sample
---@param found moondog.Scene[]
---@return moondog.Scene[] found
local function add_maps(opened, found)
  local most = #found + MOST_PICTURES
  for slot, leaf in ipairs(opened.leaves) do
    local kind, key = opened.types[slot], opened.keys[slot]
    for _, map in ipairs(traits.quantity[kind] and maps.paint(leaf:to("cpu"), most - #found) or {}) do
      local legend = ("%s %s"):format(type(key) == "string" and key or kind, map.legend)
      found[#found + 1] = { picture = map.picture, size = scenes.size_of(leaf), groups = {}, legend = legend }
    end
  end
  return found
end

--- One scene for each picture, frame or map. As many tables of labels as pictures are paired with them, as in a batch.
---@param ... any a sample
---@return moondog.Scene[]
function scenes.of(...)
  local opened = sample.open(...)
  local pictures, groups = sort_leaves(opened)
  local labels = find_labels(opened, groups)
  if #pictures == 0 and #groups > 0 then
    local size = scenes.size_of(groups[1].leaves[1])
    return add_maps(opened, { { size = { math.max(size[1], 1), math.max(size[2], 1) }, groups = groups } })
  end
  local found, classes = {}, #groups == 0 and find_classes(labels, #pictures) or {}
  local paired = #pictures > 1 and (#groups == #pictures or #pictures == MOST_PICTURES and #groups > #pictures)
  for i, picture in ipairs(pictures) do
    local own = paired and { groups[i] } or groups
    found[i] = { picture = picture, size = scenes.size_of(picture), groups = own, class = classes[i] }
    found[i].warning = find_misfit(found[i])
  end
  return add_maps(opened, found)
end

return scenes
