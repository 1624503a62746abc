-- Holds a user's code to the promise that labels follow the pixels.
--
-- Every tensor carries its mapping (runtime/core/placement.h). `survey` copies those of a sample before the code runs,
-- and `find_fault` compares how each label has moved since with how the pictures have. What has no record, such as a
-- tensor that the code made anew, is accepted.
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local lists = require "moondog.sample.lists"
local sample = require "moondog.sample"

local COORDINATES, SPATIAL = core.traits.coordinates, core.traits.spatial

local alignment = {}

--- A picture, or labels that lie on one.
---@class moondog.Placed: moondog.Field
---@field placement? userdata a copy of its record; this and the rest only if it has one
---@field origin? integer
---@field height? integer
---@field width? integer

--- A sample at one moment.
---@class moondog.Survey
---@field opened moondog.Sample
---@field fields moondog.Field[] all that the classifier knows
---@field pictures moondog.Placed[]
---@field labels moondog.Placed[]
---@field lists? moondog.Field[] boxes and points that are no tensors

---@class moondog.Misalignment
---@field kind "labels stayed"|"picture stayed"|"moved apart"|"list stayed"
---@field path string of the labels
---@field type string theirs

---@param field moondog.Placed
local function read(field)
  field.placement, field.origin, field.height, field.width = core.placement(field.value)
end

--- Reads a sample, and changes nothing in it.
---@param ... any
---@return moondog.Survey
function alignment.look(...)
  local opened = sample.open(...)
  local fields, pictures, labels, plain = core.classify(opened.values, "all"), {}, {}, nil
  for _, field in ipairs(fields) do
    local is_placed = core.type(field.value) and (SPATIAL[field.type] or field.role == "dense_map")
    if is_placed and (field.role == "picture" or not field.is_original) then
      local list = field.role == "picture" and pictures or labels
      list[#list + 1] = field
      read(field)
    elseif field.is_untyped and COORDINATES[field.type] and type(field.value) == "table" then
      plain = plain or {}
      plain[#plain + 1] = field
    end
  end
  return { opened = opened, fields = fields, pictures = pictures, labels = labels, lists = plain }
end

--- Gives a record to the tensors that have none, or to all. Pictures share an origin, so that a blend of two of them is
--- followed.
---@param survey moondog.Survey
---@param anew? boolean
function alignment.start(survey, anew)
  local origin
  for _, field in ipairs(survey.pictures) do
    if anew or not field.origin then
      origin = core.start_placement(field.value, origin)
      read(field)
    end
  end
  local picture = survey.pictures[1]
  for _, field in ipairs(survey.labels) do
    if picture and (anew or not field.origin) then
      local lacks_canvas = COORDINATES[field.type] and field.is_untyped
      core.start_placement(field.value, nil, lacks_canvas and picture.value or nil)
      read(field)
    end
  end
end

--- Call it before a user's code runs.
---@param ... any
---@return moondog.Survey? survey nil unless the sample has both a picture and labels that lie on it
---@return moondog.Sample? opened nil for a lone picture
function alignment.survey(...)
  if core.lone_picture_type(...) then return nil end
  local survey = alignment.look(...)
  if not (survey.pictures[1] and (survey.labels[1] or survey.lists)) then return nil, survey.opened end
  alignment.start(survey)
  return survey, survey.opened
end

--- Whether the coordinates count the pixels of a canvas. A canvas of 1 x 1 stands for shares of the sides.
---@param field moondog.Placed
---@return boolean
function alignment.has_canvas(field)
  if not COORDINATES[core.type(field.value)] then return false end
  local height, width = core.spatial_size(field.value)
  return height > 1 or width > 1
end

---@param opened moondog.Sample
---@param field moondog.Field
---@param holder table
---@return boolean
local function is_within(opened, field, holder)
  local around = field.holder
  while not rawequal(around, holder) and not rawequal(around, opened.values) do around = opened.parents[around][1] end
  return rawequal(around, holder)
end

--- Labels may lie on any picture, but for one that stands in a table with labels of its own, as each view does in
--- `{ { image, boxes }, { image, boxes } }`.
---@param survey moondog.Survey
---@param labels moondog.Placed
---@param picture moondog.Placed
---@return boolean
function alignment.may_lie_on(survey, labels, picture)
  if is_within(survey.opened, labels, picture.holder) then return true end
  for _, other in ipairs(survey.labels) do
    if is_within(survey.opened, other, picture.holder) then return false end
  end
  return true
end

--- The earlier records that a field may come from. There are several where views were made from one picture.
---@param field moondog.Placed
---@param list moondog.Placed[]
---@return userdata[]
local function pasts_of(field, list)
  local pasts = {}
  for _, earlier in ipairs(list) do
    if field.origin and earlier.origin == field.origin then pasts[#pasts + 1] = earlier.placement end
  end
  return pasts
end

--- How the labels have parted from the pictures, or nil if they may still lie on one.
---@param before moondog.Survey
---@param after moondog.Survey
---@param labels moondog.Placed
---@return string?
local function judge(before, after, labels)
  local own_pasts = pasts_of(labels, before.labels)
  if not own_pasts[1] and not labels.is_untyped then own_pasts = pasts_of(labels, before.pictures) end
  if not own_pasts[1] or labels.value:numel() == 0 then return nil end
  -- Plain coordinates have no canvas, but count pixels all the same unless they are shares of the sides.
  local first, has_canvas = nil, alignment.has_canvas(labels)
    or labels.is_untyped and COORDINATES[labels.type] and labels.value:max() > 1.5
  for _, picture in ipairs(after.pictures) do
    if alignment.may_lie_on(after, labels, picture) then
      local picture_pasts = pasts_of(picture, before.pictures)
      if not picture_pasts[1] then return nil end
      for _, picture_past in ipairs(picture_pasts) do
        for _, own_past in ipairs(own_pasts) do
          local verdict = core.compare_moves(picture_past, picture.placement, own_past, labels.placement, has_canvas)
          if not verdict then return nil end
          first = first or verdict
        end
      end
    end
  end
  return first
end

--- Whether a plain list has its old numbers, and every picture that it may lie on has moved from under it.
---@param before moondog.Survey
---@param after moondog.Survey
---@param list moondog.Placed
---@return boolean
local function has_list_stayed(before, after, list)
  local is_as_before, has_picture = false, false
  for _, earlier in ipairs(before.lists) do
    is_as_before = is_as_before or lists.are_equal(earlier.value, list.value)
  end
  for _, picture in ipairs(is_as_before and after.pictures or {}) do
    if alignment.may_lie_on(after, list, picture) then
      local has_past = false
      for _, past in ipairs(before.pictures) do
        if picture.origin and past.origin == picture.origin then
          local from, to = past.placement, picture.placement
          if not core.compare_moves(from, to, from, from, true) then return false end
          if lists.may_stay(list, core.move_matrix(from, to), past, picture) then return false end
          has_past = true
        end
      end
      if not has_past then return false end
      has_picture = true
    end
  end
  return has_picture
end

--- The labels that have parted from their picture between two moments. Of several, it gives the first by their path.
---@param before moondog.Survey
---@param after moondog.Survey
---@return moondog.Misalignment?
function alignment.find_fault(before, after)
  local fault
  for _, labels in ipairs(after.labels) do
    local kind = judge(before, after, labels)
    local path = kind and sample.path_to(after.opened, labels)
    if kind and (not fault or path < fault.path) then
      fault = { kind = kind, path = path, type = core.type(labels.value) }
    end
  end
  for _, list in ipairs(not fault and before.lists and after.lists or {}) do
    if has_list_stayed(before, after, list --[[@as moondog.Placed]]) then
      return { kind = "list stayed", path = sample.path_to(after.opened, list), type = list.type }
    end
  end
  return fault
end

local COMPLAINTS = {
  ["labels stayed"] = "moved the picture, and left the %s in %s behind.\nMake the same call of F on the labels, or "
    .. "give the whole sample to a transform of T.",
  ["picture stayed"] = "moved the %s in %s, and left the picture behind.\nMake the same call of F on the picture, or "
    .. "give the whole sample to a transform of T.",
  ["moved apart"] = "moved the %s in %s in another way than the picture.\nMake the same calls of F on both, with the "
    .. "same numbers. A random transform draws anew in each call, so give it the whole sample at once.",
  ["list stayed"] = "moved the picture, and left the list of %s in %s behind.\nGive it a type, so that F and T move "
    .. "it, or move its numbers by hand.",
}

--- What to tell the user.
---@param who string the code, such as "step 2 of Compose (mirror, recipe.lua:4)"
---@param fault moondog.Misalignment
---@return string
function alignment.explain(who, fault)
  local marked = fault.kind == "list stayed" and "picture" or "labels" -- only a tensor can carry the mark
  return ("%s %s If it is meant, return the %s as md.on_purpose(%s)."):format(
    who, COMPLAINTS[fault.kind]:format(fault.type, fault.path), marked, marked)
end

---@param who string
---@param before moondog.Survey
---@param ... any
---@return any ...
local function verified(who, before, ...)
  local fault = alignment.find_fault(before, alignment.look(...))
  if fault then core.fail(alignment.explain(who, fault)) end
  return ...
end

--- Calls a user's code on a sample, and fails if it parts labels from their picture.
---@param who string
---@param code function
---@param ... any
---@return any ...
function alignment.call(who, code, ...)
  local before = alignment.survey(...)
  if not before then return code(...) end
  return verified(who, before, code(...))
end

---@param ... any
---@return any ...
local function on_purpose(...)
  local opened = sample.open(...)
  if not opened.leaves[1] then
    args.fail("on_purpose", "expected tensors, or tables with tensors, got %s", sample.describe(opened.values))
  end
  for slot, holder in ipairs(opened.holders) do sample.replace(opened, slot, core.excuse(holder[opened.keys[slot]])) end
  return sample.close(opened)
end

alignment.on_purpose = catalogue.add(core.anchor(on_purpose), {
  name = "md.on_purpose",
  summary = "Says that these labels, or this picture, are meant to be where they are, so that the step that returns "
    .. "them may move one without the other. The check of a recipe's result passes them too. Nothing is copied.",
  example = "md.on_purpose(boxes)",
  args = { { "values", variadic = true, doc = "tensors, or tables with tensors" } },
  returns = "any ...",
})

return alignment
