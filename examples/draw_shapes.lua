-- Draws the sample data set in examples/shapes: build/moondog examples/draw_shapes.lua examples/shapes
local md = require "moondog"

local folder = arg[1]
assert(os.execute(("mkdir -p %q %q"):format(folder .. "/images", folder .. "/annotations")))
local HEIGHT, WIDTH, PICTURES = 240, 320, 8

local function arc(ring, x, radius, from, to, count)
  for i = 0, count do
    local angle = from + (to - from) * i / count
    ring[#ring + 1] = { x + radius * math.cos(angle), radius * math.sin(angle) }
  end
  return ring
end

local function star()
  local ring = {}
  for i = 1, 10 do
    local radius = i % 2 == 0 and 1 or 0.42
    ring[i] = { radius * math.sin(i * math.pi / 5), -radius * math.cos(i * math.pi / 5) }
  end
  return ring
end

local CLASSES = {
  { name = "moon", colour = { 245, 238, 205 }, ring = arc(arc({}, 0, 1, 0.9, 5.38, 16), 0.45, 0.8, 4.8, 1.48, 12) },
  { name = "star", colour = { 255, 196, 60 }, ring = star() },
  { name = "kite", colour = { 230, 84, 92 }, ring = { { 0, -1 }, { 0.6, -0.35 }, { 0, 1 }, { -0.6, -0.35 } } },
}

local function placed(ring, x, y, size, angle)
  local result, cos, sin = {}, math.cos(angle) * size, math.sin(angle) * size
  for i, point in ipairs(ring) do
    local px, py = x + point[1] * cos - point[2] * sin, y + point[1] * sin + point[2] * cos
    result[i] = { math.floor(px * 10) / 10, math.floor(py * 10) / 10 }
  end
  return result
end

local function hill(base, swing)
  local ring, phase = { { WIDTH, HEIGHT }, { 0, HEIGHT } }, math.random() * 6
  for x = 0, WIDTH, 8 do ring[#ring + 1] = { x, base + swing * math.sin(x / 55 + phase) } end
  return ring
end

local function sky(top, bottom)
  local down = md.linspace(0, 1, HEIGHT):reshape { 1, HEIGHT, 1 } + md.zeros { 1, 1, WIDTH }
  return md.tensor(top):reshape { 3, 1, 1 } * (1 - down) + md.tensor(bottom):reshape { 3, 1, 1 } * down
end

-- Rasterised four times too large and then reduced, for a smooth edge.
local function paint(picture, ring, colour)
  local outline = md.Polygons({ { ring } }, { canvas_size = { HEIGHT, WIDTH } })
  local large = md.transforms.ToMasks()(md.functional.resize(outline, { 4 * HEIGHT, 4 * WIDTH }))
  local cover = md.functional.resize(large:as_tensor():to("float32"), { HEIGHT, WIDTH })
  return picture * (1 - cover) + md.tensor(colour):reshape { 3, 1, 1 } * cover
end

local function annotation(id, image_id, class, ring)
  local flat, area, left, top, right, bottom = {}, 0, WIDTH, HEIGHT, 0, 0
  for i, point in ipairs(ring) do
    local x, y, next_point = point[1], point[2], ring[i % #ring + 1]
    flat[i], area = ("%g, %g"):format(x, y), area + (x * next_point[2] - next_point[1] * y) / 2
    left, top, right, bottom = math.min(left, x), math.min(top, y), math.max(right, x), math.max(bottom, y)
  end
  return ('{"id": %d, "image_id": %d, "category_id": %d, "iscrowd": 0, "area": %.1f, "bbox": [%g, %g, %g, %g], '
    .. '"segmentation": [[%s]]}'):format(id, image_id, class, math.abs(area), left, top, right - left, bottom - top,
    table.concat(flat, ", "))
end

md.seed(7)
local images, annotations, categories = {}, {}, {}
for id = 1, PICTURES do
  local picture = sky({ 14, 22 + 6 * id, 70 + 8 * id }, { 250 - 22 * id, 120, 110 + 12 * id })
  picture = paint(paint(picture, hill(188, 12), { 40, 74, 88 }), hill(214, 9), { 22, 48, 52 })
  for slot = 1, id < PICTURES and 2 + id % 2 or 0 do -- the last picture has no objects
    local class, size = (id + slot) % 3 + 1, math.random(26, 44)
    local x = (slot - 0.5) * WIDTH / (2 + id % 2) + math.random(-6, 6)
    local ring = placed(CLASSES[class].ring, x, math.random(50, 135), size, math.random() - 0.5)
    picture = paint(picture, ring, CLASSES[class].colour)
    annotations[#annotations + 1] = annotation(#annotations + 1, id, class, ring)
  end
  local name = ("night_%d.jpg"):format(id)
  md.write_image(md.Image(picture:round():to("uint8")), folder .. "/images/" .. name, { quality = 90 })
  images[id] = ('{"id": %d, "file_name": "%s", "height": %d, "width": %d}'):format(id, name, HEIGHT, WIDTH)
end
for id, class in ipairs(CLASSES) do categories[id] = ('{"id": %d, "name": "%s"}'):format(id, class.name) end

local file <close> = assert(io.open(folder .. "/annotations/instances.json", "w"))
assert(file:write(('{"info": {"description": "Drawn and labelled by examples/draw_shapes.lua"},\n'
  .. '"categories": [\n%s],\n'
  .. '"images": [\n%s],\n"annotations": [\n%s]}\n'):format(
  table.concat(categories, ",\n"), table.concat(images, ",\n"), table.concat(annotations, ",\n"))))
