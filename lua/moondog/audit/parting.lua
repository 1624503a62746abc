-- Whether a user's code has parted labels from their pixels, also where it moves either by its own arithmetic.
--
-- Each object of the input leaves a footprint in the result. It is computed if the picture's mapping tells all that
-- happened, and else found by markers.lua. The code may drop, reorder, add, grow and shrink labels, so rows are never
-- paired here: it takes a footprint without a label and a label without a footprint to make a fault. rows.lua finds
-- fields that were reordered alone, and vectors.lua flow that was moved as a picture.
local F = require "moondog.functional"
local alignment = require "moondog.sample.alignment"
local core = require "moondog.core"
local extents = require "moondog.audit.extents"
local markers = require "moondog.audit.markers"
local matrices = require "moondog.sample.matrices"
local rows = require "moondog.audit.rows"
local sample = require "moondog.sample"
local vectors = require "moondog.audit.vectors"

local parting = {}

local SLACK = 1.5 -- in pixels of the coarser of input and result; labels may be rounded
local MOST = 0.8 -- the share of a class's pixels that stands for all of them
local MOST_MARKERS, MOST_CLASSES = 32, 4 -- for one field

--- One call of some code.
---@class moondog.AuditScene
---@field sources moondog.Survey[] its sample, and those that it drew
---@field result moondog.Survey
---@field run? fun(...: any): ... calls it again with the same random numbers, if that is allowed

---@class moondog.Footprint
---@field core moondog.Rectangle what is surely the object's
---@field halo moondog.Rectangle what may be
---@field slack number in pixels
---@field is_exact? boolean
---@field pixels? moondog.Tensor those of `core`, if markers found it

---@class moondog.Parting
---@field field string the path of the labels
---@field size number how far they are from their pixels, as a share of the picture's longer side
---@field message string

---@class moondog.PartingFault
---@field size number
---@field detail? string how the labels lie beside their pixels
---@field message? string in place of that, for another kind of fault

-- ---- Footprints against labels

---@param rectangle moondog.Rectangle
---@param height integer
---@param width integer
---@return moondog.Rectangle
local function clipped(rectangle, height, width)
  local within = {}
  for i, side in ipairs { width, height, width, height } do within[i] = math.min(math.max(rectangle[i], 0), side) end
  return within
end

--- How far a label is shifted against a footprint. One that holds the other is not shifted, unless it is known to have
--- grown on one side alone.
---@param label moondog.Rectangle
---@param footprint moondog.Footprint
---@param sides integer[] the width and the height
---@return number
local function shift_between(label, footprint, sides)
  local shift, inner, outer = 0, footprint.core, footprint.halo
  for low = 1, 2 do
    local high = low + 2
    local before, after = outer[low] - label[low], label[high] - outer[high]
    local uncovered = math.max(label[low] - inner[low], inner[high] - label[high])
    shift = math.max(shift, math.min(math.max(before, after), uncovered))
    local lopsided = math.abs(before - after)
    if footprint.is_exact and math.min(before, after) > -footprint.slack and label[low] > 0 and label[high] < sides[low]
      and lopsided > 0.25 * (outer[high] - outer[low]) + footprint.slack then
      shift = math.max(shift, lopsided)
    end
  end
  return shift
end

--- Whether labels together hold a footprint, as they do one that spans an object and its copies in a reflected border.
---@param labels moondog.Rectangle[]
---@param footprint moondog.Footprint
---@return boolean
local function is_shared_among(labels, footprint)
  if not footprint.pixels then return false end
  local left, slack = footprint.pixels:unsqueeze(1), math.ceil(footprint.slack)
  for _, label in ipairs(labels) do
    local x, y = math.floor(label[1]) - slack, math.floor(label[2]) - slack
    left = F.erase(left, y, x, math.ceil(label[4]) + slack - y, math.ceil(label[3]) + slack - x, 0)
  end
  return not left:any()
end

--- Gives the fault's size in pixels and the footprint that has it, or nothing.
---@param footprints (moondog.Footprint|false)[] for each object of the sources; false where it is not seen
---@param labels moondog.Tensor
---@param is_stranger? fun(around: moondog.Rectangle): boolean
---@return number? shift, moondog.Rectangle? around
local function find_worst(footprints, labels, is_stranger)
  local height, width = core.spatial_size(labels)
  local arounds, kept, fitting, sides = extents.of(labels), {}, {}, { width, height }
  for _, row in ipairs(arounds) do kept[#kept + 1] = row and clipped(row, height, width) or nil end
  local unseen, followed, worst, where = 0, 0, 0, nil
  for i, footprint in ipairs(footprints) do
    local least = math.huge
    for position, label in ipairs(footprint and kept or {}) do
      ---@cast footprint -false
      local shift = shift_between(label, footprint, sides)
      least, fitting[position] = math.min(least, shift), fitting[position] or shift <= footprint.slack
    end
    if not footprint then
      unseen = unseen + ((#arounds ~= #footprints or arounds[i]) and 1 or 0)
    elseif least <= footprint.slack or #arounds > #footprints and is_shared_among(kept, footprint) then
      followed = followed + 1
    elseif least > worst and (#arounds ~= #footprints or arounds[i]) then -- an emptied row is a dropped object
      worst, where = least, footprint.core
    end
  end
  if not (where and kept[1]) then return nil end
  local explained, strangers = 0, 0
  for position, label in ipairs(kept) do
    if is_stranger and is_stranger(label) then
      strangers = strangers + 1
    elseif fitting[position] then
      explained = explained + 1
    end
  end
  -- A large footprint holds many labels, and explains only one unless the code repeats objects.
  if #arounds <= #footprints then explained = math.min(explained, followed) end
  if #kept > explained + strangers + unseen then return worst, where end
end

-- ---- Footprints

---@param matrix number[]
---@param around moondog.Rectangle
---@return moondog.Rectangle|false false if it reaches the horizon
local function project(matrix, around)
  local corners = {}
  for i = 0, 3 do
    local x, y, is_in_front = matrices.project(matrix, around[i % 2 == 0 and 1 or 3], around[i < 2 and 2 or 4])
    if not is_in_front then return false end
    corners[i + 1] = { x, y }
  end
  return extents.around(corners)
end

---@param matrix number[]
---@param given moondog.Tensor
---@param made moondog.Tensor
---@return (moondog.Footprint|false)[]
local function computed_footprints(matrix, given, made)
  local footprints, height, width = {}, core.spatial_size(made)
  local scale = math.max(1, (matrix[1] ^ 2 + matrix[2] ^ 2) ^ 0.5, (matrix[4] ^ 2 + matrix[5] ^ 2) ^ 0.5)
  -- Boxes that grow while the picture stays are being edited, not moved.
  local has_moved = math.abs(matrix[1] - 1) + math.abs(matrix[5] - 1) + math.abs(matrix[3]) + math.abs(matrix[6]) > 1e-6
  local is_exact = has_moved and core.type(made) == "BoundingBoxes" and #made == #given
  for i, row in ipairs(extents.of(given)) do
    local around = row and project(matrix, row)
    local is_seen = around and around[3] > 0 and around[4] > 0 and around[1] < width and around[2] < height
    around = is_seen and clipped(around --[[@as moondog.Rectangle]], height, width)
    footprints[i] = around and { core = around, halo = around, slack = SLACK * scale, is_exact = is_exact } or false
  end
  return footprints
end

---@param around moondog.Rectangle
---@return number
local function longer_side(around) return math.max(around[3] - around[1], around[4] - around[2]) end

---@param canvas moondog.MarkerCanvas
---@param source integer
---@param labels moondog.Tensor
---@param plane moondog.Tensor
---@return moondog.Footprint|false
local function painted_footprint(canvas, source, labels, plane)
  local painted = extents.of_plane(plane)
  local landing = painted and canvas:land(source, plane)
  if not (painted and landing) then return false end
  local inner, outer = extents.of_plane(landing.core), extents.of_plane(landing.halo)
  ---@cast inner -false
  local grown = math.max(canvas.picture:size(-2) / plane:size(1), canvas.picture:size(-1) / plane:size(2))
  local scale = math.max(1, grown, longer_side(inner) / longer_side(painted))
  local slack = SLACK + (core.type(labels) == "KeyPoints" and extents.DOT_RADIUS or 0)
  return { core = inner, halo = outer, slack = slack * scale + 1, pixels = landing.core }
end

---@param canvas moondog.MarkerCanvas
---@param scene moondog.AuditScene
---@param pasts table<integer, moondog.Placed> by source
---@return (moondog.Footprint|false)[]
local function painted_footprints(canvas, scene, pasts)
  local footprints = {}
  for source, survey in ipairs(scene.sources) do
    local field, left = pasts[source], MOST_MARKERS // #scene.sources + 1
    local outlines = field and core.type(field.value) == "BoundingBoxes" and extents.outlines_of(survey, field) or nil
    for row, around in ipairs(field and extents.of(field.value) or {}) do
      left = left - (around and 1 or 0)
      local plane = around and left >= 0 and extents.pixels(field.value, row, around, outlines)
      footprints[#footprints + 1] = plane and painted_footprint(canvas, source, field.value, plane) or false
    end
  end
  return footprints
end

-- ---- Class masks

--- The share of the pixels of `part` that are in `whole` or next to it.
---@param part moondog.Tensor
---@param whole moondog.Tensor
---@return number
local function share_within(part, whole)
  local near = F.box_blur(whole:float():unsqueeze(1), 5)[1]:gt(1e-3)
  return (part & near):sum() / part:sum()
end

--- Whether a class has one other id now, and that id or its old one has gone to a whole class. A mask that has moved
--- may put a small class wholly on the background, but then its id lies on a mere part of another class.
---@param canvas moondog.MarkerCanvas
---@param given moondog.Tensor the class mask of the sample
---@param id integer
---@param landing moondog.Landing of that class
---@return boolean
local function is_renamed(canvas, given, id, landing)
  local made = canvas.labels:as_tensor()
  local under = made:masked_select(landing.core)
  local new_id = under:median()
  if under:eq(new_id):sum() < MOST * #under then return false end
  if share_within(made:eq(new_id), landing.halo) > MOST then return true end
  for _, other in ipairs(given:unique():tolist()) do
    local heir = other ~= id and canvas:land(1, given:eq(other))
    if heir and share_within(heir.core, made:eq(id)) > MOST then return true end
  end
  return false
end

--- Gives the share of a class's pixels that have lost their id, and that id, or nothing. A class may shrink and grow.
---@param canvas moondog.MarkerCanvas
---@param given moondog.Tensor a class mask of the sample, H x W
---@return number? share, integer? id
local function find_strayed_class(canvas, given)
  local made, left = canvas.labels:as_tensor(), MOST_CLASSES
  if made:size(-2) ~= canvas.picture:size(-2) or made:size(-1) ~= canvas.picture:size(-1) then return end
  for _, id in ipairs(given:unique():tolist()) do
    local plane, labelled = given:eq(id), made:eq(id)
    local area = plane:sum() / plane:numel()
    local landing = left > 0 and area > 0.005 and area < 0.6 and labelled:any() and canvas:land(1, plane)
    if landing and landing.core:sum() >= 16 then
      local kept = share_within(landing.core, labelled)
      if kept < MOST and share_within(labelled, landing.halo) < MOST and not is_renamed(canvas, given, id, landing) then
        return 1 - kept, id
      end
      left = left - 1
    end
  end
end

-- ---- Fields

---@param field moondog.Placed
---@return boolean
local function is_class_mask(field)
  local value = field.value
  return field.role == "dense_map" and core.type(value) == "Mask" and value.ndim == 2 and value.device == "cpu"
    and not value:is_floating_point()
end

--- Whether it can be read in pixels. Boxes are often divided by the picture's sides at the end, and keep their canvas.
---@param field moondog.Placed
---@return boolean
local function counts_pixels(field)
  if is_class_mask(field) or field.type == "OpticalFlow" and vectors.can_read(field.value) then return true end
  if not extents.can_read(field) then return false end
  if core.type(field.value) == "Mask" or field.value:numel() == 0 then return true end
  return alignment.has_canvas(field) and field.value:as_tensor():narrow(-1, 1, 2):max() > 1.5
    or core.type(field.value) == "BoundingBoxes" and alignment.has_canvas(field) and field.value:max() > 1.5
end

--- The field of a source that a field of the result was made from: the one in its place, or else the only one with its
--- name, or else the only one of its type on both sides.
---@param source moondog.Survey
---@param result moondog.Survey
---@param labels moondog.Placed
---@return moondog.Placed?
local function past_of(source, result, labels)
  local function alike(survey)
    local found = {}
    for _, field in ipairs(survey.labels) do
      local is_alike = core.type(field.value) == core.type(labels.value) and field.role == labels.role
      found[#found + 1] = is_alike and field or nil
    end
    return found
  end
  local candidates, path, named = alike(source), sample.path_to(result.opened, labels), {}
  for _, field in ipairs(candidates) do
    if sample.path_to(source.opened, field) == path then return field end
    if type(field.key) == "string" and field.key == labels.key then named[#named + 1] = field end
  end
  return #named == 1 and named[1] or #candidates == 1 and #alike(result) == 1 and candidates[1] or nil
end

---@param survey moondog.Survey
---@param labels moondog.Placed
---@return moondog.Placed[]
local function pictures_under(survey, labels)
  local found, height, width = {}, core.spatial_size(labels.value)
  for _, picture in ipairs(survey.pictures) do
    local value = picture.value
    if value:size(-2) == height and value:size(-1) == width and alignment.may_lie_on(survey, labels, picture) then
      found[#found + 1] = picture
    end
  end
  return found
end

---@param before moondog.Placed
---@param after moondog.Placed
---@return number[]?
local function matrix_between(before, after)
  return before.placement and after.placement and core.move_matrix(before.placement, after.placement)
end

---@param before moondog.Placed
---@param after moondog.Placed
---@return boolean
local function is_newly_excused(before, after)
  local excuses = core.is_excused(after.value)
  return excuses and (after.origin ~= before.origin or excuses ~= core.is_excused(before.value))
end

---@param labels moondog.Placed
---@param shift? number
---@param around? moondog.Rectangle
---@return table|false
local function about_objects(labels, shift, around)
  if not (shift and around) then return false end
  return {
    size = shift / math.max(core.spatial_size(labels.value)),
    detail = ("an object is at %.0f, %.0f to %.0f, %.0f, and the nearest label is %.0f pixels off"):format(
      around[1], around[2], around[3], around[4], shift),
  }
end

--- Gives a fault if the labels do not lie on this picture, false if they may, and nil if it takes markers.
---@param scene moondog.AuditScene
---@param labels moondog.Placed
---@param picture moondog.Placed
---@param pasts table<integer, moondog.Placed>
---@return table|false|nil
local function judge(scene, labels, picture, pasts)
  local given, earlier = pasts[1], pictures_under(scene.sources[1], pasts[1])
  if not earlier[1] or is_newly_excused(given, labels) or is_newly_excused(earlier[1], picture) then return false end
  local matrix = #scene.sources == 1 and #earlier == 1 and matrix_between(earlier[1], picture)
  if labels.type == "OpticalFlow" then
    local path = sample.path_to(scene.result.opened, labels)
    return matrix and vectors.find_unturned(matrix, given.value, labels.value, path) or false
  end
  local is_compared = matrix and matrix_between(given, labels) -- by alignment.lua
  if matrix and not is_class_mask(labels) then
    local footprints = computed_footprints(matrix, given.value, labels.value)
    return not is_compared and about_objects(labels, find_worst(footprints, labels.value))
      or rows.find_disorder(scene, labels, footprints) or false
  end
  if is_compared then return false end
  if not scene.run then return nil end
  local canvas = picture.value.device == "cpu" and markers.prepare(scene, picture, labels)
  if not canvas then return false end
  if is_class_mask(labels) then
    local share, id = find_strayed_class(canvas, given.value:as_tensor())
    return share ~= nil and {
      size = share, detail = ("%.0f%% of the pixels of class %d lie under another class"):format(100 * share, id),
    }
  end
  local function is_stranger(around) return canvas:shows_stranger(around) end
  return about_objects(labels, find_worst(painted_footprints(canvas, scene, pasts), canvas.labels, is_stranger))
end

--- Labels that lie on one of several pictures are in order.
---@param scene moondog.AuditScene
---@param labels moondog.Placed
---@return table|false|nil
local function judge_field(scene, labels)
  local pasts, first = {}, nil
  for source, survey in ipairs(scene.sources) do
    local past = past_of(survey, scene.result, labels)
    pasts[source] = past and counts_pixels(past) and past or nil
  end
  for _, picture in ipairs(pasts[1] and pictures_under(scene.result, labels) or {}) do
    local fault = judge(scene, labels, picture, pasts)
    if not fault then return fault end
    first = first or fault
  end
  return first or false
end

--- Gives the first field that has parted from its pixels, false if none has, and nil if only markers can tell.
---@param scene moondog.AuditScene
---@return moondog.Parting|false|nil
function parting.find(scene)
  local is_known = true
  for _, labels in ipairs(scene.result.labels) do
    local fault = labels.value:numel() > 0 and counts_pixels(labels) and judge_field(scene, labels)
    if fault then
      local path = sample.path_to(scene.result.opened, labels)
      local message = fault.message
        or ("parts the %s in %s from the pixels: %s"):format(core.type(labels.value), path, fault.detail)
      return { field = path, size = fault.size, message = message }
    end
    is_known = is_known and fault ~= nil
  end
  if is_known then return false end
end

return parting
