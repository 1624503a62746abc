-- Large-scale jitter for instance segmentation, for (image, target). Polygons come out as masks.
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 1024,
  scale = { 0.1, 2 },
  flip = 0.5,
  copy_paste = 0, -- the chance that objects of another sample are pasted in
  fill = "imagenet",
  mean = { 0.485, 0.456, 0.406 },
  std = { 0.229, 0.224, 0.225 },
}

local size = type(p.size) == "table" and p.size or { p.size, p.size }

--- Crops the sides that are too long, and leaves the others.
local function crop(image, target)
  local height, width = md.functional.get_size(image)
  return T.RandomCrop { math.min(height, size[1]), math.min(width, size[2]) } (image, target)
end

-- Polygons are cheaper to move than masks and lose nothing, so they are rasterised last.
local jitter = T.Compose {
  T.DropCrowds(),
  T.ScaleJitter(size, p.scale),
  crop,
  T.RandomHorizontalFlip(p.flip),
  T.RefitBoundingBoxes(),
  T.SanitizeBoundingBoxes(),
  T.PadIfNeeded { min_height = size[1], min_width = size[2], position = "top_left", fill = p.fill },
  T.ToMasks(),
}

return T.Compose {
  jitter,
  T.CopyPaste { p = p.copy_paste, pre_transform = jitter },
  T.ToModelInput(p.mean, p.std),
}
