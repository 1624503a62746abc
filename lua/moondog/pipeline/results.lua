-- Calls a recipe, and checks its results before they are batched or written. A flaw that the input had already is not
-- the recipe's, and passes.
local alignment = require "moondog.sample.alignment"
local core = require "moondog.core"
local drawn = require("moondog.recipe").drawn
local sample = require "moondog.sample"
local transform = require "moondog.pipeline.transform"

local MAPS = core.traits.map

local results = {}

-- ---- Canvases

--- A plain picture may have its channels last, or be cut into patches. Only its record tells its size.
---@param picture moondog.Placed
---@return integer? height, integer? width
local function size_of(picture)
  if picture.origin or core.type(picture.value) == "Tensor" then return picture.height, picture.width end
  return core.spatial_size(picture.value)
end

---@param survey moondog.Survey
---@param labels moondog.Placed
---@return boolean
local function fits_a_picture(survey, labels)
  local height, width = core.spatial_size(labels.value)
  for _, picture in ipairs(survey.pictures) do
    local h, w = size_of(picture)
    if not h or h == height and w == width or core.is_excused(picture.value) then return true end
  end
  return not survey.pictures[1] or labels.value:numel() == 0 or core.is_excused(labels.value)
end

--- A mask may have another resolution than its picture, if the recipe gave it that.
---@param given moondog.Survey
---@param labels moondog.Placed
---@return boolean
local function has_kept_its_size(given, labels)
  for _, earlier in ipairs(given.labels) do
    if labels.origin and earlier.origin == labels.origin then
      return earlier.height == labels.height and earlier.width == labels.width and fits_a_picture(given, earlier)
    end
  end
  return false
end

---@param survey moondog.Survey
---@param given? moondog.Survey the input, if `survey` is the result
---@return string?
local function find_wrong_canvas(survey, given)
  for _, labels in ipairs(survey.labels) do
    local kind = core.type(labels.value)
    local must_fit = alignment.has_canvas(labels) or given and MAPS[kind] and has_kept_its_size(given, labels)
    if must_fit and not fits_a_picture(survey, labels) then
      local height, width = core.spatial_size(labels.value)
      return ("%s, and in %s %s for a picture of %dx%d.\nA step that changes the picture's size must transform its "
        .. "labels too. If it is meant, return them as md.on_purpose(labels)."):format(
        core.describe(survey.pictures[1].value), sample.path_to(survey.opened, labels), kind, height, width)
    end
  end
end

-- ---- Lengths

--- Whether the fields of one table agree on a number of objects. Of two fields of one type, such as boxes and
--- proposals, only one has to.
---@param fields moondog.Field[]
---@return boolean
local function have_one_length(fields)
  local are_equal = true
  for i = 2, #fields do are_equal = are_equal and #fields[i].value == #fields[1].value end
  if are_equal then return true end
  local lengths = {}
  for _, field in ipairs(fields) do
    local kind = core.traits.spatial[field.type] and field.type or field
    lengths[kind] = lengths[kind] or {}
    lengths[kind][#field.value] = true
  end
  for _, field in ipairs(fields) do
    local is_shared = true
    for _, own in next, lengths do is_shared = is_shared and own[#field.value] end
    if is_shared then return true end
  end
  return false
end

--- In Albumentations' call by names, the lists of boxes, of points and of masks are unrelated.
---@param holder table
---@return boolean
local function has_plain_rows(holder)
  local function is_plain(rows) return type(rows) == "table" or core.type(rows) == "Tensor" end
  return rawget(holder, "image") ~= nil
    and (is_plain(rawget(holder, "bboxes")) or is_plain(rawget(holder, "keypoints")))
end

---@param survey moondog.Survey
---@return string?
local function find_unequal_lengths(survey)
  local groups, holders = {}, {}
  for _, field in ipairs(survey.fields) do
    if field.role == "per_object" and not core.is_excused(field.value) then
      if not groups[field.holder] then groups[field.holder], holders[#holders + 1] = {}, field.holder end
      table.insert(groups[field.holder], field)
    end
  end
  for _, holder in ipairs(holders) do
    if not (has_plain_rows(holder) or have_one_length(groups[holder])) then
      local parts = {}
      for i, field in ipairs(groups[holder]) do
        parts[i] = ("%s has %d"):format(sample.path_to(survey.opened, field), #field.value)
      end
      table.sort(parts)
      return ("fields of objects that differ in length: %s.\nmd.select_instances and md.concat_instances keep all "
        .. "fields of a target together."):format(table.concat(parts, ", "))
    end
  end
end

-- ---- NaN

--- The tensors of an input that may hold NaN, as they are before the recipe can write to them.
---@param opened moondog.Sample
---@return moondog.Tensor[]
local function keep_floats(opened)
  local floats = {}
  for _, leaf in ipairs(opened.leaves) do
    if core.take_nan_as_given(leaf) then floats[#floats + 1] = leaf:clone() end
  end
  return floats
end

--- Pixels are told from rows of numbers, so that NaN for a missing key point does not excuse one in the picture.
---@param tensor moondog.Tensor
---@return boolean
local function has_pixels(tensor)
  local kind = core.type(tensor)
  return core.traits.raster[kind] or not core.traits.per_object[kind] and tensor.ndim >= 2 and tensor:size(-1) > 8
end

---@param floats moondog.Tensor[]
---@param result moondog.Tensor
---@return boolean
local function could_pass_on_nan(floats, result)
  for _, given in ipairs(floats) do
    if (has_pixels(given) or not has_pixels(result)) and core.holds_nan(given) then return true end
  end
  return false
end

--- Whether a NaN in `result` may have been in the input, or in a sample that was drawn.
---@param floats moondog.Tensor[] of the input
---@param result moondog.Tensor
---@return boolean
function results.came_with_nan(floats, result)
  if could_pass_on_nan(floats, result) then return true end
  for _, values in ipairs(drawn()) do
    if could_pass_on_nan(keep_floats(sample.open(table.unpack(values, 1, values.n))), result) then return true end
  end
  return false
end

--- Pending pixels are not computed here. They are searched where they land, such as in their row of a batch.
---@param opened moondog.Sample
---@param floats moondog.Tensor[] of the input
---@return string?
local function find_nan(opened, floats)
  for slot, holder in ipairs(opened.holders) do
    local leaf = holder[opened.keys[slot]]
    if core.may_hold_new_nan(leaf) and not core.is_excused(leaf) then
      local watched = core.refusing_nan(leaf)
      if (watched or core.holds_nan(leaf)) and not results.came_with_nan(floats, leaf) then
        if not watched then
          return ("NaN in %s (%s), and was given none.\n%s"):format(
            sample.path(opened, slot), core.describe(leaf), core.nan_remedy)
        end
        sample.replace(opened, slot, watched)
      end
    end
  end
end

-- ---- The call

---@param recipe any
---@return string
local function name_of(recipe)
  local source = type(recipe) == "function" and select(2, core.inspect_function(recipe))
  return source and ("the recipe (%s)"):format(source) or "the recipe"
end

--- A picture, or the plain tensor that Normalize makes of it, with perhaps a class: nothing there can be misplaced.
---@param ... any
---@return boolean
local function has_no_labels(...)
  local first, second = ...
  return core.lone_picture_type(...) ~= nil
    or core.type(first) == "Tensor" and select("#", ...) <= 2 and (second == nil or math.type(second) == "integer")
end

---@param recipe any
---@param given moondog.Survey
---@param floats moondog.Tensor[]
---@param ... any
---@return any ...
local function checked(recipe, given, floats, ...)
  if has_no_labels(...) and not core.may_hold_new_nan((...)) then return ... end
  local made = alignment.look(...)
  local fault = not transform.spec_of(recipe) and alignment.find_fault(given, made) -- a transform checks its own steps
  if fault then error(alignment.explain(name_of(recipe), fault), 0) end
  local canvas, lengths = find_wrong_canvas(made, given), find_unequal_lengths(made)
  local flaw = canvas and not find_wrong_canvas(given) and canvas
    or lengths and not find_unequal_lengths(given) and lengths
    or find_nan(made.opened, floats)
  if flaw then error(("%s returned %s"):format(name_of(recipe), flaw), 0) end
  return sample.close(made.opened)
end

local NOTHING = { fields = {}, pictures = {}, labels = {} }

--- The input becomes the source of all mappings.
---@param recipe any
---@param ... any
---@return any ...
function results.of(recipe, ...)
  if core.lone_picture_type(...) and not core.take_nan_as_given((...)) then
    core.start_placement((...))
    return checked(recipe, NOTHING, NOTHING, recipe(...))
  end
  local given = alignment.look(...)
  alignment.start(given, true)
  return checked(recipe, given, keep_floats(given.opened), recipe(...))
end

return results
