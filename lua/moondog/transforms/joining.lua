-- What the transforms share that make one sample out of several: drawing the others, and joining layers and objects.
local alignment = require "moondog.sample.alignment"
local args = require "moondog.args"
local core = require "moondog.core"
local custom_types = require "moondog.tensor.custom_types"
local derived = require "moondog.sample.derived"
local instances = require "moondog.sample.instances"
local query = require "moondog.sample.query"
local recipe = require "moondog.recipe"
local sample = require "moondog.sample"
local stale = require "moondog.sample.stale"
local targets = require "moondog.sample.targets"
local transform = require "moondog.pipeline.transform"
local untyped = require "moondog.sample.untyped"

local joining = {}

--- The slots of the leaves with a value for each pixel: pictures, semantic masks, and resizable custom types.
---@param opened moondog.Sample
---@return integer[]
local function layers_of(opened)
  local slots = {}
  for slot, kind in ipairs(opened.types) do
    local leaf = opened.leaves[slot]
    local is_dense_map = core.traits.map[kind] and leaf.semantic ~= false
    if transform.PICTURES[kind] or is_dense_map or custom_types.kernel("resize", leaf) then
      slots[#slots + 1] = slot
    end
  end
  return slots
end

---@param opened moondog.Sample
---@param slot integer
---@param leaf moondog.Tensor
function joining.set(opened, slot, leaf)
  transform.replace(opened, slot, leaf)
  opened.leaves[slot] = leaf
end

---@param who string
---@param opened moondog.Sample
---@return integer height, integer width
function joining.size_of(who, opened)
  local first
  for _, slot in ipairs(layers_of(opened)) do
    first = first or transform.SPATIAL[opened.types[slot]] and opened.leaves[slot]
  end
  if not first then args.fail(who, "found no picture in %s", sample.describe(opened.values)) end
  return query.size(who, { first })
end

--- Reads the sample again from `values`, in place.
---@param opened moondog.Sample
---@param ... any
function joining.reopen(opened, ...)
  opened.belied, opened.slots = nil, nil
  for field, value in pairs(sample.open(...)) do opened[field] = value end
end

--- Opens a sample that is to join another, and makes sure that all of it can move.
---@param who string
---@param ... any
---@return moondog.Sample
function joining.open_other(who, ...)
  local other = sample.open(...)
  stale.check(who, other)
  untyped.prepare(who, other, false)
  return other
end

---@param who string
---@param self { draw: function?, pre_transform: any }
---@param index? integer
---@return moondog.Sample
function joining.draw_other(who, self, index)
  local draw = self.draw or recipe.context().draw
  if not draw then
    args.fail(who, "there is no data set to draw from. Run the recipe over one, or give a function as `draw`")
  end
  ---@cast draw function
  local values = table.pack(recipe.draw_with(draw, index))
  if transform.spec_of(self.pre_transform) then -- it checks its own steps
    values = table.pack(self.pre_transform(table.unpack(values, 1, values.n)))
  elseif self.pre_transform then
    local code = "the pre_transform of " .. who
    values = table.pack(alignment.call(code, self.pre_transform, table.unpack(values, 1, values.n)))
  end
  return joining.open_other(who, table.unpack(values, 1, values.n))
end

--- Whether a sample needs a mask named `key` and has none. An instance mask is needed only for objects without
--- polygons.
---@param who string
---@param opened moondog.Sample
---@param key string
---@param mask moondog.Tensor
---@return boolean
local function lacks(who, opened, key, mask)
  for _, own_key in ipairs(opened.keys) do
    if own_key == key then return false end
  end
  if mask.semantic then return true end
  local _, count = instances.fields(who, opened, {})
  return (count or 0) > 0 and not instances.find(opened, "Polygons", "polygons")
end

--- VOC has masks for only some pictures. Any filler would be a wrong label, so such fields are left out.
---@param who string
---@param all moondog.Sample[]
local function drop_partial_masks(who, all)
  for _, opened in ipairs(all) do
    local dropped = false
    for slot, key in ipairs(opened.keys) do
      for _, other in ipairs(opened.types[slot] == "Mask" and type(key) == "string" and all or {}) do
        if lacks(who, other, key, opened.leaves[slot]) then
          sample.replace(opened, slot, nil)
          dropped = true
        end
      end
    end
    if dropped then joining.reopen(opened, sample.close(opened)) end
  end
end

---@param who string
---@param own moondog.Sample
---@param other moondog.Sample
---@param advice string
local function check_alike(who, own, other, advice)
  local mine, theirs = layers_of(own), layers_of(other)
  local alike = other.values.n == own.values.n and #mine == #theirs
  for i = 1, alike and #mine or 0 do
    alike = alike and own.types[mine[i]] == other.types[theirs[i]]
      and own.leaves[mine[i]].dtype == other.leaves[theirs[i]].dtype
  end
  if not alike then
    args.fail(who, "was given %s, and drew %s. %s", sample.describe(own.values), sample.describe(other.values), advice)
  end
end

--- Gives all samples the same layers, or fails. The first is the transform's own.
---@param who string
---@param all moondog.Sample[]
---@param advice string for samples that differ
function joining.match(who, all, advice)
  drop_partial_masks(who, all)
  for i = 2, #all do check_alike(who, all[1], all[i], advice) end
end

--- Puts what `move` makes of each leaf that lies on the picture in its place.
---@param opened moondog.Sample
---@param move fun(leaf: moondog.Tensor): moondog.Tensor
function joining.move(opened, move)
  local objects = derived.survey(opened)
  for slot, leaf in ipairs(opened.leaves) do
    if transform.SPATIAL[opened.types[slot]] or custom_types.kernel("resize", leaf) then
      joining.set(opened, slot, move(leaf))
    end
  end
  derived.refresh(objects)
end

--- Replaces each layer of `own` by what `combine` makes of it and the matching layer of `other`.
---@param own moondog.Sample
---@param other moondog.Sample
---@param combine fun(mine: moondog.Tensor, theirs: moondog.Tensor): moondog.Tensor
function joining.combine_layers(own, other, combine)
  local theirs = layers_of(other)
  for i, slot in ipairs(layers_of(own)) do
    joining.set(own, slot, combine(own.leaves[slot], other.leaves[theirs[i]]))
  end
end

--- Gives the first sample the objects of all.
---@param who string
---@param all moondog.Sample[]
function joining.join_objects(who, all)
  local own, list, has_fields = all[1], {}, false
  for i, opened in ipairs(all) do
    list[i] = own.values.n == 1 and opened.values[1] or opened.values
    has_fields = has_fields or instances.fields(who, opened, {})[1] ~= nil
  end
  if not has_fields then return end
  local joined = targets.join(who, list)
  table.move(own.values.n == 1 and { joined } or joined, 1, own.values.n, 1, own.values)
end

return joining
