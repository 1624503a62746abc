-- Sorts the per-object fields of a sample into groups that describe the same objects. One sample may have several: a
-- table of boxes and another of loose points, each with its own labels.
local border = require "moondog.args.border"
local core = require "moondog.core"
local sample = require "moondog.sample"

local groups = {}

---@class moondog.Shape: moondog.Field
---@field leaf moondog.Tensor as the sample was opened with it, and with its type

--- The fields of one table that have one length.
---@class moondog.ObjectGroup
---@field count integer
---@field shapes moondog.Shape[] boxes, points, polygons and masks
---@field others moondog.Field[] labels and the like
---@field undecided moondog.Field[] as long, but neither type nor name says what they are

---@param list moondog.ObjectGroup[]
---@param count integer
---@return moondog.ObjectGroup[]
local function of_length(list, count)
  local found = {}
  for _, group in ipairs(list) do found[#found + 1] = group.count == count and group or nil end
  return found
end

--- The groups that a field may belong to: those of the nearest table around it that has any, or else all.
---@param opened moondog.Sample
---@param field moondog.Field
---@param by_holder table<table, moondog.ObjectGroup[]>
---@param all moondog.ObjectGroup[]
---@return moondog.ObjectGroup[]
local function candidates(opened, field, by_holder, all)
  local holder = field.holder
  while not by_holder[holder] and not rawequal(holder, opened.values) do holder = opened.parents[holder][1] end
  return of_length(by_holder[holder] or all, #field.value)
end

--- In `(image, boxes, labels)` the labels have no name, and nothing else can be them.
---@param group moondog.ObjectGroup
local function adopt_unnamed_labels(group)
  local field = group.undecided[1]
  if #group.undecided == 1 and #group.others == 0 and type(field.key) == "number" then
    group.others, group.undecided = group.undecided, {}
  end
end

---@param opened moondog.Sample
---@return moondog.ObjectGroup[]
function groups.find(opened)
  local all, by_holder = {}, {}
  for slot, leaf in ipairs(opened.leaves) do
    if border.has_objects(leaf) then
      local holder = opened.holders[slot]
      by_holder[holder] = by_holder[holder] or {}
      local group = of_length(by_holder[holder], #leaf)[1]
      if not group then
        group = { count = #leaf, shapes = {}, others = {}, undecided = {} }
        table.insert(by_holder[holder], group)
        table.insert(all, group)
      end
      local key = opened.keys[slot]
      table.insert(group.shapes, { leaf = leaf, value = rawget(holder, key), holder = holder, key = key })
    end
  end
  for _, field in ipairs(all[1] and core.classify(opened.values, "all") or {}) do
    local slot = sample.slot_of(opened, field)
    local is_shape = slot and border.has_objects(opened.leaves[slot])
    if (field.role == "per_object" or field.is_undecided) and not is_shape then
      local owners = candidates(opened, field, by_holder, all)
      local is_clear = #owners == 1 and not field.is_undecided
      for _, group in ipairs(owners) do table.insert(is_clear and group.others or group.undecided, field) end
    end
  end
  for _, group in ipairs(all) do adopt_unnamed_labels(group) end
  return all
end

return groups
