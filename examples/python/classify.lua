-- Small crops, so that classify.py trains in seconds on a CPU.
local md = require "moondog"
local T = md.transforms

return T.Compose {
  T.RandomResizedCrop(48, { scale = { 0.5, 1 } }),
  T.RandomHorizontalFlip(),
  T.ToDtype("float32", { scale = true }),
  T.Normalize({ 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }),
}
