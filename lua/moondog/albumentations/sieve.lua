-- Drops the objects that a Compose's `bbox_params` and `keypoint_params` do not want, in all their fields.
local F = require "moondog.functional"
local core = require "moondog.core"
local instances = require "moondog.sample.instances"
local sample = require "moondog.sample"
local transform = require "moondog.pipeline.transform"

local internal = core.internal

local sieve = {}

---@class moondog.Sieve
---@field boxes table as A.BboxParams gives it
---@field points? table as A.KeypointParams gives it
---@field compose table the A.Compose that they are from
---@field groups? moondog.Group[] of a call with plain labels, each a table with objects of its own

-- Boxes are float32, and one that is exactly as large as a limit must pass.
local ROUNDING = 1e-5

--- That of the innermost Compose that is running. The containers within it apply it too.
---@type moondog.Sieve?
local current

--- Makes `rules` the current ones, until the result is closed.
---@param rules moondog.Sieve
---@return table
function sieve.use(rules)
  local outer = current
  current = rules
  return setmetatable({}, { __close = function() current = outer end })
end

---@return boolean
function sieve.is_in_use() return current ~= nil end

--- For a step that brings in other samples, whose plain labels are read as those of this one were.
---@return moondog.Sieve?
function sieve.rules() return current end

--- The two sides of each box: for a rotated one its own.
---@param boxes moondog.Tensor
---@return moondog.Tensor widths, moondog.Tensor heights
local function sides_of(boxes)
  local sizes = F.convert_bounding_box_format(boxes:to("float64"), nil, boxes:size(2) > 4 and "CXCYWHR" or "CXCYWH")
  return sizes:select(2, 3), sizes:select(2, 4)
end

---@param boxes moondog.Tensor
---@param rules table
---@return moondog.Tensor
local function wanted_boxes(boxes, rules)
  local width, height = sides_of(F.clamp_bounding_boxes(boxes, nil, nil, "soft"))
  local keep = width:gt(0) & height:gt(0)
  local function at_least(limit, measure)
    if limit > 0 then keep = keep & measure():ge(limit * (1 - ROUNDING)) end
  end
  at_least(rules.min_width, function() return width end)
  at_least(rules.min_height, function() return height end)
  at_least(rules.min_area, function() return width * height end)
  at_least(rules.min_visibility, function() return F.box_visibility(boxes) end)
  at_least(1 / (rules.max_accept_ratio or math.huge), function() return (width / height):minimum(height / width) end)
  return keep
end

--- Drops rows from every field of the objects in `opened`. Tells whether it dropped any.
---@param opened moondog.Sample
---@param keep moondog.Tensor
---@param label_fields? string[]
---@return boolean
local function drop(opened, keep, label_fields)
  if keep:all() then return false end
  local labels = { instances.default_labels(opened) }
  for holder in next, opened.parents or {} do
    for _, name in ipairs(label_fields or {}) do labels[#labels + 1] = rawget(holder, name) end
  end
  instances.select(instances.fields("A.Compose", opened, labels), keep)
  return true
end

--- A pose keeps the slots of its joints, so points are dropped only where they are the sample's objects themselves.
---@param opened moondog.Sample
---@param rules moondog.Sieve
---@param is_last boolean
---@return boolean
local function sift_typed(opened, rules, is_last)
  local boxes = instances.find(opened, "BoundingBoxes", "boxes")
  if boxes then
    return #boxes > 0 and (is_last or rules.boxes.check_each_transform)
      and drop(opened, wanted_boxes(boxes, rules.boxes), rules.boxes.label_fields)
  end
  local points, wanted = instances.find(opened, "KeyPoints", "keypoints"), rules.points
  if not (points and points.ndim == 2 and wanted and wanted.remove_invisible) then return false end
  return (is_last or wanted.check_each_transform)
    and drop(opened, internal.sanitize_keypoints(points), wanted.label_fields)
end

---@param named table the call's one table
---@param rules moondog.Sieve
---@param is_last boolean
local function sift_groups(named, rules, is_last)
  for _, group in ipairs(rules.groups) do
    local objects, own, keep = named[group.key], group.rules, nil
    if is_last or own.check_each_transform then
      keep = objects.boxes and wanted_boxes(objects.boxes, own)
        or own.remove_invisible and objects.keypoints[{ {}, 1, 3 }]:gt(0)
    end
    if keep and not keep:all() then
      local opened = sample.open(objects)
      drop(opened, keep)
      named[group.key] = sample.close(opened)
    end
  end
end

--- Values go in and come out as from table.pack.
---@param values table
---@param is_last boolean no step follows
---@return table
function sieve.apply(values, is_last)
  if not current or core.lone_picture_type(table.unpack(values, 1, values.n)) then return values end
  local opened = sample.open(table.unpack(values, 1, values.n))
  if current.groups and type(values[1]) == "table" then
    sift_groups(opened.values[1], current, is_last)
    return opened.values
  end
  return sift_typed(opened, current, is_last) and opened.values or values
end

--- The same, after a step that may have moved labels.
---@param step moondog.Step
---@param values table
---@return table
function sieve.after(step, values)
  local spec = current and transform.spec_of(step.callable)
  return spec and spec.geometric and sieve.apply(values, false) or values
end

return sieve
