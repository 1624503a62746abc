-- Keeps the fields of an object together: finds them in a sample, and selects or joins all of them at once.
local args = require "moondog.args"
local core = require "moondog.core"
local sample = require "moondog.sample"
local stale = require "moondog.sample.stale"
local valid = require "moondog.args.validators"

local internal = core.internal

local instances = {}

--- The fields with a row for each object.
---@class moondog.ObjectFields
---@field [integer] moondog.Field
---@field undecided moondog.Field[] those that are as long, and that neither type nor name says anything about
---@field who string
---@field opened moondog.Sample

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

--- The tensor or list that the classifier takes for the labels: those of the objects, if there are any.
---@param opened moondog.Sample
---@param has_objects? boolean even if the sample has no boxes or the like
---@return any
function instances.default_labels(opened, has_objects)
  local value = core.classify(opened.values, "labels", has_objects)
  return (type(value) == "table" or core.type(value) and value.ndim > 0) and value or nil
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

---@param who string
---@param opened moondog.Sample
---@param fields moondog.Field[]
local function refuse_lengths(who, opened, fields)
  local parts = {}
  for i, field in ipairs(fields) do parts[i] = ("%s has %d"):format(sample.path_to(opened, field), #field.value) end
  table.sort(parts)
  args.fail(who, "the fields of the objects differ in length: %s", table.concat(parts, ", "))
end

--- Adds every place in the sample that holds one of the values, and is not in `fields` yet.
---@param fields moondog.ObjectFields
---@param wanted table<any, boolean>
local function add_places(fields, wanted)
  local opened, is_listed = fields.opened, {}
  for _, field in ipairs(fields) do
    is_listed[field.holder] = is_listed[field.holder] or {}
    is_listed[field.holder][field.key] = true
  end
  local function search(holder)
    for key, value in next, holder do
      local is_new = wanted[value] and not (is_listed[holder] and is_listed[holder][key])
      if is_new and (core.type(value) or is_list(value)) then
        fields[#fields + 1] = { value = value, holder = holder, key = key }
      end
    end
  end
  search(opened.values)
  for holder in next, opened.parents or {} do search(holder) end
end

--- All fields of the sample's objects, and the number of objects (nil if there is no field).
---@param who string
---@param opened moondog.Sample
---@param labels any[] further fields
---@param has_objects? boolean even if the sample has no boxes or the like
---@return moondog.ObjectFields, integer?
function instances.fields(who, opened, labels, has_objects)
  local fields, wanted, seen, others = { undecided = {}, who = who, opened = opened }, {}, {}, {}
  for _, value in ipairs(labels) do wanted[value] = true end
  for _, field in ipairs(core.classify(opened.values, "all", has_objects)) do
    if field.role == "per_object" then
      fields[#fields + 1] = field
    elseif field.is_undecided and not wanted[field.value] then
      others[#others + 1] = field
    end
  end
  if labels[1] then add_places(fields, wanted) end
  for _, field in ipairs(fields) do seen[field.value] = true end
  for _, value in ipairs(labels) do
    if not seen[value] then
      args.fail(who, "labels_getter must give tensors or lists that are in the sample, got %s", core.describe(value))
    end
  end
  local count = fields[1] and #fields[1].value
  for i = 2, #fields do
    if #fields[i].value ~= count then refuse_lengths(who, opened, fields) end
  end
  for _, field in ipairs(others) do
    if #field.value == count then table.insert(fields.undecided, field) end
  end
  return fields, count
end

--- Fails on fields that would go wrong if they had a row for each object, and would go wrong if they had not.
---@param who string
---@param paths string[]
function instances.refuse_undecided(who, paths)
  table.sort(paths)
  args.fail(who, "%s has as many rows as there are objects, and neither its type nor its name says what it is. %s",
    paths[1], core.how_to_mark)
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

---@param count integer
---@param keep moondog.Tensor
---@return boolean
local function keeps_all_in_order(count, keep)
  local positions = {}
  for i = 1, count do positions[i] = i end
  local kept = select_list(positions, keep)
  for i = 1, count do
    if kept[i] ~= i then return false end
  end
  return #kept == count
end

---@param fields moondog.ObjectFields
---@param keep moondog.Tensor a flag for each object, or indices
function instances.select(fields, keep)
  if fields.undecided[1] and not keeps_all_in_order(#fields[1].value, keep) then
    local paths = {}
    for i, field in ipairs(fields.undecided) do paths[i] = sample.path_to(fields.opened, field) end
    instances.refuse_undecided(fields.who, paths)
  end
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
