-- Pose estimation over whole pictures, for (image, target) with key points.
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 640,
  degrees = 30,
  translate = 0.1,
  scale = 0.25,
  flip = 0.5,
  min_visibility = 0.2,
  fill = "gray",
  mean = { 0.485, 0.456, 0.406 },
  std = { 0.229, 0.224, 0.225 },
}

local mirror = T.RandomHorizontalFlip(p.flip)

--- Without flip_pairs a mirror would put left joints on the right.
local function mirror_if_paired(image, target)
  if target.keypoints and not target.keypoints.flip_pairs then return image, target end
  return mirror(image, target)
end

return T.Compose {
  T.DropCrowds(),
  T.LetterBox(p.size, { padding_value = p.fill }),
  T.ShiftScaleRotate {
    shift_limit = p.translate, scale_limit = p.scale, rotate_limit = p.degrees, fill = p.fill, p = 1,
  },
  T.RefitBoundingBoxes(),
  T.SanitizeBoundingBoxes { min_visibility = p.min_visibility },
  mirror_if_paired,
  T.ColorJitter(0.3, 0.3, 0.3, 0.02),
  T.ToModelInput(p.mean, p.std),
}
