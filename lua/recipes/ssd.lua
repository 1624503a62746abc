-- Detection as SSD trains it, for (image, target).
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 300,
  flip = 0.5,
  fill = "imagenet",
  mean = { 0.485, 0.456, 0.406 },
  std = { 0.229, 0.224, 0.225 },
}

return T.Compose {
  T.DropCrowds(),
  T.RandomPhotometricDistort(),
  T.RandomZoomOut { fill = p.fill },
  T.RandomIoUCrop(),
  T.RandomHorizontalFlip(p.flip),
  T.Resize(type(p.size) == "table" and p.size or { p.size, p.size }),
  T.SanitizeBoundingBoxes(),
  T.ToModelInput(p.mean, p.std),
}
