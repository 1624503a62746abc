-- `T`: the built-in transforms.
local T = require "moondog.transforms.namespace"
local names = require "moondog.args.names"

-- Loaded as far as a recipe needs them, so that a runtime starts sooner. The commonest come first.
local FAMILIES = {
  "containers", "flips", "conversions", "sizes", "crops", "colours", "labels", "warps", "label_crops", "blurs",
  "erasing", "policies", "fitting", "collages", "tones", "batches", "distortions", "symmetries", "jpeg", "queries",
  "own_warp",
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
}

-- Our names for Albumentations' and Ultralytics' transforms. A suggestion by spelling would offer JPEG for OneOf.
for theirs, ours in pairs {
  Affine = "RandomAffine", ChannelShuffle = "RandomChannelPermutation", Cutout = "CoarseDropout",
  Equalize = "RandomEqualize", Erasing = "RandomErasing", GaussNoise = "GaussianNoise", ImageCompression = "JPEG",
  InvertImg = "RandomInvert", NoOp = "Identity", OneOf = "RandomChoice", Perspective = "RandomPerspective",
  Posterize = "RandomPosterize", RandomFlip = "RandomHorizontalFlip", RandomHSV = "ColorJitter",
  RandomScale = "ScaleJitter", Rotate = "RandomRotation", Sequential = "Compose", Sharpen = "RandomAdjustSharpness",
  SmallestMaxSize = "Resize", Solarize = "RandomSolarize", ToFloat = "ToDtype", ToGray = "RandomGrayscale",
} do
  advice[theirs] = ("Use T.%s, whose parameters may differ"):format(ours)
end

return names.guard(T, "T", advice)
