-- Draws the reference's picture of each transform: a scene, and what the transform's example makes of it.
--   build/moondog scripts/reference/pictures.lua [FOLDER]
package.path = "scripts/?.lua;" .. package.path
local md = require "moondog"
local surface = require "reference.surface"
local T, F = md.transforms, md.functional

local transform = dofile "scripts/internal.lua" "moondog.pipeline.transform"

local FOLDER = arg[1] or "docs/reference/pictures"
local HEIGHT, WIDTH, GAP, DRAWS = 120, 160, 4, 7
local HOUSE = { { 22, 62 }, { 50, 34 }, { 78, 62 }, { 74, 62 }, { 74, 98 }, { 26, 98 }, { 26, 62 } }
local KITE = { { 112, 40 }, { 126, 52 }, { 112, 76 }, { 98, 52 } }

--- Gradients, grain, straight lines and strong colours, so that each kind of change shows somewhere.
---@return moondog.Tensor
local function draw_scene()
  local size = { HEIGHT, WIDTH }
  local x, y = md.coordinates(md.zeros(size))
  local function colour(red, green, blue) return md.tensor { red, green, blue }:reshape(3, 1, 1) end
  local clouds = (md.smooth_noise(size, { 24, 60 }, { octaves = 3, seed = 3 }) * 2):clamp(0, 0.8)
  local sky = (colour(70, 120, 205) + colour(1.1, 0.9, 0.3) * y):lerp(235, clouds)
  local grass = colour(75, 135, 60) * (1 + 0.6 * md.smooth_noise(size, 5, { octaves = 2, seed = 1 }) - (y - 90) / 120)
  local scene = md.Image(md.where(y:lt(84 + 5 * (x / 22):sin()), sky, grass):clamp(0, 255):to("uint8"))
  scene = F.draw_circles(scene, { 138, 20 }, 11, "#ffe070")
  scene = F.draw_polygons(scene, { HOUSE, { HOUSE[1], HOUSE[2], HOUSE[3] }, KITE },
    { { 232, 215, 180 }, { 185, 55, 45 }, { 170, 70, 190 } })
  scene = F.draw_lines(scene, { { 38, 72, 38, 76 }, { 60, 74, 60, 94 } }, "#303a58", { width = 9 })
  local fence = { { 84, 97, 156, 97 }, { 84, 105, 156, 105 } }
  for left = 88, 152, 8 do fence[#fence + 1] = { left, 91, left, 111 } end
  scene = F.draw_lines(scene, fence, "#f0f0f0", { width = 1.5 })
  return F.draw_text(scene, "moondog", { 5, 5 }, "#182040", { size = 13 })
end

local image = draw_scene()
local outlines = md.Polygons({ { HOUSE }, { KITE } }, { canvas_size = { HEIGHT, WIDTH } })
local target = { boxes = F.polygons_to_boxes(outlines), labels = md.tensor { 1, 2 } }
local mask = F.draw_polygons(md.Mask(md.zeros({ HEIGHT, WIDTH }, { dtype = "uint8" })), outlines, { { 1 }, { 2 } })

--- The picture as bytes, with the boxes of `labels`, in the middle of a cell. Values beyond 0 to 1 are stretched.
---@param picture moondog.Tensor
---@param labels? any
---@return moondog.Tensor
local function cell(picture, labels)
  if picture.dtype ~= "uint8" then
    local values = picture:as_tensor():float()
    local least, most = math.min(values:min(), 0), math.max(values:max(), 1)
    picture = ((values - least) / (most - least) * 255):round():to("uint8")
  end
  picture = F.grayscale_to_rgb(md.Image(picture))
  local height, width = F.get_size(picture)
  local zoom = math.max(1, math.floor(0.8 * math.min(HEIGHT / height, WIDTH / width))) -- the examples' sizes are small
  picture = F.resize(picture, { height * zoom, width * zoom }, "nearest")
  local boxes = type(labels) == "table" and labels.boxes:size(2) == 4 and (labels.boxes * zoom):tolist()
  for _, box in ipairs(boxes or {}) do
    local left, top, right, bottom = table.unpack(box)
    picture = F.draw_polygons(picture, { { left, top }, { right, top }, { right, bottom }, { left, bottom } }, "yellow",
      { width = 1.2 })
  end
  picture = T.LetterBox({ HEIGHT, WIDTH }, { scaleup = false, padding_value = 255, antialias = true })(picture)
  if height == HEIGHT and width == WIDTH then return picture end
  local caption = ("%dx%d"):format(height, width)
  picture = F.erase(picture, HEIGHT - 12, 0, 12, 7 * #caption, 255)
  return F.draw_text(picture, caption, { 1, HEIGHT - 11 }, "black", { size = 11 })
end

--- For the steps that take an input of their own from the sample.
local INPUTS = {
  cropping_bbox = { 16, 28, 84, 104 }, mosaic_metadata = {},
  overlay_metadata = { image = F.resize(F.invert(image), 36) },
}

--- Before and after, or nil if the step takes no such sample or makes no picture of it.
---@param step any
---@return moondog.Tensor?, moondog.Tensor?
local function try_draw(step)
  local spec = transform.spec_of(step)
  local key = spec.uses_up and step[spec.uses_up]
  local shows_boxes, named = spec.geometric, { image = image, [key or "nothing"] = INPUTS[key] }
  local floats = F.to_dtype(image, "float32", true)
  for _, given in ipairs { { image, target }, { image, mask }, { image }, { floats }, { named } } do
    local ok, picture, labels = pcall(step, table.unpack(given))
    if given[1] == named and ok then picture = picture.image end
    if ok and md.type(picture) and picture.ndim == 3 then
      return cell(image, shows_boxes and given[2]), cell(picture, shows_boxes and labels)
    end
  end
end

--- Of a few draws, one that changes more than most, and is not the extreme.
---@param step any
---@return { before: moondog.Tensor, after: moondog.Tensor, change: number }?
local function telling_draw(step)
  local draws = {}
  for seed = 1, DRAWS do
    md.seed(seed)
    local before, after = try_draw(step)
    if not (before and after) then return nil end
    draws[seed] = { before = before, after = after, change = (after:float() - before:float()):abs():mean() }
  end
  table.sort(draws, function(a, b) return a.change < b.change end)
  return draws[DRAWS - 1].change > 0 and draws[DRAWS - 1] or draws[DRAWS]
end

local globals = setmetatable({
  md = md, T = T, F = F, A = require "moondog.albumentations", image = image, mask = mask, target = target,
}, { __index = _G })

for _, items in ipairs { surface.transforms, surface.albumentations } do
  for _, item in ipairs(items) do
    local entry = item.entry
    local example = assert(load("return " .. entry.example, "=" .. entry.name, "t", globals))
    local draw = entry.constructor and telling_draw(example())
    -- Many steps of `T` are about labels alone.
    if draw and (draw.change > 0 or items == surface.albumentations) then
      local pair = md.cat({ F.pad(draw.before, { 0, 0, GAP, 0 }, 255), draw.after }, 3)
      md.write_image(pair, ("%s/%s.jpg"):format(FOLDER, entry.name), { quality = 80 })
    end
  end
end
