-- A disc that is painted into a picture and labelled in every way, and the check that they still agree.
local md = require "moondog"
local F = md.functional

local marker = {}

local RADIUS, CORNERS, PAINT = 7, 48, 120

--- Gives the pictures with and without the disc, and its target. The difference of the two shows the disc even
--- after a change of colours.
function marker.sample(height, width)
  local x, y = width * (0.3 + 0.4 * math.random()), height * (0.3 + 0.4 * math.random())
  local distance = ((md.arange(width):unsqueeze(1) + 0.5 - x) ^ 2 + (md.arange(height):unsqueeze(2) + 0.5 - y) ^ 2)
    :sqrt():unsqueeze(1)
  local paint = ((RADIUS + 0.5 - distance):clamp(0, 1) * PAINT):round():to("uint8")
  local ring = {}
  for i = 1, CORNERS do
    local angle = 2 * math.pi * i / CORNERS
    ring[i] = { x + RADIUS * math.cos(angle), y + RADIUS * math.sin(angle) }
  end
  local canvas_size = { height, width }
  local pictures = { marked = md.Image(md.cat { paint, paint, paint }) }
  pictures.blank = md.Image(md.zeros({ 3, height, width }, { dtype = "uint8" }))
  return pictures, {
    boxes = md.BoundingBoxes({ x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS },
      { format = "XYXY", canvas_size = canvas_size }),
    labels = md.tensor { 1 },
    masks = md.Mask(distance:lt(RADIUS):to("uint8")),
    classes = md.Mask(distance[1]:lt(RADIUS):to("int64")),
    keypoints = md.KeyPoints({ ring }, { canvas_size = canvas_size }),
    polygons = md.Polygons({ { ring } }, { canvas_size = canvas_size }),
  }
end

--- The centre of mass of an H x W plane, as {x, y}.
local function centre_of(weights)
  weights = weights:to("float64")
  local centre, total = {}, weights:sum()
  for axis = 1, 2 do
    local sums = weights:sum(axis)
    centre[axis] = (sums * (md.arange(#sums) + 0.5)):sum() / total
  end
  return centre
end

--- The centre of mass of a ring, and its bounds.
local function measure(ring)
  local area, x, y, bounds = 0, 0, 0, { math.huge, math.huge, -math.huge, -math.huge }
  for i, a in ipairs(ring) do
    local b = ring[i % #ring + 1]
    local cross = a[1] * b[2] - b[1] * a[2]
    area, x, y = area + cross, x + (a[1] + b[1]) * cross, y + (a[2] + b[2]) * cross
    for axis = 1, 2 do
      bounds[axis], bounds[axis + 2] = math.min(bounds[axis], a[axis]), math.max(bounds[axis + 2], a[axis])
    end
  end
  return { x / (3 * area), y / (3 * area) }, bounds
end

local function assert_near(what, expected, actual, tolerance)
  for i, value in ipairs(expected) do
    if math.abs(value - actual[i]) > tolerance or actual[i] ~= actual[i] then
      error(("%s is at %s, and the polygon at %s: more than %.2f apart"):format(what, table.concat(actual, ", "),
        table.concat(expected, ", "), tolerance), 0)
    end
  end
end

--- Raises an error unless pixels and labels agree within `slack` pixels, scaled by how much the disc has grown.
--- Gives how far the painted disc is from the polygon, as {x, y}; its box and the polygon's bounds. Gives nil
--- once the disc is cut, or too small to judge.
function marker.check(pictures, target, slack)
  local height, width = F.get_size(pictures.marked)
  for _, name in ipairs { "boxes", "masks", "classes", "keypoints", "polygons" } do
    local h, w = F.get_size(target[name])
    if h ~= height or w ~= width then error(("the %s are %dx%d, on %dx%d"):format(name, h, w, height, width), 0) end
  end
  local ring = #target.polygons == 1 and target.polygons:tolist()[1][1]
  if not ring then return nil end
  local centre, bounds = measure(ring)
  local across, down = bounds[3] - bounds[1], bounds[4] - bounds[2]
  if math.min(bounds[1], bounds[2], width - bounds[3], height - bounds[4]) < 2 or math.min(across, down) < 6 then
    return nil
  end
  slack = slack * math.max(1, math.max(across, down) / (2 * RADIUS))

  assert_near("the mask", centre, centre_of(target.masks[1]), slack)
  assert_near("the semantic mask", centre, centre_of(target.classes), slack)
  assert_near("the mask's outline", bounds, F.masks_to_boxes(target.masks):tolist()[1], slack + 1)
  assert_near("the ring of points", bounds, select(2, measure(target.keypoints:tolist()[1])), 0.05)
  local box = F.convert_bounding_box_format(target.boxes, { new_format = "XYXY" }):tolist()[1]
  for axis = 1, 2 do
    if box[axis] > bounds[axis] + slack or box[axis + 2] < bounds[axis + 2] - slack then
      error(("the box %s leaves out some of %s"):format(table.concat(box, ", "), table.concat(bounds, ", ")), 0)
    end
  end

  local difference = (pictures.marked[1]:to("float32") - pictures.blank[1]:to("float32")):abs()
  local paint = (difference - difference:max() / 4):clamp(0, 255)
  -- Changes of colour can hide the disc, or show more than it. A disc that is only misplaced keeps its size.
  local seen = F.masks_to_boxes(md.Mask(paint:gt(0):unsqueeze(1))):tolist()[1]
  if math.max(math.abs(seen[3] - seen[1] - across), math.abs(seen[4] - seen[2] - down)) > 3 then return nil end
  if paint:gt(0):sum() < 0.7 * target.masks:sum() then return nil end -- only its rim is left
  local painted = centre_of(paint)
  assert_near("the painted disc", centre, painted, slack)
  return { painted[1] - centre[1], painted[2] - centre[2] }, box, bounds
end

return marker
