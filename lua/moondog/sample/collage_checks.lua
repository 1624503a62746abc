-- Refuses samples whose labels would describe only a part of a picture that is made from several.
local args = require "moondog.args"
local core = require "moondog.core"
local instances = require "moondog.sample.instances"

local collage_checks = {}

local PLACED = { BoundingBoxes = true, KeyPoints = true, Polygons = true, Mask = true }

---@param value any
---@return boolean
local function is_class(value)
  return type(value) == "number" or core.type(value) == "Tensor" and value.ndim < 2
end

--- Fails if the sample's label is one for the whole picture.
---@param who string
---@param opened moondog.Sample
function collage_checks.refuse_class_label(who, opened)
  local is_placed = false
  for _, kind in ipairs(opened.types) do is_placed = is_placed or PLACED[kind] end
  local found = type(opened.values[2]) == "number" or not is_placed and is_class(opened.values[2])
  for holder in next, not is_placed and opened.parents or {} do
    for key, value in next, holder do
      if type(key) == "string" and key:lower():find("label", 1, true) and is_class(value) then found = true end
    end
  end
  if found then
    args.fail(who, "one class label cannot describe several pictures. For classification use T.CutMix or T.MixUp")
  end
end

--- The paths of the plain tensors and lists that have a row for each object, in a sample with no known labels.
---@param who string
---@param opened moondog.Sample
---@return table<string, boolean>
local function suspects_in(who, opened)
  local paths = {}
  if instances.default_labels(opened) then return paths end
  local fields, count = instances.fields(who, opened, {})
  if (count or 0) == 0 then return paths end
  local is_field, places = {}, instances.lists(opened)
  for _, field in ipairs(fields) do
    if field.key == "labels" or core.type(field.value) == "PerInstance" then return paths end
    is_field[field.value] = true
  end
  for slot, leaf in ipairs(opened.leaves) do
    if opened.types[slot] == "Tensor" and leaf.ndim > 0 then
      places[#places + 1] = { value = leaf, holder = opened.holders[slot], key = opened.keys[slot] }
    end
  end
  for _, place in ipairs(places) do
    local value = place.value
    local is_row_data = type(value) ~= "table" or type(value[1]) ~= "table" and not core.type(value[1])
    if is_row_data and #value == count and not is_field[value] then paths[instances.path(opened, place)] = true end
  end
  return paths
end

--- Fails if all samples seem to hold their labels in a place that would not be joined, as in (image, boxes, labels).
---@param who string
---@param all moondog.Sample[]
function collage_checks.refuse_unnamed_labels(who, all)
  local suspects, first = suspects_in(who, all[1]), nil
  for i = 2, next(suspects) and #all or 0 do
    local others = suspects_in(who, all[i])
    for path in next, suspects do suspects[path] = others[path] end
  end
  for path in next, suspects do first = first and first < path and first or path end
  if first then
    args.fail(who, "found no labels, and %s has a row for each object. Name it `labels`, or wrap it in "
      .. "md.PerInstance, so that it is joined with those of the other samples", first)
  end
end

return collage_checks
