-- `T`: the built-in transforms.
local T = require "moondog.transforms.namespace"
local names = require "moondog.names"

require "moondog.transforms.containers"
require "moondog.transforms.flips"
require "moondog.transforms.jpeg"
require "moondog.transforms.crops"
require "moondog.transforms.label_crops"
require "moondog.transforms.labels"
require "moondog.transforms.collages"
require "moondog.transforms.sizes"
require "moondog.transforms.colours"
require "moondog.transforms.blurs"
require "moondog.transforms.erasing"
require "moondog.transforms.tones"
require "moondog.transforms.batches"
require "moondog.transforms.warps"
require "moondog.transforms.distortions"
require "moondog.transforms.fitting"
require "moondog.transforms.symmetries"
require "moondog.transforms.policies"
require "moondog.transforms.queries"
require "moondog.transforms.conversions"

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

-- What does the work of Albumentations' and Ultralytics' transforms. By spelling alone, OneOf is nearest to JPEG.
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
