-- A recipe for detection. It is called with (image, target).
local md = require "moondog"
local T, F = md.transforms, md.functional

local function drop_small(image, target)
  return image, md.select_instances(target, F.box_area(target.boxes):ge(64))
end

return T.Compose {
  T.ColorJitter { brightness = 0.3, contrast = 0.3, hue = 0.05 },
  T.RandomAffine { degrees = 20, scale = { 0.8, 1.3 }, interpolation = "bilinear", fill = 114 },
  T.RandomHorizontalFlip(),
  T.Resize { 240, 320 },
  T.RefitBoundingBoxes(),
  drop_small,
}
