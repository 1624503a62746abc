-- Strong training for classifiers, for (image) or (image, label).
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 224,
  scale = { 0.08, 1 }, -- the crop's share of the area
  flip = 0.5,
  num_ops = 2,
  magnitude = 9, -- of 30
  erase = 0.25,
  mean = { 0.485, 0.456, 0.406 },
  std = { 0.229, 0.224, 0.225 },
}

return T.Compose {
  T.RandomResizedCrop(p.size, { scale = p.scale }),
  T.RandomHorizontalFlip(p.flip),
  T.RandAugment { num_ops = p.num_ops, magnitude = p.magnitude, interpolation = "bilinear" },
  T.ToModelInput(p.mean, p.std),
  T.RandomErasing { p = p.erase },
}
