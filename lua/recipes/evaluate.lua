-- ImageNet evaluation, for (image) or (image, label). It draws nothing.
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 224,
  crop_share = 0.875, -- of the shorter side
  mean = { 0.485, 0.456, 0.406 },
  std = { 0.229, 0.224, 0.225 },
}

local longer_side = type(p.size) == "table" and math.max(p.size[1], p.size[#p.size]) or p.size

return T.Compose {
  T.Resize(math.floor(longer_side / p.crop_share + 0.5)),
  T.CenterCrop(p.size),
  T.ToModelInput(p.mean, p.std),
}
