-- `T`: the built-in transforms.
local T = require "moondog.transforms.namespace"
local names = require "moondog.args.names"

-- Loaded as far as a recipe needs them, so that a runtime starts sooner. The commonest come first.
local FAMILIES = {
  "containers", "flips", "conversions", "sizes", "crops", "colours", "labels", "warps", "label_crops", "blurs",
  "erasing", "policies", "fitting", "collages", "tones", "batches", "distortions", "symmetries", "jpeg", "queries",
  "own_warp", "policies.timm", "timm",
}

names.defer(T, function(wanted)
  for _, family in ipairs(FAMILIES) do
    if rawget(T, wanted) then return end
    require("moondog.transforms." .. family)
  end
end)

local advice = {
  AutoAugmentPolicy = 'Write a string, such as "imagenet"',
  ConvertImageDtype = "Use T.ToDtype(dtype, { scale = true })",
  InterpolationMode = 'Write a string, such as "bilinear"',
  PILToTensor = "Pictures are tensors from the start, so leave it out",
  ToPILImage = "Pictures stay tensors; md.write_image saves one",
  ToTensor = 'Use T.ToDtype("float32", { scale = true })',
  Transform = "Write a plain function, or use md.Transform",
  ToTensorV2 = "Pictures are tensors from the start, so leave it out",
  Cutout = "Use T.CoarseDropout, whose parameters may differ",
  RandomFlip = "Use T.RandomHorizontalFlip, whose parameters may differ",
}

-- The commonest of Albumentations' names. A suggestion by spelling would offer JPEG for OneOf.
for name in ([[Affine ChannelShuffle Equalize Erasing GaussNoise HorizontalFlip ImageCompression InvertImg NoOp OneOf
  Perspective Posterize RandomScale Rotate Sequential Sharpen SmallestMaxSize Solarize SomeOf ToFloat ToGray
  VerticalFlip]]):gmatch "%S+" do
  advice[name] = ('It is A.%s, after local A = require "moondog.albumentations"'):format(name)
end

return names.guard(T, "T", advice)
