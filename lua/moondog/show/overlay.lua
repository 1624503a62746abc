-- Draws a scene's labels over its picture. Coordinates are taken as the picture's, whatever their canvas_size
-- claims, since that is how training will take them.
local F = require "moondog.functional"
local core = require "moondog.core"
local fonts = require "moondog.show.fonts"
local scenes = require "moondog.show.scenes"

local draw = core.draw

local overlay = {}

-- Light enough for dark text, and each far in hue from the next.
local COLORS = {
  0xffd21f, 0x2ee6a8, 0xff6b6b, 0x4dabff, 0xff9a2e, 0xc792ff, 0xa6e83a, 0xff7ac8,
  0x35e0f0, 0xf2b48c, 0x8f9dff, 0x5fd35f, 0xf5f07a, 0xe86bf0, 0x9fd8c8, 0xffb3c1,
  0x7fd4ff, 0xff8552, 0xb0ffb0, 0xd9b8ff, 0xe0b000, 0x1fc7c0, 0xff5c9a,
}
local DARK, WHITE, FIRST_SIDE, SECOND_SIDE = 0x101216, 0xffffff, 0x35e0f0, 0xff9a2e

local TINT, VOID_CLASS = 0.3, 255
local SMALL_OBJECT = 4 -- lines of text

local COCO_LIMBS = {
  { 1, 2 }, { 1, 3 }, { 2, 4 }, { 3, 5 }, { 6, 7 }, { 6, 8 }, { 7, 9 }, { 8, 10 },
  { 9, 11 }, { 6, 12 }, { 7, 13 }, { 12, 13 }, { 12, 14 }, { 13, 15 }, { 14, 16 }, { 15, 17 },
}
local COCO_SIDES = { { 2, 3 }, { 4, 5 }, { 6, 7 }, { 8, 9 }, { 10, 11 }, { 12, 13 }, { 14, 15 }, { 16, 17 } }

---@class moondog.Style
---@field size integer the longer side of each picture
---@field classes? table<integer, string>
---@field skeleton? integer[][]
---@field save? string
---@field check_temporary? fun(path: string) raises if the sheet must not be written there
---@field protocol? string
---@field keeps? boolean the sheet is given to the caller, and sent nowhere
---@field columns? integer the most pictures side by side
---@field font moondog.Font

---@class moondog.Pen
---@field panel table
---@field zoom number[] {x, y}
---@field scale number of lines
---@field style moondog.Style
---@field size integer[] the scene's
---@field labels any[] of the objects in hand
---@field scores any[]
---@field crowds any[]
---@field border? moondog.Tensor the pixels that VOC leaves unlabelled
---@field tint number the opacity of the shapes in hand
---@field naming boolean whether the shapes in hand carry the names
---@field named table<integer, boolean>
---@field tags table[] { text, color, x, y, extent = } for each name, which are drawn last

--- A name in a script that the font lacks gets its number too.
---@param label any
---@param style moondog.Style
---@return string
function overlay.class_name(label, style)
  label = type(label) == "number" and math.tointeger(label) or label
  local name = fonts.printable(tostring(style.classes and style.classes[label] or label))
  return style.font.can_write(name) and name or fonts.printable(tostring(label)) .. " " .. name
end

---@param pen moondog.Pen
---@param object integer
---@return integer
local function color_of(pen, object)
  local label = pen.labels[object]
  local number = type(label) == "string" and #label + (label:byte() or 0) or math.tointeger(label) or object
  return COLORS[number % #COLORS + 1]
end

--- Each object gets its name once: at its box, or else at the first of its shapes.
---@param pen moondog.Pen
---@param object integer
---@param x number
---@param y number
---@param extent? number the object's longer side
local function tag_object(pen, object, x, y, extent)
  local label, score = pen.labels[object], pen.scores[object]
  if type(label) ~= "number" and type(label) ~= "string" or not pen.naming or pen.named[object] then return end
  pen.named[object] = true
  local text, crowd = overlay.class_name(label, pen.style), pen.crowds[object]
  if type(score) == "number" then text = ("%s %.2f"):format(text, score) end
  if crowd == true or crowd == 1 then text = text .. " (crowd)" end
  table.insert(pen.tags, { text, color_of(pen, object), x, y, extent = extent })
end

--- Draws a closed ring of {x, y}, which it moves to the panel's coordinates, and names it at its top.
---@param pen moondog.Pen
---@param object integer
---@param ring number[][]
---@param width number
local function outline(pen, object, ring, width)
  local top, extent = ring[1], 0
  for _, point in ipairs(ring) do point[1], point[2] = point[1] * pen.zoom[1], point[2] * pen.zoom[2] end
  for i, from in ipairs(ring) do
    local to = ring[i % #ring + 1]
    draw.line(pen.panel, from[1], from[2], to[1], to[2], width * pen.scale, color_of(pen, object))
    if from[2] < top[2] then top = from end
    extent = math.max(extent, math.abs(from[1] - ring[1][1]), math.abs(from[2] - ring[1][2]))
  end
  if top then tag_object(pen, object, top[1], top[2], extent) end
end

---@type table<string, fun(pen: moondog.Pen, leaf: moondog.Tensor)>
local painters = {}

function painters.BoundingBoxes(pen, boxes)
  if boxes.ndim ~= 2 then return end
  local rotated = boxes.shape[2] > 4
  local rows = F.convert_bounding_box_format(boxes:to("float64"), { new_format = rotated and "XYXYXYXY" or "XYXY" })
  for object, r in ipairs(rows:tolist()) do
    if not rotated then r = { r[1], r[2], r[3], r[2], r[3], r[4], r[1], r[4] } end
    outline(pen, object, { { r[1], r[2] }, { r[3], r[4] }, { r[5], r[6] }, { r[7], r[8] } }, 1.5)
  end
end

function painters.Polygons(pen, polygons)
  for object, rings in ipairs(polygons:tolist()) do
    for _, ring in ipairs(rings) do
      outline(pen, object, ring, 1)
      draw.area(pen.panel, ring, color_of(pen, object), pen.tint)
    end
  end
end

--- Names the classes that no object has.
---@param pen moondog.Pen
---@param plane moondog.Tensor
local function paint_classes(pen, plane)
  local has_objects = {}
  for _, label in ipairs(pen.labels) do has_objects[math.tointeger(label) or 0] = true end
  for _, spot in ipairs(draw.mask(pen.panel, plane, COLORS, pen.tint)) do
    local text, color = overlay.class_name(spot[1], pen.style), COLORS[spot[1] % #COLORS + 1]
    if not has_objects[spot[1]] then table.insert(pen.tags, { text, color, spot[2], spot[3], centred = true }) end
  end
end

function painters.Mask(pen, mask)
  local height, width = table.unpack(scenes.size_of(mask))
  if mask:numel() == 0 then return end
  local planes = mask:reshape(-1, height, width)
  if height ~= pen.size[1] or width ~= pen.size[2] then planes = F.crop(planes, 0, 0, pen.size[1], pen.size[2]) end
  local semantic = mask.ndim == 2 or mask.semantic or #planes == 1 and #pen.labels == 0
  if semantic and #planes == 1 then
    return paint_classes(pen, rawequal(mask, pen.border) and planes[1]:to("uint8") * VOID_CLASS or planes[1])
  end
  for object = 1, #planes do
    local spot = draw.mask(pen.panel, planes[object]:ne(0), { color_of(pen, object) }, pen.tint)[1]
    if spot and not semantic then tag_object(pen, object, spot[2], spot[3]) end
  end
end

--- The two joints of a pair get two colours, so that a mirror that forgot to swap them shows.
---@param points moondog.Tensor
---@param count integer
---@return table<integer, integer>
local function side_colors(points, count)
  local colors, sides = {}, points.flip_pairs
  if (not sides or #sides == 0) and count == 17 then sides = COCO_SIDES end
  for _, pair in ipairs(sides or {}) do colors[pair[1]], colors[pair[2]] = FIRST_SIDE, SECOND_SIDE end
  return colors
end

function painters.KeyPoints(pen, points)
  if points:numel() == 0 then return end
  local shape = points.shape
  local count = shape[#shape - 1]
  local colors, limbs = side_colors(points, count), pen.style.skeleton or {}
  if #limbs == 0 and count == 17 then limbs = COCO_LIMBS end
  for _, joints in ipairs(points:reshape(-1, count, shape[#shape]):tolist()) do
    local shown = {}
    for i, p in ipairs(joints) do shown[i] = p[3] ~= 0 and { p[1] * pen.zoom[1], p[2] * pen.zoom[2] } end
    for _, limb in ipairs(limbs) do
      local from, to = shown[limb[1]], shown[limb[2]]
      local color = colors[limb[1]] == colors[limb[2]] and colors[limb[1]] or WHITE
      if from and to then draw.line(pen.panel, from[1], from[2], to[1], to[2], 1.5 * pen.scale, color, 0.9) end
    end
    for i, p in ipairs(shown) do
      if p then
        draw.line(pen.panel, p[1], p[2], p[1], p[2], 5 * pen.scale, DARK, 0.7)
        draw.line(pen.panel, p[1], p[2], p[1], p[2], 3.4 * pen.scale, colors[i] or WHITE)
      end
    end
  end
end

--- Larger objects first.
---@param tags table[]
local function sort_tags(tags)
  for i, tag in ipairs(tags) do
    tag.rank, tag.extent = i, tag.extent == tag.extent and tag.extent or math.huge
  end
  table.sort(tags, function(a, b) return a.extent > b.extent or a.extent == b.extent and a.rank < b.rank end)
end

--- Names stand on their object where there is room. One is left out if it would cover another, or only repeat one on
--- an object that it would hide.
---@param pen moondog.Pen
local function draw_tags(pen)
  sort_tags(pen.tags)
  local font, placed, written = pen.style.font, {}, {}
  local height, room = font.line, { pen.panel[4], pen.panel[5] }
  for _, tag in ipairs(pen.tags) do
    local text = fonts.shorten(font, tag[1], room[1] - 2 * font.padding)
    local width = font.width(text) + 2 * font.padding
    local x = math.max(math.min(tag[3] - (tag.centred and width / 2 or 0.5), room[1] - width), 0)
    local y = math.max(math.min(tag[4] - (tag.centred and height / 2 or height - 1), room[2] - height), 0)
    local free = not written[text] or tag.extent >= SMALL_OBJECT * height
    for _, other in ipairs(placed) do
      free = free and (x >= other[1] + other[3] or other[1] >= x + width or math.abs(y - other[2]) >= height)
    end
    if free then
      placed[#placed + 1], written[text] = { x, y, width }, true
      fonts.tag(font, pen.panel, x, y, text, tag[2])
    end
  end
end

---@param field any
---@return any[]
local function as_list(field)
  if core.type(field) then field = field:tolist() end
  return type(field) == "table" and field or {}
end

---@param panel table
---@param scene moondog.Scene
---@param style moondog.Style
function overlay.draw(panel, scene, style)
  local zoom = { panel[4] / scene.size[2], panel[5] / scene.size[1] }
  local pen = { panel = panel, zoom = zoom, scale = style.font.stroke, style = style, size = scene.size, tags = {} }
  for _, group in ipairs(scene.groups) do
    pen.labels, pen.scores = as_list(group.labels), as_list(group.holder.scores)
    pen.crowds, pen.border, pen.named = as_list(group.holder.iscrowd), group.holder.void, {}
    local has = {}
    for _, leaf in ipairs(group.leaves) do has[core.type(leaf)] = (has[core.type(leaf)] or 0) + 1 end
    -- Masks of objects and of classes lie on each other, and a skeleton would be lost on a filled shape.
    pen.tint = has.KeyPoints and 0 or (has.Mask or 0) > 1 and TINT / 2 or TINT
    for _, kind in ipairs { "Mask", "Polygons", "BoundingBoxes", "KeyPoints" } do
      pen.naming = kind == "BoundingBoxes" or not has.BoundingBoxes
      for _, leaf in ipairs(group.leaves) do
        if core.type(leaf) == kind then painters[kind](pen, leaf) end
      end
    end
  end
  draw_tags(pen)
end

return overlay
