-- Gives a type to the plain `bboxes` and `keypoints` of a call by names, and takes it off again.
--
-- Each list of rows becomes a group: a table of its own, with its label fields and further columns, since boxes, points
-- and masks are unrelated there, and may differ in number.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"

local plain_rows = {}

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
    if x ~= x or y ~= y then source.is_missing, x, y = true, -1, -1 end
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
    local least = seen > 0 and 0.0 or -math.huge -- so that a point in the first half pixel stays a valid index
    local point = { x = math.max(x - 0.5, least), y = math.max(y - 0.5, least), z = source.z }
    if joints[2] then point.a, point.s = turn_and_stretch(group.rules, source, joints) end
    rows[i], point = {}, source.is_missing and source or point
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
      local is_missing_point = group.kind == POINTS and value ~= value
      if type(value) ~= "number" or value - value ~= 0 and not is_missing_point then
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
function plain_rows.lend(named, group)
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
function plain_rows.take_back(named, group)
  local objects = named[group.key]
  local rows = group.kind.rows(group, objects)
  for i, further in ipairs(objects.per_instance_columns) do table.move(further, 1, #further, #rows[i] + 1, rows[i]) end
  for _, field in ipairs(group.fields) do named[field] = objects["per_instance_field_" .. field] end
  named[group.key] = group.dtype and core.tensor(rows, { dtype = group.dtype }):reshape(#rows, group.columns) or rows
end

plain_rows.KINDS = { bboxes = BOXES, keypoints = POINTS }

return plain_rows
