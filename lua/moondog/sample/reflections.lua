-- A reflected border reflects labels too. Under the `border_mode` "reflect", "reflect_101" or "wrap", each copy of an
-- object that the result shows becomes an object of its own, in all its fields, after the originals.
--
-- A transform takes part with the parameter `border_mode` and two functions. `transform` passes `border.of(self, leaf)`
-- to `F`, which moves the originals. `move` describes the same geometry, for the copies:
--
--   transform = function(self, leaf, params) return F.pad(leaf, params.padding, border.of(self, leaf)) end,
--   move = function(_, params) return { padding = params.padding } end,
--
-- pipeline/transform.lua calls `reflections.add` with it. groups.lua tells which fields belong together, and tiles.lua
-- where the copies of the picture lie.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local derived = require "moondog.sample.derived"
local groups = require "moondog.sample.groups"
local instances = require "moondog.sample.instances"
local sample = require "moondog.sample"
local targets = require "moondog.sample.targets"
local tiles = require "moondog.sample.tiles"

local internal = core.internal

local reflections = {}

--- The arguments of one call of `F.pad`, `F.warp` or `F.remap`.
---@class moondog.Move
---@field padding? integer[] left, top, right and bottom
---@field matrix? number[]
---@field size? integer[] with `matrix`
---@field rotate_method? string with `matrix`, in place of the boxes' own
---@field map_x? moondog.Tensor
---@field map_y? moondog.Tensor
---@field after? fun(leaf: moondog.Tensor): moondog.Tensor what the step does next, such as a crop or a resize

local MOST_COPIES = 10000

-- What tells whether an object is shown, the cheapest first. Of several fields of one type, the usual one does.
local WITNESSES = { "BoundingBoxes", "Polygons", "Mask", "KeyPoints" }
local USUAL_KEYS = { boxes = true, polygons = true, masks = true, keypoints = true }

---@param rows integer[]
---@return moondog.Tensor
local function as_index(rows) return core.tensor(rows, { dtype = "int64" }) end

--- For each object, whether any of it lies on the canvas.
---@param labels moondog.Tensor
---@return boolean[]
local function on_canvas(labels)
  local kind = core.type(labels)
  if kind == "BoundingBoxes" then return F.box_visibility(labels):gt(0):tolist() end
  if kind ~= "KeyPoints" then
    local to_boxes = kind == "Mask" and F.masks_to_boxes or F.polygons_to_boxes
    return F.box_area(to_boxes(labels)):gt(0):tolist()
  end
  local height, width = core.spatial_size(labels)
  local x, y, visibility = labels:as_tensor():reshape(#labels, -1, labels:size(-1)):unbind(3)
  local inside = x:ge(0) & x:le(width) & y:ge(0) & y:le(height)
  if visibility then inside = inside & visibility:gt(0) end
  return (inside:any(2) --[[@as moondog.Tensor]]):tolist()
end

--- Upright boxes as polygons. The box around a turned one may reach the canvas where the turned one does not.
---@param boxes moondog.Tensor
---@return moondog.Tensor
local function outlines_of(boxes)
  local objects = {}
  for i, b in ipairs(internal.box_bounds(boxes):tolist()) do
    objects[i] = { { b[1], b[2], b[3], b[2], b[3], b[4], b[1], b[4] } }
  end
  return core.Polygons(objects, { canvas_size = boxes.canvas_size })
end

---@param leaf moondog.Tensor
---@return boolean # its rows are the joints of one object, which a mirror swaps
local function is_skeleton(leaf) return core.type(leaf) == "KeyPoints" and leaf.ndim == 2 and leaf.flip_pairs ~= nil end

--- A field, and the objects that it can tell about.
---@alias moondog.Witness { labels: moondog.Tensor, knows: boolean[] }

--- The fields that tell whether a copy is shown, and the rows that there is anything of. Points speak only for objects
--- without an area, since the points of one that is shown may all be hidden.
---@param group moondog.ObjectGroup
---@param sources moondog.Tensor[] for each of its shapes
---@param turns boolean
---@return moondog.Witness[], integer[] rows
local function witnesses_of(group, sources, turns)
  local by_type, witnesses, exists, rows = {}, {}, {}, {}
  for i, shape in ipairs(group.shapes) do
    local kind = core.type(shape.leaf)
    if not by_type[kind] or USUAL_KEYS[shape.key] then by_type[kind] = sources[i] end
  end
  for _, kind in ipairs(WITNESSES) do
    local labels = by_type[kind]
    if labels and labels:numel() > 0 then
      local knows = on_canvas(labels)
      for row = 1, group.count do
        knows[row] = knows[row] and not (kind == "KeyPoints" and exists[row])
        exists[row] = exists[row] or knows[row]
      end
      if turns and kind == "BoundingBoxes" and labels:size(2) == 4 then labels = outlines_of(labels) end
      witnesses[#witnesses + 1] = { labels = labels, knows = knows }
    end
  end
  for row = 1, group.count do rows[#rows + 1] = exists[row] and row or nil end
  return witnesses, rows
end

--- Those of the rows that a tile shows.
---@param tile fun(labels: moondog.Tensor): moondog.Tensor
---@param witnesses moondog.Witness[]
---@param rows integer[]
---@return integer[]
local function shown_rows(tile, witnesses, rows)
  for _, witness in ipairs(witnesses) do
    if not rows[1] then break end
    local labels, kept = witness.labels, {}
    local is_whole = is_skeleton(labels)
    local is_shown = on_canvas(tile(is_whole and labels or internal.select_instances(labels, as_index(rows))))
    for i, row in ipairs(rows) do
      if is_shown[is_whole and row or i] or not witness.knows[row] then kept[#kept + 1] = row end
    end
    rows = kept
  end
  return rows
end

--- Skeletons in a row, each with its own pairs of joints, so that later mirrors swap those of the copies too.
---@param parts moondog.Tensor[]
---@return moondog.Tensor
local function join_skeletons(parts)
  local first, flip_pairs = parts[1], {}
  for before = 0, (#parts - 1) * #first, #first do
    for _, pair in ipairs(first.flip_pairs) do table.insert(flip_pairs, { before + pair[1], before + pair[2] }) end
  end
  return core.KeyPoints(core.tensor_functions.cat(parts), { canvas_size = first.canvas_size, flip_pairs = flip_pairs })
end

---@param who string
---@param opened moondog.Sample
---@param shape moondog.Shape
---@param copies moondog.Tensor[]
local function append(who, opened, shape, copies)
  local is_plain = core.type(shape.value) == "Tensor" -- a mask that has its type only during the step
  table.insert(copies, 1, is_plain and core.with_type(shape.value, "Mask", false) or shape.value)
  local joined = is_skeleton(shape.leaf) and join_skeletons(copies)
    or targets.join_field(who, sample.path_to(opened, shape), copies)
  instances.replace(shape, is_plain and core.without_type(joined) or joined)
end

--- Moves the copies of a group's shapes.
---@param who string
---@param group moondog.ObjectGroup
---@param tiling moondog.Tiling
---@param turns boolean
---@return moondog.Tensor[][] copies for each shape, a part from each tile that shows any
---@return integer[] origins for the originals and then for each copy, the row that it is made from
local function make_copies(who, group, tiling, turns)
  local sources, copies, every_row, is_whole = {}, {}, {}, false
  for i, shape in ipairs(group.shapes) do
    sources[i], copies[i], is_whole = tiling.prepare(shape.leaf), {}, is_whole or is_skeleton(shape.leaf)
  end
  for row = 1, group.count do every_row[row] = row end
  local origins = table.move(every_row, 1, group.count, 1, {})
  local witnesses, existing = witnesses_of(group, sources, turns)
  for _, tile in ipairs(tiling) do
    local rows = shown_rows(tile, witnesses, existing)
    if is_whole and rows[1] then rows = every_row end
    table.move(rows, 1, #rows, #origins + 1, origins)
    if #origins - group.count > MOST_COPIES then
      args.fail(who, 'the border would show more than %d copies of objects. Show less of it, or use the border_mode '
        .. '"constant"', MOST_COPIES)
    end
    for i, source in ipairs(rows[1] and sources or {}) do
      table.insert(copies[i], tile(internal.select_instances(source, as_index(rows))))
    end
  end
  return copies, origins
end

--- Gives the fields that are no shapes a row for each copy.
---@param who string
---@param opened moondog.Sample
---@param group moondog.ObjectGroup
---@param origins moondog.Tensor
local function repeat_others(who, opened, group, origins)
  local paths = {}
  for i, field in ipairs(group.undecided) do paths[i] = sample.path_to(opened, field) end
  if paths[1] then instances.refuse_undecided(who, paths) end
  for _, field in ipairs(group.others) do
    if type(field.value) == "table" and core.type(field.value[1]) == "Mask" then
      args.fail(who, "%s is a list of class masks, in which an object cannot be told from its copies. Stack them "
        .. "into one Mask of N x H x W", sample.path_to(opened, field))
    end
  end
  instances.select(table.move(group.others, 1, #group.others, 1, { undecided = {} }), origins)
end

--- Adds the copies to a sample whose leaves have been moved, and whose derived fields are still to be refreshed.
---@param who string
---@param opened moondog.Sample
---@param mode string a `border_mode` that repeats
---@param move moondog.Move
---@param surveyed? moondog.Objects[] from `derived.survey`
function reflections.add(who, opened, mode, move, surveyed)
  for slot, leaf in ipairs(mode ~= "wrap" and opened.leaves or {}) do
    local moved = rawget(opened.holders[slot], opened.keys[slot])
    if core.type(moved) == "Mask" and leaf.semantic then
      sample.replace(opened, slot, internal.mark_partly_mirrored(moved))
    end
  end
  local tiling
  for _, group in ipairs(groups.find(opened)) do
    if group.count > 0 then
      tiling = tiling or tiles.shown(who, mode, move, core.spatial_size(group.shapes[1].leaf))
      if not tiling[1] then return end
      local copies, rows = make_copies(who, group, tiling, move.matrix ~= nil)
      if #rows > group.count then
        local origins = as_index(rows)
        repeat_others(who, opened, group, origins)
        for i, shape in ipairs(group.shapes) do append(who, opened, shape, copies[i]) end
        for _, fields in ipairs { group.shapes, group.others } do
          for _, field in ipairs(fields) do derived.repeat_rows(surveyed, field.holder, field.key, origins) end
        end
      end
    end
  end
end

return reflections
