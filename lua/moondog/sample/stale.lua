-- Keeps labels from going stale: finds those that a geometric step would leave behind, or move wrongly.
local args = require "moondog.args"
local core = require "moondog.core"
local sample = require "moondog.sample"

local stale = {}

local LABELS, MAPS = core.traits.label, core.traits.map

--- Plain tensors that used to be labels, each with a note of how it lost its type.
---@type table<moondog.Tensor, string>
local marks = setmetatable({}, { __mode = "k" })

--- Boxes that have become shares of the sides and kept their canvas, each with a note of where.
---@type table<moondog.Tensor, string>
local shares = setmetatable({}, { __mode = "k" })

--- The labels of a sample, and the plain tensors that once were, for `stale.compare`. Gives nil if there are none.
---@param opened moondog.Sample
---@return table?
function stale.survey(opened)
  local labels
  for slot, leaf in ipairs(opened.leaves) do
    if LABELS[opened.types[slot]] or marks[leaf] then
      labels = labels or { known = opened.leaves, opened = opened }
      labels[#labels + 1] = { leaf = leaf, type = core.type(leaf), opened = opened, slot = slot }
    end
  end
  return labels
end

---@param leaf moondog.Tensor
---@param label moondog.Tensor
---@return boolean
local function has_form_of(leaf, label)
  local shape, other = leaf.shape, label.shape
  return #shape == #other and shape[#shape] == other[#other]
end

--- Finds the plain tensor that a step made from a label: the one at the label's path or, if the label is gone, a new
--- one of the same form.
---@param label table
---@param after moondog.Sample
---@param is_gone boolean
---@param is_old table<moondog.Tensor, boolean>
---@return moondog.Tensor?
local function find_heir(label, after, is_gone, is_old)
  local moved
  for slot, leaf in ipairs(after.leaves) do
    if core.type(leaf) == "Tensor" and not is_old[leaf] then
      local is_in_place = sample.path(after, slot) == sample.path(label.opened, label.slot)
      if is_in_place and (is_gone or has_form_of(leaf, label.leaf)) then return leaf end
      if is_gone and has_form_of(leaf, label.leaf) then moved = moved or leaf end
    end
  end
  return moved
end

local UPRIGHT = { XYXY = true, XYWH = true, CXCYWH = true }

--- `md.wrap` puts the type on any shape.
---@param boxes moondog.Tensor
---@return boolean
local function has_upright_boxes(boxes)
  return UPRIGHT[boxes.format] and boxes.ndim == 2 and boxes:size(2) == 4 and #boxes > 0 and boxes.device == "cpu"
end

--- The share of their canvas that boxes cover, counting overlaps twice.
---@param boxes moondog.Tensor
---@return number
local function coverage(boxes)
  local height, width = core.spatial_size(boxes)
  local x1, y1, x2, y2 = core.internal.box_bounds(boxes):double():unbind(2)
  return ((x2 - x1) * (y2 - y1)):sum() / (height * width)
end

--- Whether `made` are the boxes `given`, divided by the sides of their canvas. A sliver in the corner is not.
---@param made moondog.Tensor
---@param given moondog.Tensor
---@return boolean
local function are_shares_of(made, given)
  if not (has_upright_boxes(made) and has_upright_boxes(given)) then return false end
  local height, width = core.spatial_size(made)
  if made:max() > 1.5 or math.min(height, width) <= 2 then return false end
  local before = coverage(given)
  return math.abs(coverage(made) * height * width - before) < before / 1000
end

---@param labels table from `stale.survey`, before a custom step
---@param after moondog.Sample
---@param is_old table<moondog.Tensor, boolean>
---@param name_step fun(): string
local function mark_shares(labels, after, is_old, name_step)
  for slot, leaf in ipairs(after.leaves) do
    for _, label in ipairs(after.types[slot] == "BoundingBoxes" and not is_old[leaf] and labels or {}) do
      if label.type == "BoundingBoxes" and are_shares_of(leaf, label.leaf) then
        shares[leaf] = ("%s divided the BoundingBoxes in %s by the sides of their canvas"):format(
          name_step(), sample.path(after, slot))
      end
    end
  end
end

--- Marks the labels that a custom step turned into plain tensors, or into shares of the sides.
---@param labels table from `stale.survey`, before the step
---@param after moondog.Sample
---@param name_step fun(): string
function stale.compare(labels, after, name_step)
  local lost, is_old = {}, {}
  for _, leaf in ipairs(labels.known) do is_old[leaf] = true end
  mark_shares(labels, after, is_old, name_step)
  for _, label in ipairs(labels) do lost[label.type] = (lost[label.type] or 0) + 1 end
  for _, leaf in ipairs(after.leaves) do
    local kind = core.type(leaf)
    if lost[kind] and (kind ~= "Tensor" or marks[leaf]) then lost[kind] = lost[kind] - 1 end
  end
  for _, label in ipairs(labels) do
    local heir = find_heir(label, after, lost[label.type] > 0, is_old)
    if heir then
      marks[heir] = marks[label.leaf] or ("%s turned the %s in %s into a plain Tensor"):format(
        name_step(), label.type, sample.path(label.opened, label.slot))
    end
  end
end

--- If `leaf` is a label that has lost its type, so is the plain tensor that a built-in made from it.
---@param leaf moondog.Tensor
---@param result any
function stale.inherit(leaf, result)
  if marks[leaf] and core.type(result) == "Tensor" then marks[result] = marks[leaf] end
end

---@param who string
---@param opened moondog.Sample
---@param slot integer of labels
local function check_canvas(who, opened, slot)
  local height, width = core.spatial_size(opened.leaves[slot])
  local picture
  for other, kind in ipairs(opened.types) do
    if core.traits.picture[kind] then
      picture = opened.leaves[other]
      local h, w = core.spatial_size(picture)
      if h == height and w == width then return end
    end
  end
  if picture then
    local kind = opened.types[slot]
    args.fail(who, "the %s in %s %s {%d, %d}, but the picture is %s. A step that changes the picture's size must "
      .. "transform its labels too", kind, sample.path(opened, slot),
      MAPS[kind] and "has the size" or "have the canvas_size", height, width, core.describe(picture))
  end
end

--- Fails if a geometric step could not keep the sample's labels on its pixels.
---@param who string
---@param opened moondog.Sample
---@param counts_pixels? boolean the step measures in pixels, so a mask at another resolution cannot follow it
function stale.check(who, opened, counts_pixels)
  local leaves, types = opened.leaves, opened.types
  for slot = 1, #leaves do
    if marks[leaves[slot]] then
      args.fail(who, "%s, which would not move with the picture. Arithmetic and indexing give plain tensors: "
        .. "put the type back with md.wrap(result, original)", marks[leaves[slot]])
    end
    if shares[leaves[slot]] and leaves[slot]:max() <= 1.5 then
      args.fail(who, "%s, and this step would move them as pixels. Divide them after the last geometric step",
        shares[leaves[slot]])
    end
    if LABELS[types[slot]] and (counts_pixels or not MAPS[types[slot]]) then check_canvas(who, opened, slot) end
  end
end

return stale
