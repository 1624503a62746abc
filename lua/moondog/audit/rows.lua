-- Whether a user's code has put the objects of one field in another order, and left the other fields in the old one.
local core = require "moondog.core"
local extents = require "moondog.audit.extents"
local sample = require "moondog.sample"

local rows = {}

-- In pixels. A row is an object's if it is this near, and surely not if it is that far.
local NEAR, FAR = 1, 4

---@param a moondog.Rectangle
---@param b moondog.Rectangle
---@return number
local function distance(a, b)
  return math.max(math.abs(a[1] - b[1]), math.abs(a[2] - b[2]), math.abs(a[3] - b[3]), math.abs(a[4] - b[4]))
end

--- The rows that hold another object than before, each with that object's old row. Gives nil if a row is no object's.
---@param footprints (moondog.Footprint|false)[]
---@param labels moondog.Tensor
---@return integer[][]?
local function find_changes(footprints, labels)
  local changes = {}
  for row, around in ipairs(extents.of(labels)) do
    local own = footprints[row]
    if around and own and distance(around, own.core) > FAR then
      local source
      for other, footprint in ipairs(footprints) do
        source = source or footprint and distance(around, footprint.core) <= NEAR and other
      end
      if not source then return nil end
      changes[#changes + 1] = { row, source }
    end
  end
  return changes
end

---@param a any
---@param b any
---@return boolean
local function is_same(a, b)
  if core.type(a) and core.type(b) then return a.device == "cpu" and b.device == "cpu" and a:equal(b) end
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in next, a do
    if not is_same(value, b[key]) then return false end
  end
  return #a == #b
end

--- The other fields of the same objects. None if two have one type, as boxes and proposals do: either may be theirs.
---@param survey moondog.Survey
---@param labels moondog.Placed
---@return moondog.Field[]
local function fields_beside(survey, labels)
  local found = {}
  for _, field in ipairs(survey.fields) do
    local is_sibling = field ~= labels and rawequal(field.holder, labels.holder) and not field.is_original
    if is_sibling and field.role == "per_object" and #field.value == #labels.value then
      if field.type == labels.type then return {} end
      if not core.is_excused(field.value) then found[#found + 1] = field end
    end
  end
  return found
end

--- Gives the fault of labels whose rows have changed places while a field beside them is as it was.
---@param scene moondog.AuditScene
---@param labels moondog.Placed
---@param footprints (moondog.Footprint|false)[] of the objects that the step was given
---@return moondog.PartingFault?
function rows.find_disorder(scene, labels, footprints)
  local changes = #footprints == #labels.value and find_changes(footprints, labels.value)
  if not (changes and changes[1]) then return nil end
  local source, before, first = scene.sources[1], {}, nil
  for _, field in ipairs(source.fields) do before[sample.path_to(source.opened, field)] = field.value end
  for _, field in ipairs(fields_beside(scene.result, labels)) do
    local path, value = sample.path_to(scene.result.opened, field), field.value
    for _, change in ipairs(is_same(value, before[path]) and changes or {}) do
      if not is_same(value[change[1]], value[change[2]]) and (not first or path < first) then first = path end
    end
  end
  return first and {
    size = #changes / #footprints,
    message = ("reorders the objects of %s, and leaves %s in the old order. md.select_instances(target, order) "
      .. "reorders all fields"):format(sample.path_to(scene.result.opened, labels), first),
  }
end

return rows
