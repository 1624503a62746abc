-- Holds the GPU to the CPU, on each step alone and on random pipelines: moondog tests/cuda/compare.lua [PIPELINES]
-- It runs on a real GPU, and on the stand-in when MOONDOG_CUDA_LIBRARY names that.
local md = require "moondog"
local T, F = md.transforms, md.functional

local explain = dofile "scripts/internal.lua"("moondog.inspect.explain") -- what md.explain prints

assert(md.cuda.is_available())

local function noise(shape, dtype)
  local values = md.rand(shape)
  return dtype == "float32" and values or (values * 256):to(dtype)
end

local function other(input) return md.wrap(noise(input.shape, input.dtype), input):to(input.device) end

local CORNERS = { { { 0, 0 }, { 30, 0 }, { 30, 20 }, { 0, 20 } }, { { 3, 2 }, { 27, 4 }, { 33, 19 }, { -2, 17 } } }

local GEOMETRY = {
  crop = function(x) return F.crop(x, 2, 3, 9, 11) end,
  crop_outside = function(x) return F.crop(x, -3, 5, 30, 60) end,
  flips = function(x) return F.crop(F.vertical_flip(F.horizontal_flip(x)), 1, 2, 9, 9) end,
  quarter_turn = function(x) return F.rotate(x, 90, { expand = true }) end,
  pad = function(x) return F.pad(x, { 1, 2, 3, 4 }, { fill = 1 }) end,
  pad_edge = function(x) return F.pad(x, { 5, -2 }, { padding_mode = "edge" }) end,
  pad_reflect = function(x) return F.pad(x, 7, { padding_mode = "reflect" }) end,
  shrink = function(x) return F.resize(x, { 13, 17 }) end,
  shrink_much = function(x) return F.resize(x, { 3, 4 }, "lanczos") end,
  shrink_by_area = function(x) return F.resize(x, { 7, 9 }, "area") end,
  eight_taps = function(x) return F.resize(x, { 13, 70 }, "lanczos4", { antialias = false }) end,
  enlarge = function(x) return F.center_crop(F.resize(x, { 70, 90 }, "bicubic"), 40) end,
  one_axis = function(x) return F.resize(x, { 9, x.shape[x.ndim] }) end,
  nearest = function(x) return F.resize(x, { 31, 19 }, "nearest") end,
  rotate = function(x) return F.rotate(x, 25, "bilinear", { fill = 1 }) end,
  affine = function(x) return F.crop(F.affine(x, 10, { 2, -1 }, 1.2, { 5, 0 }), 3, 3, 9, 9) end,
  perspective = function(x) return F.perspective(x, CORNERS[1], CORNERS[2]) end,
  elastic = function(x) return T.ElasticTransform(20, 2)(x) end,
}

local VALUES = {
  brightness = function(x) return F.adjust_brightness(x, 1.3) end,
  contrast_of_bands = function(x) return F.adjust_contrast(md.Image(md.cat({ x, x:flip(-1) }, -3)), 0.6) end,
  contrast = function(x) return F.crop(F.adjust_contrast(x, 0.6), 2, 2, 9, 9) end,
  saturation = function(x) return F.adjust_saturation(x, 1.7) end,
  hue = function(x) return F.adjust_hue(x, -0.2) end,
  gamma = function(x) return F.adjust_gamma(x, 0.7, 1.1) end,
  sharpness = function(x) return F.adjust_sharpness(x, 1.8) end,
  gray = function(x) return F.rgb_to_grayscale(x, 3) end,
  permute = function(x) return F.permute_channels(x, { 3, 1, 2 }) end,
  tones = function(x) return F.invert(F.posterize(F.solarize(x, 0.5), 3)) end,
  equalize = function(x) return F.equalize(F.adjust_gamma(x, 2.5)) end,
  blur = function(x) return F.crop(F.gaussian_blur(x, { 7, 11 }, { 1.1, 2.3 }), 0, 4, 10, 12) end,
  erase = function(x) return T.RandomErasing { p = 1, value = "random" }(x) end,
  blend = function(x) return F.blend(x, F.horizontal_flip(other(x)), 0.3) end,
  paste = function(x) return F.paste(x, F.resize(other(x), { 8, 9 }), -2, 5) end,
  paste_masked = function(x) return F.paste(x, other(x), 3, -4, { mask = md.rand { F.get_size(x) }:gt(0.5) }) end,
  paste_faded = function(x) return F.paste(x, other(x), 1, 1, { mask = md.rand { F.get_size(x) } }) end,
  normalize = function(x) return F.normalize(F.to_dtype(x, "float32", true), { 0.1, 0.2, 0.3 }, 0.5) end,
  levels = function(x) return F.to_dtype(F.resize(F.to_dtype(x, "float32", true), 15), "uint8", true) end,
  half = function(x) return F.to_dtype(x, "float16", true) end,
  brain_float = function(x) return F.to_dtype(x, "bfloat16", true) end,
  floats_of_255 = function(x) return F.adjust_contrast(F.to_dtype(x, "uint8", true):float(), 0.8) / 255 end,
  after_normalize = function(x) return F.adjust_hue(T.ToModelInput()(x), 0.1) end,
  alpha = function(x) return F.invert(md.Image(x, { alpha = true })) end,
  expanded = function(x) return F.invert(x:narrow(-1, 1, 1):expand(x.shape)) end,
  arithmetic = function(x) return (x * 0.5 + 0.25):clamp(0.3, 90) / 3 end,
}

-- These have no kernel, for some dtypes at least. The CPU makes them, and the steps after them have kernels.
local MIXED = {
  autocontrast = function(x) return F.autocontrast(F.adjust_brightness(x, 0.6)) end,
  noise = function(x) return F.horizontal_flip(F.gaussian_noise(F.resize(x, 16))) end,
  bicubic_warp = function(x) return F.pad(F.rotate(x, 10, "bicubic"), 1) end,
  there_and_back = function(x) return F.pad(F.resize(x, 16):to("cpu"), 1):to(x.device) end,
}

local passed, failed = 0, 0

local function problem_with(step, input, has_kernels, seed)
  md.seed(seed)
  local expected = step(input)
  md.seed(seed)
  local result = step(input:to("cuda"))
  if result.device ~= "cuda" then return "the result is on " .. result.device end
  local plan = explain(result)
  if has_kernels and plan:find("no CUDA kernel") then return "it fell back:\n" .. plan end
  if md.type(result) ~= md.type(expected) or result.dtype ~= expected.dtype then return "it is " .. tostring(result) end
  local off = (result:to("cpu"):to("float64") - expected:to("float64")):abs():max()
  local allowed = md.type(expected) == "Mask" and 0 or expected.dtype == "uint8" and 1 or 1e-4
  if off ~= off or off > allowed then return ("it is off by %g"):format(off) end
end

local function check(name, step, input, has_kernels)
  local _, problem = pcall(problem_with, step, input, has_kernels, passed + failed)
  if problem then print(("%s on %s %s: %s"):format(name, md.type(input), input.dtype, problem)) end
  passed, failed = passed + (problem and 0 or 1), failed + (problem and 1 or 0)
end

local function check_all(steps, inputs, has_kernels)
  local names = {}
  for name in pairs(steps) do names[#names + 1] = name end
  table.sort(names)
  for _, name in ipairs(names) do
    for _, input in ipairs(inputs) do check(name, steps[name], input, has_kernels) end
  end
end

md.seed(1)
local pictures = {
  md.Image(noise({ 3, 21, 34 }, "uint8")),
  md.Image(noise({ 3, 37, 25 }, "float32")),
  md.Video(noise({ 2, 3, 18, 40 }, "uint8")),
  md.Image(noise({ 23, 29, 3 }, "uint8"):permute(3, 1, 2)),
}
local rasters = { md.Mask(noise({ 9, 20, 31 }, "uint8")), md.Mask(noise({ 20, 31 }, "int64") * (1 << 54) + 1),
  md.Image(noise({ 6, 19, 22 }, "float32")), table.unpack(pictures) }
check_all(GEOMETRY, rasters, true)
check_all(VALUES, pictures, true)
check_all(MIXED, pictures, false)
check("hsv", T.HueSaturationValue { p = 1 }, pictures[1], true)
check("hsv", T.HueSaturationValue { p = 1 }, pictures[2], true)
check("hsv gains", T.RandomHSV(), pictures[1], true)
check("hsv gains", T.RandomHSV(), pictures[2], true)

local RANDOM = {
  T.RandomResizedCrop(24), T.RandomHorizontalFlip(), T.RandomVerticalFlip(), T.RandomCrop(20, 6), T.RandomZoomOut(),
  T.ColorJitter(0.4, 0.4, 0.2, 0.1), T.RandomGrayscale(0.5), T.GaussianBlur(5), T.RandAugment(), T.RandomErasing(),
  T.RandomAffine(30, { interpolation = "bilinear" }), T.RandomPhotometricDistort(), T.TrivialAugmentWide(),
}
for round = 1, tonumber(arg[1]) or 200 do
  local steps = {}
  for i = 1, math.random(2, 6) do steps[i] = RANDOM[math.random(#RANDOM)] end
  check("pipeline " .. round, T.Compose(steps), pictures[round % 2 * 2 + 1], true)
end

print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0, true)
