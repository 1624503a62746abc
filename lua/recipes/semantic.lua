-- Semantic segmentation, for (image, mask), or (image, target) with a field `mask`.
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 512,
  scale = { 0.5, 2 }, -- of the shorter side, in multiples of the size
  cat_max_ratio = 0.75, -- the greatest share of a crop for one class
  ignore_index = 255,
  flip = 0.5,
  fill = "imagenet",
  mean = { 0.485, 0.456, 0.406 },
  std = { 0.229, 0.224, 0.225 },
}

local size = type(p.size) == "table" and p.size or { p.size, p.size }
local side = math.min(size[1], size[2])

-- Black-and-white masks have no label to ignore, so what lies outside the picture is background.
local outside = md.context().binary_masks and p.ignore_index == 255 and 0 or p.ignore_index

local balanced = T.ClassBalancedCrop(size, { cat_max_ratio = p.cat_max_ratio, ignore_index = p.ignore_index })
local anywhere = T.RandomCrop(size, { pad_if_needed = true, fill = p.fill })
local sanitize = T.SanitizeBoundingBoxes()

--- VOC gives a target with boxes, and has a mask for only some of its pictures.
local function crop(image, target)
  if type(target) ~= "table" or not target.boxes then return balanced(image, target) end
  return sanitize((target.mask and balanced or anywhere)(image, target))
end

return T.Compose {
  T.RandomResize(math.ceil(side * p.scale[1]), math.ceil(side * p.scale[2]) + 1),
  crop,
  T.RandomHorizontalFlip(p.flip),
  T.RandomPhotometricDistort(),
  T.PadIfNeeded { min_height = size[1], min_width = size[2], fill = p.fill, fill_mask = outside },
  T.ToModelInput(p.mean, p.std),
}
