-- What lies on a picture without a type that would move it. Before a geometric step, a plain map whose meaning is
-- clear gets its type for the length of the step. All else is an error.
local args = require "moondog.args"
local core = require "moondog.core"
local sample = require "moondog.sample"

local traits = core.traits

local untyped = {}

local CONSTRUCTORS = {
  BoundingBoxes = "md.BoundingBoxes(data, { format = ..., canvas_size = ... })",
  KeyPoints = "md.KeyPoints(data, { canvas_size = ... })",
  Polygons = "md.Polygons(data, { canvas_size = ... })",
}

---@param who string
---@param opened moondog.Sample
---@param field moondog.Field
local function refuse(who, opened, field)
  local what = ("%s (%s)"):format(sample.path_to(opened, field), core.describe(field.value))
  if field.was_typed then
    args.fail(who, "%s would not move with the picture, since T.ToPureTensor or the padding of a batch took the type "
      .. "%s off it. Put this step before that", what, field.type)
  end
  local remedy = field.type and (CONSTRUCTORS[field.type] or ("md.%s(data)"):format(field.type))
    or "md.Image, md.Mask, md.DenseMap or md.OpticalFlow around [..., H, W], or md.wrap(result, original) after "
      .. "arithmetic"
  args.fail(who, "%s seems to lie on the picture, by its name or size, but would not move with it. Give it a type: %s. "
    .. 'If it is meant to stay as it is, wrap it in md.PerImage or start its name with "per_image_"', what, remedy)
end

---@param opened moondog.Sample
---@return boolean
local function has_picture(opened)
  for _, kind in ipairs(opened.types) do
    if traits.picture[kind] then return true end
  end
  return false
end

--- Whether the type that a plain field stands for would move it as it lies.
---@param opened moondog.Sample
---@param field moondog.Field
---@return boolean
local function can_lend(opened, field)
  if not traits.raster[field.type] or not field.fits_picture and has_picture(opened) then return false end
  local map = field.value
  if traits.vectors[field.type] then return map.shape[map.ndim - 2] == 2 and map:is_floating_point() end
  return not (traits.quantity[field.type] and map.dtype == "bool")
end

--- What a geometric step has to know about the leaves, by their slots.
---@class moondog.Untyped
---@field lent table<integer, boolean> it was given a type, which must come off the result
---@field custom table<integer, boolean> it is of a custom type and lies on the picture, so it needs a kernel

--- Gives nil if all that lies on the picture has a built-in type, as is usual.
---@param who string
---@param opened moondog.Sample
---@param may_lend boolean the step takes each leaf on its own
---@param takes_plain? fun(leaf: moondog.Tensor): boolean the step moves this plain tensor itself
---@return moondog.Untyped?
function untyped.prepare(who, opened, may_lend, takes_plain)
  local found, refused
  for _, field in ipairs(opened.belied or core.classify(opened.values, "belied")) do
    local slot = field.is_untyped and sample.slot_of(opened, field)
    local kind = core.type(field.value)
    if not field.is_untyped or kind == "Tensor" and takes_plain and takes_plain(field.value) then goto next end
    ---@cast slot integer it is used only for tensors, which have one
    found = found or { lent = {}, custom = {} }
    if core.type_names[kind] == "custom" then
      found.custom[slot] = true
    elseif may_lend and can_lend(opened, field) then
      opened.leaves[slot] = core.with_type(field.value, field.type, field.role == "dense_map")
      opened.types[slot], found.lent[slot] = field.type, true
    elseif not refused or sample.path_to(opened, field) < sample.path_to(opened, refused) then
      refused = field -- the order of a table's keys must not decide the message
    end
    ::next::
  end
  if refused then refuse(who, opened, refused) end
  return found
end

return untyped
