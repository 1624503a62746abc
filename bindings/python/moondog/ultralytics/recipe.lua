-- Ultralytics' augmentation for (image, target), with the names and meanings of its settings.
local md = require "moondog"
local T, F = md.transforms, md.functional

local p = md.parameters {
  imgsz = 640,
  rect = false, -- each sample then has the shape of its batch in `per_image_canvas`
  mosaic = 1,
  mixup = 0,
  cutmix = 0,
  copy_paste = 0,
  copy_paste_mode = "flip", -- or "mixup"
  degrees = 0,
  translate = 0.1,
  scale = 0.5, -- or the least and the greatest factor
  shear = 0,
  perspective = 0,
  augmentations = false, -- the Lua source of further steps
  hsv_h = 0.015,
  hsv_s = 0.7,
  hsv_v = 0.4,
  flipud = 0,
  fliplr = 0.5,
  bgr = 0,
}

local MOST_COVERED_BY_PASTE = 0.3 -- of the box of any object that is there
local CUTS_TRIED = 3

---@param chance number
---@return boolean
local function happens(chance) return chance > 0 and math.random() < chance end

---@param target table
---@return boolean
local function is_rotated(target) return target.boxes.format ~= "XYXY" end

--- What is left of an outline is still the object, while a corner of a box may show only background.
---@param target table
---@return number
local function least_share(target) return (target.polygons or is_rotated(target)) and 0.01 or 0.1 end

local refit, sanitizers = T.RefitBoundingBoxes(), {}
for _, share in ipairs { 0.01, 0.1 } do
  sanitizers[share] = T.SanitizeBoundingBoxes { min_size = 2, min_visibility = share }
end

local function drop_slivers(image, target)
  if target.polygons then target = refit(target) end
  return image, sanitizers[least_share(target)](target)
end

-- ---- Objects of another picture

---@param target table with rotated boxes
---@return moondog.Tensor corners N x 4 x 2
local function corners_of(target)
  return F.convert_bounding_box_format(target.boxes, { new_format = "XYXYXYXY" }):as_tensor():reshape { -1, 4, 2 }
end

---@param target table
---@return moondog.Tensor boxes N x 4
local function upright_boxes(target)
  if not is_rotated(target) then return target.boxes:as_tensor() end
  local corners = corners_of(target)
  return md.cat({ corners:amin(2), corners:amax(2) }, 2)
end

---@param covers moondog.Tensor N x 4
---@param boxes moondog.Tensor M x 4
---@return moondog.Tensor shares N x M: how much of each box each cover hides
local function shares_covered(covers, boxes)
  local a, b = covers:unsqueeze(2), boxes:unsqueeze(1)
  local sides = a:narrow(3, 3, 2):minimum(b:narrow(3, 3, 2)) - a:narrow(3, 1, 2):maximum(b:narrow(3, 1, 2))
  return sides:clamp_min(0):prod(3) / ((b:narrow(3, 3, 2) - b:narrow(3, 1, 2)):prod(3) + 1e-7)
end

--- Of the other's objects that would hide little, pastes the share `copy_paste` that hides least.
local function paste_objects(image, target, other_image, other)
  if #target.labels == 0 or #other.labels == 0 or not (other.polygons or is_rotated(other)) then
    return image, target
  end
  local hidden = shares_covered(upright_boxes(other), upright_boxes(target)):amax(2)
  local count = math.floor(p.copy_paste * hidden:lt(MOST_COVERED_BY_PASTE):sum() + 0.5)
  if count == 0 then return image, target end
  local chosen = md.select_instances(other, hidden:argsort(1, false, true):narrow(1, 1, count))
  local blank = md.Mask(md.zeros({ F.get_size(image) }, { dtype = "uint8" }))
  local cover = F.draw_polygons(blank, chosen.polygons or corners_of(chosen), 1, { softness = 0 })
  return F.paste(image, other_image, 0, 0, cover), md.concat_instances { target, chosen }
end

--- A rectangle whose share of the area is uniform, less what reaches outside the picture.
---@param height integer
---@param width integer
---@return integer[] corners
local function draw_cut(height, width)
  local side = math.sqrt(math.random())
  local x, y = math.random(0, width - 1), math.random(0, height - 1)
  local across, down = math.floor(width * side) // 2, math.floor(height * side) // 2
  return { math.max(x - across, 0), math.max(y - down, 0), math.min(x + across, width), math.min(y + down, height) }
end

--- Lays a rectangle of the other over the picture, if that touches none of its objects and brings some.
local function paste_cut(image, target, other_image, other)
  local height, width = F.get_size(image)
  for _ = 1, CUTS_TRIED do
    local cut = draw_cut(height, width)
    local left, top, right, bottom = table.unpack(cut)
    local cover = md.tensor { cut }:float()
    if not shares_covered(cover, upright_boxes(target)):gt(0):any() then
      local brought = shares_covered(cover, upright_boxes(other))[1]:ge(least_share(other))
      if not brought:any() then break end
      local patch, inside = T.Pad { -left, -top, right - width, bottom - height }(
        other_image, md.select_instances(other, brought))
      inside = T.Pad { left, top, width - right, height - bottom }(inside)
      return drop_slivers(F.paste(image, patch, top, left), md.concat_instances { target, inside })
    end
  end
  return image, target
end

-- ---- Geometry

local fit, mirror = T.LongestMaxSize(p.imgsz), T.RandomHorizontalFlip(1)
local mosaic = T.Mosaic(p.imgsz, { fill = "gray", p = p.mosaic, pre_transform = fit })
local drop_outside = T.SanitizeBoundingBoxes()

---@param canvas integer[] the height and width
---@return function step that takes a sample of the data set onto it
local function placing(canvas)
  local jitter = T.ShiftScaleRotate {
    shift_limit = p.translate, rotate_limit = p.degrees, shear = p.shear, perspective = p.perspective,
    scale_limit = type(p.scale) == "table" and { p.scale[1] - 1, p.scale[2] - 1 } or p.scale,
    output_size = canvas, fill = "gray", p = 1,
  }
  return function(image, target)
    -- To Ultralytics alpha is a band like any other, so padding is gray there too, and not opaque.
    if image.alpha then image = md.Image(image, { alpha = false }) end
    image, target = mosaic(fit(image, target))
    if p.copy_paste > 0 and p.copy_paste_mode == "flip" then
      target = drop_outside(target)
      image, target = paste_objects(image, target, mirror(image, target))
    end
    return drop_slivers(jitter(image, target))
  end
end

local square = placing { p.imgsz, p.imgsz }

local function compose(image, target)
  local place = p.rect and placing(target.per_image_canvas) or square
  image, target = place(image, target)
  if p.copy_paste_mode == "mixup" and happens(p.copy_paste) then
    return paste_objects(image, target, place(md.context().draw()))
  end
  return image, target
end

local blend = T.DetectionMixUp { p = p.mixup, pre_transform = compose }

-- ---- The whole

assert(p.copy_paste_mode == "flip" or p.copy_paste_mode == "mixup", 'copy_paste_mode must be "flip" or "mixup"')

local further = p.augmentations and assert(load(p.augmentations, "=augmentations"))()
local hsv = p.hsv_h + p.hsv_s + p.hsv_v > 0 and T.RandomHSV(p.hsv_h, p.hsv_s, p.hsv_v)
local flips = T.Compose { T.RandomVerticalFlip(p.flipud), T.RandomHorizontalFlip(p.fliplr) }

return function(image, target)
  image, target = blend(compose(image, target))
  if happens(p.cutmix) then image, target = paste_cut(image, target, compose(md.context().draw())) end
  if image.dtype ~= "uint8" then image = F.to_dtype(image, "uint8", { scale = true }) end
  if further then image, target = drop_slivers(further(image, target)) end
  if F.get_num_channels(image) == 3 then
    if hsv then image = hsv(image) end
    if happens(p.bgr) then image = F.permute_channels(image, { 3, 2, 1 }) end
  end
  return flips(image, target)
end
