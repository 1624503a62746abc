-- For torchvision's detectors, which normalize and batch the pictures themselves.
local md = require "moondog"
local T = md.transforms

--- They keep class 0 for the background, and need no other fields.
local function for_torchvision(image, target)
  return image, { boxes = target.boxes, labels = target.labels + 1 }
end

return T.Compose {
  for_torchvision,
  T.RandomPhotometricDistort(),
  T.RandomHorizontalFlip(),
  T.Resize(160, { max_size = 256 }),
  T.SanitizeBoundingBoxes(),
  T.ToDtype("float32", { scale = true }),
}
