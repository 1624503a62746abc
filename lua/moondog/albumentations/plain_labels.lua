-- A call by names, as Albumentations takes it: { image = , bboxes = , class_labels = , keypoints = , ... }.
--
-- Plain rows get a type for the length of the call. Each list of them becomes a group: a table of its own, with its
-- label fields and further columns, since boxes, points and masks are unrelated there, and may differ in number.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local names = require "moondog.args.names"

local plain_labels = {}

---@class moondog.Group
---@field key string
---@field kind table `BOXES` or `POINTS`
---@field rules table its BboxParams or KeypointParams
---@field fields string[] the label fields that go with it
---@field dtype? string if it was a tensor
---@field columns integer of such a tensor

local WHO = "A.Compose"

-- ---- Boxes

local BOXES = { parameter = "bbox_params", example = 'A.BboxParams("pascal_voc")' }
local BOX_FORMATS = { pascal_voc = "XYXY", coco = "XYWH", albumentations = "XYXY", yolo = "CXCYWH" }
local IN_SHARES = { albumentations = true, yolo = true }

-- Labels are stored with few decimals, so a box may stand this share of a side over the edge.
local OVERHANG = 1e-4

---@return integer
function BOXES.columns() return 4 end

---@param group moondog.Group
---@param rows number[][]
---@param height integer
---@param width integer
---@return table
function BOXES.lend(group, rows, height, width)
  local rules, sides = group.rules, core.tensor({ width, height, width, height }, { dtype = "float64" })
  local given = core.tensor(rows, { dtype = "float64" }):reshape(-1, 4)
  local corners = F.convert_bounding_box_format(IN_SHARES[rules.format] and given * sides or given,
    BOX_FORMATS[rules.format], "XYXY")
  local inside = corners:clamp_min(0):minimum(sides)
  for i, row in ipairs(inside:tolist()) do
    local fault = not (row[3] > row[1] and row[4] > row[2]) and "has no area in the picture. Set filter_invalid_bboxes"
      or not rules.clip and ((corners[i] - inside[i]):abs() / sides):max() > OVERHANG and "leaves the picture. Set clip"
    if fault and not rules.filter_invalid_bboxes then
      args.fail(WHO, 'row %d of %s, { %s }, read as "%s" on %dx%d, %s = true in bbox_params, or correct the format', i,
        group.key, table.concat(rows[i], ", "), rules.format, height, width, fault)
    end
  end
  return { boxes = core.BoundingBoxes(inside, { format = "XYXY", canvas_size = { height, width } }) }
end

---@param group moondog.Group
---@param objects table
---@return number[][]
function BOXES.rows(group, objects)
  local format, height, width = group.rules.format, F.get_size(objects.boxes)
  local boxes = F.convert_bounding_box_format(objects.boxes, nil, BOX_FORMATS[format]):as_tensor()
  return (IN_SHARES[format] and boxes / core.tensor { width, height, width, height } or boxes):tolist()
end

-- ---- Points
--
-- Albumentations' points are the indices of pixels, so they lie half a pixel before ours. A point with an angle or a
-- scale gets two companions, a little along x and along y, which show what the steps did to its surroundings.

local POINTS = { parameter = "keypoint_params", example = 'A.KeypointParams("xy")' }
local PROBE = 0.25

---@param rules table
---@return integer
function POINTS.columns(rules) return #rules.format end

---@param index number
---@param side integer
---@return number
local function to_continuous(index, side) return index < side and math.min(index + 0.5, side) or index + 0.5 end

---@param group moondog.Group
---@param rows number[][]
---@param height integer
---@param width integer
---@return table
function POINTS.lend(group, rows, height, width)
  local format, points, sources = group.rules.format, {}, {}
  local has_probes = format:find "[as]" ~= nil
  for i, row in ipairs(rows) do
    local source = {}
    for column, letter in format:gmatch "()(.)" do source[letter] = row[column] end
    local x, y = to_continuous(source.x, width), to_continuous(source.y, height)
    source.along_x, source.along_y = x < width / 2 and PROBE or -PROBE, y < height / 2 and PROBE or -PROBE
    local seen = x >= 0 and y >= 0 and x <= width and y <= height and 1 or 0
    sources[i], points[i] = source, { { x, y, seen } }
    if has_probes then points[i][2], points[i][3] = { x + source.along_x, y, seen }, { x, y + source.along_y, seen } end
  end
  local joints = core.tensor(points, { dtype = "float64" }):reshape(#rows, has_probes and 3 or 1, 3)
  return { keypoints = core.KeyPoints(joints, { canvas_size = { height, width } }), per_instance_source = sources }
end

--- Angles are anticlockwise on the screen, and a scale grows as the axis that grows most.
---@param rules table
---@param source table
---@param joints number[][]
---@return number? angle, number? scale
local function turn_and_stretch(rules, source, joints)
  local function change(joint, axis, step) return (joints[joint][axis] - joints[1][axis]) / step end
  local xx, xy = change(2, 1, source.along_x), change(2, 2, source.along_x)
  local yx, yy = change(3, 1, source.along_y), change(3, 2, source.along_y)
  local turn = rules.angle_in_degrees and 360 or 2 * math.pi
  local radians = (source.a or 0) / turn * 2 * math.pi
  local x, y = math.cos(radians), -math.sin(radians)
  local share = math.atan(-(xy * x + yy * y), xx * x + yx * y) / (2 * math.pi)
  return (share < -1e-9 and share + 1 or math.abs(share)) * turn,
    (source.s or 0) * math.sqrt(math.max(xx * xx + xy * xy, yx * yx + yy * yy))
end

---@param group moondog.Group
---@param objects table
---@return number[][]
function POINTS.rows(group, objects)
  local rows = {}
  for i, joints in ipairs(objects.keypoints:tolist()) do
    local source, x, y, seen = objects.per_instance_source[i], table.unpack(joints[1])
    local least = seen > 0 and 0 or -math.huge -- so that a point in the first half pixel stays a valid index
    local point = { x = math.max(x - 0.5, least), y = math.max(y - 0.5, least), z = source.z }
    if joints[2] then point.a, point.s = turn_and_stretch(group.rules, source, joints) end
    rows[i] = {}
    for column, letter in group.rules.format:gmatch "()(.)" do rows[i][column] = point[letter] end
  end
  return rows
end

-- ---- Groups

--- Parts each row into its coordinates and its further columns.
---@param group moondog.Group
---@param given any
---@return number[][] coordinates, any[][] further
local function split_rows(group, given)
  local count, coordinates, further = group.kind.columns(group.rules), {}, {}
  local rows = core.type(given) and given.ndim > 0 and given:tolist() or given
  if type(rows) ~= "table" then args.fail(WHO, "%s must be a list of rows, got %s", group.key, core.describe(given)) end
  for i, row in ipairs(rows) do
    row = core.type(row) and row:tolist() or row
    for column = 1, count do
      local value = type(row) == "table" and row[column]
      if type(value) ~= "number" or value - value ~= 0 then
        args.fail(WHO, 'row %d of %s must start with the %d finite numbers of "%s", got %s', i, group.key, count,
          group.rules.format, core.describe(rows[i]))
      end
    end
    coordinates[i], further[i] = { table.unpack(row, 1, count) }, { table.unpack(row, count + 1) }
  end
  return coordinates, further
end

---@param named table
---@param group moondog.Group
local function lend_group(named, group)
  local given = named[group.key]
  local picture = named.image or type(named.images) == "table" and named.images[1] or named.images or named.mask
  if not core.type(picture) then args.fail(WHO, "%s needs an image beside it", group.key) end
  local coordinates, further = split_rows(group, given)
  local objects = group.kind.lend(group, coordinates, F.get_size(picture))
  objects.per_instance_columns = further
  for _, field in ipairs(group.fields) do
    local labels = named[field]
    if not (type(labels) == "table" or core.type(labels) and labels.ndim > 0) or #labels ~= #coordinates then
      args.fail(WHO, "label_fields names %s, which must have an entry for each of the %d rows of %s, got %s", field,
        #coordinates, group.key, core.describe(labels))
    end
    objects["per_instance_field_" .. field] = labels
  end
  -- For the steps that choose objects by their class.
  if group.fields[1] then
    objects.labels = named[group.fields[1]]
  elseif further[1] and further[1][1] then
    objects.labels = {}
    for i, columns in ipairs(further) do objects.labels[i] = columns[1] or false end
  end
  if core.type(given) then
    group.dtype = given.dtype == "float64" and "float64" or "float32"
    group.columns = math.max(given.shape[2] or 0, group.kind.columns(group.rules))
  end
  named[group.key] = objects
end

---@param named table
---@param group moondog.Group
local function return_group(named, group)
  local objects = named[group.key]
  local rows = group.kind.rows(group, objects)
  for i, further in ipairs(objects.per_instance_columns) do table.move(further, 1, #further, #rows[i] + 1, rows[i]) end
  for _, field in ipairs(group.fields) do named[field] = objects["per_instance_field_" .. field] end
  named[group.key] = group.dtype and core.tensor(rows, { dtype = group.dtype }):reshape(#rows, group.columns) or rows
end

-- ---- Pictures and masks

--- Applies `change` to a tensor, or to each of a list.
---@param value any
---@param change fun(tensor: moondog.Tensor): moondog.Tensor
---@return any
local function each_tensor(value, change)
  if core.type(value) then return change(value) end
  if type(value) ~= "table" or not core.type(value[1]) then return value end
  local changed = {}
  for i, tensor in ipairs(value) do changed[i] = each_tensor(tensor, change) end
  core.copy_metatable(changed, value)
  return changed
end

--- Every plane of a plain mask is a map of classes there, which no box belongs to.
local RASTERS = {
  image = function(tensor) return core.with_type(tensor, tensor.ndim > 3 and "Video" or "Image") end,
  mask = function(tensor) return core.with_type(tensor, "Mask", true) end,
}
RASTERS.images, RASTERS.masks = RASTERS.image, RASTERS.mask

local KINDS = { bboxes = BOXES, keypoints = POINTS }
local USUAL_TARGETS = { "image", "images", "mask", "masks", "bboxes", "keypoints" }
plain_labels.TARGETS = USUAL_TARGETS

---@param value any
---@return boolean
local function is_plain(value)
  return core.type(value) == "Tensor" or type(value) == "table" and type(next(value) or 1) == "number"
    and (core.type(value[1]) or "Tensor") == "Tensor"
end

---@class moondog.Loan
---@field groups moondog.Group[]
---@field rasters string[] the keys of those that were plain

--- Gives a copy of a call's one table in which all has a type, and what `take_back` needs. Nil if all had one.
---@param compose table
---@param given table
---@return table?, moondog.Loan?
function plain_labels.lend(compose, given)
  local targets, named, loan = {}, {}, { groups = {}, rasters = {} }
  for _, name in ipairs(USUAL_TARGETS) do targets[name] = name end
  for key, target in pairs(compose.additional_targets or {}) do targets[key] = target end
  for key, value in next, given do named[key] = value end
  for _, key in ipairs(names.sorted(targets)) do
    local target, value = targets[key], given[key]
    local kind = KINDS[target]
    if kind and is_plain(value) then
      local rules = compose[kind.parameter]
        or args.fail(WHO, "%s has no type, so say what its columns mean: %s = %s", key, kind.parameter, kind.example)
      local fields = key == target and rules.label_fields or {}
      table.insert(loan.groups, { key = key, kind = kind, rules = rules, fields = fields })
    elseif is_plain(value) and (core.type(value) or core.type(value[1])) then
      named[key], loan.rasters[#loan.rasters + 1] = each_tensor(value, RASTERS[target]), key
    end
  end
  if not (loan.groups[1] or loan.rasters[1]) then return nil end
  for _, group in ipairs(loan.groups) do lend_group(named, group) end
  for _, group in ipairs(loan.groups) do
    for _, field in ipairs(group.fields) do named[field] = nil end
  end
  core.copy_metatable(named, given)
  return named, loan
end

--- Makes the result of the steps plain again, in place.
---@param named table
---@param loan moondog.Loan
function plain_labels.take_back(named, loan)
  for _, group in ipairs(loan.groups) do return_group(named, group) end
  for _, key in ipairs(loan.rasters) do named[key] = each_tensor(named[key], core.without_type) end
end

return plain_labels
