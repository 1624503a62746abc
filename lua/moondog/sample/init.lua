-- Takes a sample apart into its tensors, and puts it together again.
--
-- `sample.open` copies a call's tables and lists its tensors, the leaves; a transform replaces leaves, and
-- `sample.close` gives the values back. What each field means is for the classifier in runtime/sample/ to say.
-- query.lua asks about the leaves. instances.lua finds the fields with a row for each object, which targets.lua selects
-- and joins. untyped.lua, stale.lua and collage_checks.lua refuse samples whose labels would go wrong,
-- and alignment.lua those whose labels a user's step has left behind.
local core = require "moondog.core"

local type_of, PICTURES, MAPS = core.type, core.traits.picture, core.traits.map

--- A copy of a sample's tables, with its tensors listed in a fixed order.
---@class moondog.Sample
---@field values table the call's values, as from table.pack
---@field leaves moondog.Tensor[]
---@field types string[] each leaf's type; "Image" for a plain tensor that is taken as one
---@field holders table[] the table that each leaf is in
---@field keys any[] its key there
---@field copies? table<table, table|false> each table's copy, or false while it is being copied
---@field parents? table<table, table> for each copy, { its holder, its key there }
---@field slots? table<table, table<any, integer>> by holder and key, once `sample.slot_of` has been asked
---@field taken? any the field that `sample.open_without` has left out
---@field belied? moondog.Field[] those that are not what their types say, if `sample.open` had to ask

--- A value and its place in an opened sample. `core.classify` adds what it means: see runtime/sample/fields.h.
---@class moondog.Field
---@field value any
---@field holder table
---@field key any
---@field role? "opaque"|"picture"|"dense_map"|"per_object"|"per_picture"
---@field type? string the built-in type that it has or stands for
---@field is_untyped? boolean
---@field fits_picture? boolean of an untyped one
---@field was_typed? boolean of an untyped one
---@field is_original? boolean its name says that it is kept from before the steps
---@field is_labels? boolean in its table
---@field is_main_labels? boolean of the whole sample
---@field is_undecided? boolean

local sample = {}

local KEY_RANKS = { number = 1, string = 2, boolean = 3 }

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  local kind = type(a)
  if kind ~= type(b) then return KEY_RANKS[kind] < KEY_RANKS[type(b)] end
  if kind == "boolean" then return b and not a end
  return a < b
end

local visit

---@param opened moondog.Sample
---@param original table
---@param depth integer
---@return table
local function copy_table(opened, original, depth)
  local copy = opened.copies[original]
  if copy then return copy end
  if copy == false then core.fail("the sample has a table that contains itself") end
  if depth > core.sample_depth() then
    core.fail(("the sample has tables nested past the limit of %d (sample_depth)"):format(core.sample_depth()))
  end
  opened.copies[original], copy = false, {}
  local keys, count, are_names = {}, 0, true
  for key, value in next, original do
    copy[key] = value
    if type(value) == "table" or type_of(value) then
      are_names = are_names and type(key) == "string"
      if not (are_names or KEY_RANKS[type(key)]) then
        core.fail(("a key in a sample must be a string, number or boolean, got %s"):format(core.describe(key)))
      end
      count = count + 1
      keys[count] = key
    end
  end
  if count > 1 then table.sort(keys, not are_names and precedes or nil) end
  for i = 1, count do visit(opened, copy, keys[i], depth) end
  core.copy_metatable(copy, original)
  opened.copies[original] = copy
  return copy
end

---@param opened moondog.Sample
---@param holder table
---@param key any
---@param depth integer
function visit(opened, holder, key, depth)
  local value = holder[key]
  local kind = type_of(value)
  if kind then
    local slot = #opened.leaves + 1
    opened.leaves[slot], opened.types[slot], opened.holders[slot], opened.keys[slot] = value, kind, holder, key
  elseif type(value) == "table" then
    if not opened.copies then opened.copies, opened.parents = {}, {} end
    local copy = copy_table(opened, value, depth + 1)
    holder[key], opened.parents[copy] = copy, { holder, key }
  end
end

---@param opened moondog.Sample
---@param field moondog.Field
---@return integer? slot nil unless it is a tensor
function sample.slot_of(opened, field)
  local slots = opened.slots
  if not slots then
    slots = {}
    for slot, holder in ipairs(opened.holders) do
      slots[holder] = slots[holder] or {}
      slots[holder][opened.keys[slot]] = slot
    end
    opened.slots = slots
  end
  return slots[field.holder] and slots[field.holder][field.key]
end

--- Whether a plain tensor may be a picture, or a mask of several planes a class mask. Few samples need the classifier.
---@param opened moondog.Sample
---@return boolean
local function may_belie_types(opened)
  local types, leaves, has_picture, has_plain = opened.types, opened.leaves, false, false
  for slot = 1, #types do
    local kind = types[slot]
    if MAPS[kind] and opened.keys[slot] ~= "masks" and leaves[slot].semantic == false then return true end
    has_picture = has_picture or PICTURES[kind]
    has_plain = has_plain or not has_picture and kind == "Tensor" and leaves[slot].ndim >= 3
  end
  return has_plain and not has_picture
end

---@param opened moondog.Sample
local function correct_types(opened)
  opened.belied = core.classify(opened.values, "belied")
  for _, field in ipairs(opened.belied) do
    local slot = not field.is_untyped and sample.slot_of(opened, field)
    if slot and field.role == "picture" then
      opened.types[slot] = "Image"
    elseif slot then
      opened.leaves[slot] = core.with_type(field.value, field.type, true)
    end
  end
end

---@param ... any
---@return moondog.Sample
function sample.open(...)
  local values = table.pack(...)
  local leaves, types = {}, {}
  local opened = { values = values, leaves = leaves, types = types, holders = {}, keys = {} }
  for position = 1, values.n do visit(opened, values, position, 0) end
  if may_belie_types(opened) then correct_types(opened) end
  return opened
end

--- Opens a sample without the field `key` of its tables, which is an input of one step and no label.
---@param key string
---@param ... any
---@return moondog.Sample
function sample.open_without(key, ...)
  local values = table.pack(...)
  local taken = require("moondog.sample.inputs").take(values, key)
  local opened = sample.open(table.unpack(values, 1, values.n))
  opened.taken = taken
  return opened
end

--- Puts `value` in the place of a leaf.
---@param opened moondog.Sample
---@param slot integer
---@param value any
function sample.replace(opened, slot, value)
  rawset(opened.holders[slot], opened.keys[slot], value)
end

---@param opened moondog.Sample
---@return any ...
function sample.close(opened)
  return table.unpack(opened.values, 1, opened.values.n)
end

--- Where a field is, for messages and for matching it in another sample: "value 2.boxes".
---@param opened moondog.Sample
---@param field { holder: table, key: any }
---@return string
function sample.path_to(opened, field)
  local holder, key, path = field.holder, field.key, ""
  while not rawequal(holder, opened.values) do
    path = (type(key) == "string" and ".%s%s" or "[%s]%s"):format(key, path)
    holder, key = table.unpack(opened.parents[holder])
  end
  return ("value %d%s"):format(key, path)
end

--- The same for a leaf.
---@param opened moondog.Sample
---@param slot integer
---@return string
function sample.path(opened, slot)
  return sample.path_to(opened, { holder = opened.holders[slot], key = opened.keys[slot] })
end

--- The values of a call in a few words: "2 values (Image uint8 3x375x500, table {boxes, labels})".
---@param values table as from table.pack
---@return string
function sample.describe(values)
  local parts = {}
  for i = 1, math.min(values.n, 8) do parts[i] = core.describe(values[i]) end
  if values.n > 8 then parts[9] = "..." end
  return ("%d value%s (%s)"):format(values.n, values.n == 1 and "" or "s", table.concat(parts, ", "))
end

return sample
