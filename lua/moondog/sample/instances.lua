-- Keeps the fields of an object together: finds them in a sample, and selects or joins all of them at once.
local args = require "moondog.args"
local core = require "moondog.core"
local sample = require "moondog.sample"
local stale = require "moondog.sample.stale"
local valid = require "moondog.args.validators"

local internal = core.internal

local instances = {}

local OBJECT_TYPES = { BoundingBoxes = true, KeyPoints = true, Polygons = true, PerInstance = true }
local OBJECT_NAMES = { labels = true, area = true, iscrowd = true }

--- A tensor or list with a row for each object, and its place in an opened sample.
---@class moondog.Field
---@field value any
---@field holder table
---@field key any

---@alias moondog.LabelsGetter "default"|false|nil|fun(sample: any): any

---@type moondog.Validator
local getter_kind = valid.such_that('"default"|function', '"default", a function or false', function(value)
  return value == "default" or core.is_callable(value)
end)

--- The declaration of the parameter `labels_getter`.
---@param default? "default"
---@return moondog.Declaration
function instances.getter_declaration(default)
  return {
    "labels_getter", getter_kind, default = default, optional = not default, nullable = true,
    doc = 'finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list',
  }
end

---@param value any
---@return boolean
local function is_list(value)
  return type(value) == "table" and (value[1] ~= nil or next(value) == nil)
end

---@param value any
---@return boolean
local function could_be_labels(value)
  local kind = core.type(value)
  return (kind == "Tensor" or kind == "PerInstance") and value.ndim > 0 or is_list(value)
end

--- The sample's second value, or its field "labels", or else the first of its fields with "label" in the name.
---@param opened moondog.Sample
---@return any
function instances.default_labels(opened)
  local target = opened.values.n == 1 and opened.values[1] or opened.values
  if type(target) == "table" and target[2] ~= nil then target = target[2] end
  if type(target) ~= "table" then return could_be_labels(target) and target or nil end
  if could_be_labels(target.labels) then return target.labels end
  local best, best_rank
  for key, value in next, target do
    if type(key) == "string" and key:lower():find("label", 1, true) and could_be_labels(value) then
      local rank = (key:lower() == "labels" and "1" or "2") .. key
      if not best or rank < best_rank then best, best_rank = value, rank end
    end
  end
  return best
end

--- The fields that a `labels_getter` picks.
---@param who string
---@param opened moondog.Sample
---@param getter moondog.LabelsGetter
---@return any[]
function instances.labels(who, opened, getter)
  if not getter then return {} end
  if getter == "default" then
    return { instances.default_labels(opened) or args.fail(who, "found no labels in %s. Say where they are with "
      .. "labels_getter, or set labels_getter = false if there are none", sample.describe(opened.values)) }
  end
  local found = { getter(opened.values.n == 1 and opened.values[1] or opened.values) }
  local first = found[1]
  local is_own = opened.parents and opened.parents[first]
  if #found == 1 and is_list(first) and (core.type(first[1]) or not is_own) then return first end
  return found
end

---@param leaf moondog.Tensor
---@param kind string
---@param key any
---@return boolean
local function is_field(leaf, kind, key)
  if kind == "Mask" then return not leaf.semantic end
  return OBJECT_TYPES[kind] or OBJECT_NAMES[key] and leaf.ndim > 0 and core.type(leaf) ~= "Image"
end

--- Where a field is, for messages and for matching it in another sample: "target.boxes".
---@param opened moondog.Sample
---@param field moondog.Field
---@return string
function instances.path(opened, field)
  local place = { values = opened.values, parents = opened.parents, holders = { field.holder }, keys = { field.key } }
  return sample.path(place --[[@as moondog.Sample]], 1)
end

---@param who string
---@param opened moondog.Sample
---@param fields moondog.Field[]
local function refuse_lengths(who, opened, fields)
  local parts = {}
  for i, field in ipairs(fields) do parts[i] = ("%s has %d"):format(instances.path(opened, field), #field.value) end
  table.sort(parts)
  args.fail(who, "the fields of the objects differ in length: %s", table.concat(parts, ", "))
end

--- Every place in the sample that holds a list. One list may be in several.
---@param opened moondog.Sample
---@return moondog.Field[]
function instances.lists(opened)
  local places, tables = {}, opened.parents
  if not tables then return places end
  local function search(holder)
    for key, value in next, holder do
      if tables[value] and is_list(value) then places[#places + 1] = { value = value, holder = holder, key = key } end
    end
  end
  search(opened.values)
  for holder in next, tables do search(holder) end
  return places
end

--- All fields of the sample's objects, and the number of objects (nil if there is no field).
---@param who string
---@param opened moondog.Sample
---@param labels any[] further fields
---@return moondog.Field[], integer?
function instances.fields(who, opened, labels)
  local fields, wanted, seen = {}, {}, {}
  for _, value in ipairs(labels) do wanted[value] = true end
  for slot, leaf in ipairs(opened.leaves) do
    local key = opened.keys[slot]
    if wanted[leaf] or is_field(leaf, opened.types[slot], key) then
      fields[#fields + 1], seen[leaf] = { value = leaf, holder = opened.holders[slot], key = key }, true
    end
  end
  for _, field in ipairs(instances.lists(opened)) do
    if wanted[field.value] or OBJECT_NAMES[field.key] then fields[#fields + 1], seen[field.value] = field, true end
  end
  for _, value in ipairs(labels) do
    if not seen[value] then
      args.fail(who, "labels_getter must give tensors or lists that are in the sample, got %s", core.describe(value))
    end
  end
  local count = fields[1] and #fields[1].value
  for i = 2, #fields do
    if #fields[i].value ~= count then refuse_lengths(who, opened, fields) end
  end
  return fields, count
end

--- Puts what was made from a field in its place.
---@param field moondog.Field
---@param value any
function instances.replace(field, value)
  stale.inherit(field.value, value)
  rawset(field.holder, field.key, value)
  field.value = value
end

---@param list any[]
---@param keep moondog.Tensor
---@return any[]
local function select_list(list, keep)
  local positions, kept = {}, {}
  for i = 1, #list do positions[i] = i end
  for i, position in ipairs(internal.select_instances(core.tensor(positions, { dtype = "int64" }), keep):tolist()) do
    kept[i] = list[position]
  end
  core.copy_metatable(kept, list)
  return kept
end

---@param fields moondog.Field[]
---@param keep moondog.Tensor a flag for each object, or indices
function instances.select(fields, keep)
  for _, field in ipairs(fields) do
    local pick = type(field.value) == "table" and select_list or internal.select_instances
    instances.replace(field, pick(field.value, keep))
  end
end

--- The leaf of a type that stands for the objects: the one named `name`, or else the first.
---@param opened moondog.Sample
---@param type_name string
---@param name string
---@return moondog.Tensor?, integer? slot
function instances.find(opened, type_name, name)
  local found
  for slot, kind in ipairs(opened.types) do
    if kind == type_name and not opened.leaves[slot].semantic and (not found or opened.keys[slot] == name) then
      found = slot
    end
  end
  return opened.leaves[found], found
end

--- The same, but there must be one.
---@param who string
---@param opened moondog.Sample
---@param type_name string
---@param name string
---@return moondog.Tensor, integer slot
function instances.need(who, opened, type_name, name)
  local leaf, slot = instances.find(opened, type_name, name)
  if not leaf then
    stale.check(who, opened)
    args.fail(who, "found no %s in %s", type_name, sample.describe(opened.values))
  end
  return leaf --[[@as moondog.Tensor]], slot --[[@as integer]]
end

return instances
