-- md.select_instances and md.concat_instances.
local F = require "moondog.functional"
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local instances = require "moondog.sample.instances"
local names = require "moondog.args.names"
local sample = require "moondog.sample"
local valid = require "moondog.args.validators"

local cat, internal = core.tensor_functions.cat, core.internal

local targets = {}

---@param who string
---@param target any
---@return moondog.Sample, moondog.ObjectFields, integer
local function open(who, target)
  local opened = sample.open(target)
  local fields, count = instances.fields(who, opened, { instances.default_labels(opened, true) }, true)
  if not count then args.fail(who, "found no field with a row for each object in %s", core.describe(target)) end
  return opened, fields, count --[[@as integer]]
end

---@param target any
---@param keep moondog.Tensor|boolean[]|integer[]
---@return any
local function select_instances(target, keep)
  local opened, fields = open("select_instances", target)
  if type(keep) == "table" then keep = core.tensor(keep) end
  if not core.type(keep) then
    args.fail("select_instances", "keep must be a tensor or a list, got %s", core.describe(keep))
  end
  instances.select(fields, keep)
  return sample.close(opened)
end

targets.select = catalogue.add(core.anchor(select_instances), {
  name = "md.select_instances",
  summary = "Keeps some objects of a target, in all of their fields.",
  example = "md.select_instances(target, F.box_area(target.boxes):ge(64))",
  args = {
    { "target", doc = "a table with boxes, labels, masks and the like" },
    { "keep", doc = "a tensor or list: a boolean for each object, or indices" },
  },
  returns = "table",
})

---@param parts any[][]
---@return any[]
local function join_lists(parts)
  local joined = {}
  for _, part in ipairs(parts) do table.move(part, 1, #part, #joined + 1, joined) end
  core.copy_metatable(joined, parts[1])
  return joined
end

---@param parts moondog.Tensor[]
---@return moondog.Tensor
local function join_boxes(parts)
  local first, histories = parts[1], {}
  for i, part in ipairs(parts) do
    parts[i] = F.convert_bounding_box_format(part, nil, first.format)
    histories[i] = internal.box_history(parts[i])
  end
  return internal.with_box_history(core.wrap(cat(parts), first), cat(histories))
end

--- The same text for the same pairs of joints, in whatever order they were given.
---@param flip_pairs integer[][]
---@return string
local function pairs_text(flip_pairs)
  local texts = {}
  for i, pair in ipairs(flip_pairs) do
    texts[i] = ("%d %d"):format(math.min(pair[1], pair[2]), math.max(pair[1], pair[2]))
  end
  table.sort(texts)
  return table.concat(texts, ",")
end

--- Joined key points have one `flip_pairs` for all rows, so the parts that have `flip_pairs` must agree.
---@param who string
---@param path string
---@param parts moondog.Tensor[]
---@return moondog.Tensor
local function join_points(who, path, parts)
  local like = parts[1]
  for _, part in ipairs(parts) do
    local mine, theirs = like.flip_pairs, part.flip_pairs
    if mine and theirs and pairs_text(mine) ~= pairs_text(theirs) then
      args.fail(who, "the targets differ in the flip_pairs of %s", path)
    end
    if theirs and not mine then like = part end
  end
  return core.wrap(cat(parts), like)
end

--- Joins one field of several targets. Empty parts are not compared, since `{}` has no dtype or joints.
---@param who string
---@param path string
---@param all any[]
---@return any
function targets.join_field(who, path, all)
  local parts = {}
  for _, part in ipairs(all) do
    if #part > 0 then parts[#parts + 1] = part end
  end
  local first = parts[1] or all[1]
  local kind = core.type(first)
  for _, part in ipairs(parts) do
    local canvas, other = kind and first.canvas_size, kind and part.canvas_size
    if core.type(part) ~= kind then
      args.fail(who, "%s is %s in one target and %s in another", path, core.describe(first), core.describe(part))
    elseif canvas and (canvas[1] ~= other[1] or canvas[2] ~= other[2]) then
      args.fail(who, "%s lies on a canvas of %dx%d in one target and of %dx%d in another",
        path, canvas[1], canvas[2], other[1], other[2])
    end
  end
  if not kind then return join_lists(#parts > 0 and parts or all) end
  if #parts < 2 then return first:clone() end
  if kind == "Polygons" then return core.concat_polygons(parts) end
  if kind == "KeyPoints" then return join_points(who, path, parts) end
  return kind == "BoundingBoxes" and join_boxes(parts) or core.wrap(cat(parts), first)
end

--- All but the objects comes from the first target. That would be wrong for a field that has a row for each object
--- in every target.
---@param who string
---@param all moondog.ObjectFields[]
local function refuse_undecided(who, all)
  local targets_with, paths, needed, gains_objects = {}, {}, 0, false
  for position, fields in ipairs(all) do
    if #fields[1].value > 0 then
      needed, gains_objects = needed + 1, position > 1
      for _, field in ipairs(fields.undecided) do
        local path = sample.path_to(fields.opened, field):gsub("^value 1", "target")
        targets_with[path] = (targets_with[path] or 0) + 1
      end
    end
  end
  for path, count in next, targets_with do
    if count == needed and gains_objects then paths[#paths + 1] = path end
  end
  if paths[1] then instances.refuse_undecided(who, paths) end
end

local TARGETS = { "targets", valid.list(valid.such_that("table", "a target", function(value)
  return type(value) == "table" or core.type(value)
end)), doc = "a list of targets with the same fields, on one canvas" }

--- md.concat_instances, with errors in the name of `who`.
---@param who string
---@param list any[]
---@return any
function targets.join(who, list)
  local _, wanted = TARGETS[2].check(list, who)
  if wanted then args.fail(who, "targets must be %s, got %s", wanted, core.describe(list)) end
  local result, columns, with_objects, all = nil, {}, {}, {}
  for position, target in ipairs(list) do
    local opened, fields, count = open(who, target)
    result, all[position] = result or opened, fields
    if count > 0 then with_objects[#with_objects + 1] = position end
    for _, field in ipairs(fields) do
      local path = sample.path_to(opened, field):gsub("^value 1", "target")
      local column = columns[path] or { field = field, root = opened.values[1], owners = {} }
      columns[path], column[#column + 1], column.owners[position] = column, field.value, true
    end
  end
  refuse_undecided(who, all)
  for _, path in ipairs(names.sorted(columns)) do
    local column = columns[path]
    local field = column.field
    for _, position in ipairs(with_objects) do
      if not column.owners[position] then args.fail(who, "target %d has objects, but no %s", position, path) end
    end
    if not column.owners[1] then
      if not rawequal(field.holder, column.root) then args.fail(who, "target 1 has no %s", path) end
      field.holder = result.values[1]
    end
    instances.replace(field, targets.join_field(who, path, column))
  end
  return sample.close(result)
end

targets.concat = catalogue.add(core.anchor(function(list) return targets.join("concat_instances", list) end), {
  name = "md.concat_instances",
  summary = "Joins the objects of several targets. All else comes from the first.",
  example = "md.concat_instances { target, target }",
  args = { TARGETS },
  returns = "table",
})

return targets
