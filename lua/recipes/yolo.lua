-- Detection, instance segmentation or pose as the YOLO family trains them, for (image, target).
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 640,
  mosaic = 1,
  mixup = 0,
  epochs = 100,
  close_mosaic = 10, -- the last epochs, which go without mosaics
  degrees = 0,
  translate = 0.1,
  scale = 0.5,
  shear = 0,
  perspective = 0,
  hsv = { 0.015, 0.7, 0.4 }, -- the largest turn of the hue, and the largest gains of saturation and value
  flip = 0.5,
  flipud = 0,
  min_visibility = false, -- by default 0.01 of an object with an outline, and 0.1 of a bare box
  mean = { 0, 0, 0 },
  std = { 1, 1, 1 },
}

local jitter = T.ShiftScaleRotate {
  shift_limit = p.translate, scale_limit = p.scale, rotate_limit = p.degrees,
  shear = p.shear, perspective = p.perspective,
  output_size = p.size, fill = "gray", p = 1,
}
local single = T.Compose { T.LetterBox(p.size), jitter }
local mosaic = T.RandomChoice {
  T.Compose { T.Mosaic(p.size, { fill = "gray" }), jitter },
  single,
  p = { p.mosaic, 1 - p.mosaic },
}

local sanitize_outlined = T.SanitizeBoundingBoxes { min_size = 2, min_visibility = p.min_visibility or 0.01 }
local sanitize_bare = T.SanitizeBoundingBoxes { min_size = 2, min_visibility = p.min_visibility or 0.1 }

--- What is left of an outline is still the object, while a corner of a box may show only background.
local function drop_slivers(image, target)
  return ((target.polygons or target.masks) and sanitize_outlined or sanitize_bare)(image, target)
end

local mirror = T.RandomHorizontalFlip(p.flip)
if p.flipud > 0 then mirror = T.Compose { mirror, T.RandomVerticalFlip(p.flipud) } end

--- Without flip_pairs a mirror would put left joints on the right.
local function mirror_if_paired(image, target)
  if target.keypoints and not target.keypoints.flip_pairs then return image, target end
  return mirror(image, target)
end

return T.Compose {
  T.SwitchByEpoch {
    T.Compose { mosaic, T.DetectionMixUp { p = p.mixup, pre_transform = mosaic } },
    single,
    epochs = math.max(p.epochs - p.close_mosaic, 0),
  },
  T.DropCrowds(), -- after the mosaic, which brings in those of other samples
  T.RefitBoundingBoxes(),
  drop_slivers,
  T.RandomHSV(p.hsv[1], p.hsv[2], p.hsv[3]),
  mirror_if_paired,
  T.ToModelInput(p.mean, p.std),
}
