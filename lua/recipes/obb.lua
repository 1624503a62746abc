-- Oriented boxes in pictures that have no up, such as aerial ones, for (image, target).
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 1024,
  mosaic = 1,
  epochs = 100,
  close_mosaic = 10, -- the last epochs, which go without mosaics
  degrees = 180,
  translate = 0.1,
  scale = 0.5,
  shear = 0,
  perspective = 0,
  hsv = { 0.015, 0.7, 0.4 }, -- the largest turn of the hue, and the largest gains of saturation and value
  flip = 0.5,
  flipud = 0,
  min_visibility = 0.3,
  mean = { 0, 0, 0 },
  std = { 1, 1, 1 },
}

-- Polygons and upright boxes become rotated boxes before anything turns them.
local objects = T.Compose { T.DropCrowds(), T.ToRotatedBoxes() }

local single = T.LetterBox(p.size)
local mosaic = T.RandomChoice {
  T.Mosaic(p.size, { fill = "gray", pre_transform = objects }),
  single,
  p = { p.mosaic, 1 - p.mosaic },
}

local mirror = T.RandomHorizontalFlip(p.flip)
if p.flipud > 0 then mirror = T.Compose { mirror, T.RandomVerticalFlip(p.flipud) } end

return T.Compose {
  objects,
  T.SwitchByEpoch { mosaic, single, epochs = math.max(p.epochs - p.close_mosaic, 0) },
  T.ShiftScaleRotate {
    shift_limit = p.translate, scale_limit = p.scale, rotate_limit = p.degrees,
    shear = p.shear, perspective = p.perspective,
    output_size = p.size, fill = "gray", p = 1,
  },
  T.SanitizeBoundingBoxes { min_size = 2, min_visibility = p.min_visibility },
  T.RandomHSV(p.hsv[1], p.hsv[2], p.hsv[3]),
  mirror,
  T.ToModelInput(p.mean, p.std),
}
