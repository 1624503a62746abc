-- Keeps true the fields that follow from others: a turned box fits its object's polygons, and `area` is the area that
-- the object has now.
local F = require "moondog.functional"
local core = require "moondog.core"
local stale = require "moondog.sample.stale"

local internal, type_of = core.internal, core.type

local derived = {}

local USUAL_KEYS = { BoundingBoxes = "boxes", Polygons = "polygons", Mask = "masks" }

--- The objects of one table, as they were before a step.
---@class moondog.Objects
---@field holder table
---@field keys table<string, any> by type: the usual key, or else the first
---@field values table<string, moondog.Tensor> by type
---@field area any
---@field listed? boolean

--- The tables of a sample that have a derived field, or nil if none has.
---@param opened moondog.Sample
---@return moondog.Objects[]?
function derived.survey(opened)
  local all, by_holder
  for slot, kind in ipairs(opened.types) do
    local usual, holder = USUAL_KEYS[kind], opened.holders[slot]
    if usual and not opened.leaves[slot].semantic then
      by_holder = by_holder or {}
      local objects = by_holder[holder] or { holder = holder, keys = {}, values = {}, area = rawget(holder, "area") }
      by_holder[holder] = objects
      if not objects.keys[kind] or opened.keys[slot] == usual then
        objects.keys[kind], objects.values[kind] = opened.keys[slot], opened.leaves[slot]
      end
      if not objects.listed and (objects.area or objects.keys.BoundingBoxes and objects.keys.Polygons) then
        all, objects.listed = all or {}, true
        all[#all + 1] = objects
      end
    end
  end
  return all
end

---@param objects moondog.Objects
---@param kind string
---@return moondog.Tensor?
local function current(objects, kind)
  local key = objects.keys[kind]
  local value = key and rawget(objects.holder, key)
  return type_of(value) == kind and value or nil
end

---@param holder table
---@param key any
---@param value any
local function replace(holder, key, value)
  stale.inherit(rawget(holder, key), value)
  rawset(holder, key, value)
end

---@param objects moondog.Objects
---@param before? moondog.Tensor the boxes before the step, in the same rows
local function tighten(objects, before)
  local boxes, polygons = current(objects, "BoundingBoxes"), current(objects, "Polygons")
  if boxes and polygons then
    replace(objects.holder, objects.keys.BoundingBoxes, internal.tighten_boxes(boxes, polygons, before))
  end
end

--- A field `area` as a tensor, unless it is something else than a number for each object.
---@param area any
---@return moondog.Tensor?
local function as_tensor(area)
  if type_of(area) then return area.ndim > 0 and area or nil end
  if type(area) ~= "table" or not area[1] then return nil end
  for i = 1, #area do
    if type(area[i]) ~= "number" then return nil end
  end
  return core.tensor(area, { dtype = "float64" })
end

---@param objects moondog.Objects
---@param before? moondog.Tensor the boxes before the step, in the same rows
local function measure(objects, before)
  local given = as_tensor(objects.area)
  if not given then return end
  local area, boxes = given, current(objects, "BoundingBoxes")
  local outlines = current(objects, "Polygons") or current(objects, "Mask")
  if boxes and before then area = internal.scale_areas(boxes, before, area) end
  if outlines and #outlines == #area then
    local visibility = boxes and not objects.keys.Polygons and F.box_visibility(boxes):to(outlines.device)
    area = internal.outline_areas(outlines, area:to(outlines.device), visibility or nil)
  end
  area = area:to(given.device)
  if type(objects.area) == "table" then
    area = area:tolist()
    core.copy_metatable(area, objects.area)
  end
  replace(objects.holder, "area", area)
end

--- After a step that has replaced leaves of the surveyed tables, and has kept their rows.
---@param all? moondog.Objects[]
function derived.refresh(all)
  if not all then return end
  for _, objects in ipairs(all) do
    tighten(objects, objects.values.BoundingBoxes)
    measure(objects, objects.values.BoundingBoxes)
  end
end

--- Before `derived.refresh`, where the step has also repeated objects of one table.
---@param all? moondog.Objects[]
---@param holder table
---@param key any of one of the fields that have grown
---@param rows moondog.Tensor for each row that they have now, the one that it was made from
function derived.repeat_rows(all, holder, key, rows)
  for _, objects in ipairs(all or {}) do
    if rawequal(objects.holder, holder) and key == "area" then objects.area = rawget(holder, key) end
    if rawequal(objects.holder, holder) and key == objects.keys.BoundingBoxes then
      objects.values.BoundingBoxes = internal.select_instances(objects.values.BoundingBoxes, rows)
    end
  end
end

--- The rows of `old` that `new` is a selection of, or nil if it has values of its own.
---@param old? moondog.Tensor
---@param new? moondog.Tensor
---@return integer[]?
local function selected_rows(old, new)
  if not (old and new) then return nil end
  local rows, wanted = {}, new:flatten():tolist()
  for row, value in ipairs(old:flatten():tolist()) do
    if value == wanted[#rows + 1] then rows[#rows + 1] = row end
  end
  return #rows == #wanted and rows[1] and rows or nil
end

---@param objects moondog.Objects
---@return integer height, integer width
local function size_of(objects)
  local values = objects.values
  return F.get_size(values.BoundingBoxes or values.Polygons or values.Mask)
end

--- An `area` that a user's step has computed is left alone. One that it has handed on, or only selected from while
--- it changed the canvas, is measured again.
---@param old moondog.Objects
---@param new moondog.Objects
local function measure_after_user(old, new)
  local before = old.values.BoundingBoxes
  if rawequal(old.area, new.area) then
    measure(new, before)
    return
  end
  local height, width = size_of(old)
  local new_height, new_width = size_of(new)
  local rows = (height ~= new_height or width ~= new_width) and selected_rows(as_tensor(old.area), as_tensor(new.area))
  if rows and (not before or #before == #old.area) then
    measure(new, before and internal.select_instances(before, core.tensor(rows, { dtype = "int64" })))
  end
end

--- After a user's step, which may have done anything. Edits the tables of `opened`, and tells whether it may have.
---@param before moondog.Objects[] the survey of what the step was given
---@param opened moondog.Sample what it returned
---@return boolean
function derived.refresh_after_user(before, opened)
  local all, edited = derived.survey(opened) or {}, false
  for i, new in ipairs(all) do
    local old, moved = #all == #before and before[i], false
    for kind, value in next, new.values do moved = moved or old and not rawequal(value, old.values[kind]) end
    if moved then
      tighten(new)
      if new.area then measure_after_user(old --[[@as moondog.Objects]], new) end
      edited = true
    end
  end
  return edited
end

return derived
