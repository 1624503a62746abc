-- Random steps for the property tests. Every transform in `T` takes part: through its entry in VARIED if it has
-- one, and else as the example of its documentation.
local collages = require "properties.collages"
local md = require "moondog"
local support = require "support"

local catalogue = support.internal("moondog.args.catalogue")
local names = support.internal("moondog.args.names")
local transform = support.internal("moondog.pipeline.transform")

local steps = {}

-- Lua expressions, in which `int`, `real` and `pick` draw anew for each step.
local FILTER = 'interpolation = pick("bilinear", "bicubic")'
local SAMPLING = 'interpolation = pick("nearest", "bilinear")'
local VARIED = {
  CenterCrop = "T.CenterCrop { int(40, 100), int(40, 100) }",
  Pad = "T.Pad { int(-3, 9), int(-3, 9), int(0, 9), int(0, 9) }",
  RandomCrop = "T.RandomCrop({ int(40, 90), int(40, 90) }, { padding = int(0, 5), pad_if_needed = true })",
  RandomResizedCrop = "T.RandomResizedCrop({ int(40, 90), int(40, 90) }, { scale = { 0.4, 1 }, " .. FILTER .. " })",
  RandomZoomOut = "T.RandomZoomOut { side_range = { 1, 2 }, p = 0.9 }",
  Resize = "T.Resize({ int(40, 130), int(40, 130) }, { antialias = pick(true, false), " .. FILTER .. " })",
  ScaleJitter = "T.ScaleJitter({ 80, 90 }, { 0.6, 1.5 })",
  RandomRotation = "T.RandomRotation(180, { expand = pick(true, false), center = pick(nil, { 30, 25 }), "
    .. SAMPLING .. " })",
  RandomAffine = "T.RandomAffine(180, { 0.1, 0.1 }, { 0.7, 1.4 }, { -15, 15, -15, 15 }, { " .. SAMPLING .. " })",
  RandomPerspective = "T.RandomPerspective { distortion_scale = real(0, 0.5), p = 1, " .. SAMPLING .. " }",
  ElasticTransform = "T.ElasticTransform { alpha = real(0, 25), sigma = real(4, 6), " .. FILTER .. " }",
  AutoAugment = 'T.AutoAugment(pick("imagenet", "cifar10", "svhn"), { ' .. SAMPLING .. " })",
  RandAugment = "T.RandAugment(int(1, 3), int(0, 15), { " .. SAMPLING .. " })",
  LetterBox = "T.LetterBox({ int(50, 120), int(50, 120) }, { auto = pick(true, false), center = pick(true, false) })",
  LongestMaxSize = "T.LongestMaxSize { 57, 80, 131 }",
  PadIfNeeded = 'T.PadIfNeeded(int(40, 99), { pad_width_divisor = 32, position = pick("center", "random") })',
  ShiftScaleRotate = "T.ShiftScaleRotate { scale_limit = 0.3, output_size = pick(nil, { 71, 90 }), p = 0.8 }",
  GridDistortion = "T.GridDistortion { num_steps = int(1, 7), normalized = pick(true, false), p = 1 }",
  Blur = "T.Blur { blur_limit = 19, p = 1 }",
  MedianBlur = "T.MedianBlur { blur_limit = 9, p = 1 }",
  CLAHE = "T.CLAHE { tile_grid_size = { int(1, 8), int(1, 8) }, p = 1 }",
  RandomBrightnessContrast = "T.RandomBrightnessContrast(0.3, 0.3, pick(true, false), pick(true, false), 1)",
  CoarseDropout = 'T.CoarseDropout { fill = pick(1, "random", "random_uniform"), fill_mask = pick(nil, 1), p = 1 }',
  OpticalDistortion = 'T.OpticalDistortion { distort_limit = 0.3, mode = pick("camera", "fisheye"), p = 1 }',
  Mosaic = "among_empty(T.Mosaic, { size = { int(50, 80), int(50, 80) }, center_range = { 0.7, 1.3 } }, 4)",
  DetectionMixUp = "without_classes(among_empty(T.DetectionMixUp, {}, 2))",
  CopyPaste = "with_polygons(among_empty(T.CopyPaste, {}, 2))",
}

local environment = setmetatable({
  among_empty = collages.among_empty,
  with_polygons = collages.with_polygons,
  without_classes = collages.without_classes,
  md = md,
  T = md.transforms,
  F = md.functional,
  int = math.random,
  real = function(low, high) return low + (high - low) * math.random() end,
  pick = function(...) return (select(math.random(select("#", ...)), ...)) end,
}, { __index = _G })

--- Seeds the draws of the tests and those of the transforms.
function steps.seed(seed)
  math.randomseed(seed)
  md.seed(seed)
end

function steps.make(name)
  local source = VARIED[name] or catalogue.find(md.transforms[name]).example
  return assert(load("return " .. source, "=" .. name, "t", environment))()
end

--- The names of the constructors in `T`, less those that are keys of `except`.
function steps.names(except)
  local list = {}
  for _, name in ipairs(names.sorted(md.transforms)) do
    if catalogue.find(md.transforms[name]).constructor and not except[name] then list[#list + 1] = name end
  end
  return list
end

function steps.is_geometric(name)
  local spec = transform.spec_of(steps.make(name))
  return not spec or spec.geometric -- only collages are plain functions
end

function steps.pick(list) return list[math.random(#list)] end

return steps
