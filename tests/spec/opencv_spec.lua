-- Holds the pixel operations to what OpenCV and Albumentations made of one picture (tests/recorded/pixels.py), within
-- the tolerances of docs/pixel-operations.md.
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional

local function recorded(name) return md.load("tests/recorded/pixels/" .. name .. ".npy") end

local image = md.Image(recorded("image"))
local green, floats = image[{ { 2, 2 } }], image:to("float32") / 255
local EMBOSS = { { -0.6, -0.3, 0, 0.1 }, { -0.2, 0.9, 0.4, 0 }, { 0, 0.2, 0.3, 0.2 } }

local function only(value) return { value, value } end

local function downscale(interpolation)
  return T.Downscale(only(0.25), { downscale = interpolation, upscale = interpolation }, 1)(image)
end

-- The recording, the most that any value and that the mean may differ by, and our result.
local CASES = {
  { "brightness_contrast", 1, 0.1, T.RandomBrightnessContrast(only(-0.13), only(0.27), { p = 1 })(image) },
  { "hsv_up", 1, 0.3, T.HueSaturationValue(only(13.6), only(25.7), only(11.8), 1)(image) },
  { "hsv_down", 1, 0.3, T.HueSaturationValue(only(-7.3), only(-40), only(-9), 1)(image) },
  { "gamma", 1, 0.6, T.RandomGamma(only(73), 1)(image) },
  { "rgb_shift", 1, 0.4, T.RGBShift(only(17), only(-30.5), only(0.1), 1)(image) },
  { "clahe_gray", 0, 0, F.clahe(green, 20, { 4, 2 }) },
  { "clahe_uneven", 0, 0, F.clahe(green, 12, { 4, 3 }) },
  { "clahe", 13, 2, T.CLAHE(only(3), { 3, 2 }, 1)(image) },
  { "blur", 1, 0.01, T.Blur(only(5), 1)(image) },
  { "blur_wide", 1, 0.01, F.box_blur(image, { 19, 7 }) },
  { "motion_blur", 1, 0.1, T.MotionBlur(only(7), false, only(35), only(0.4), 1)(image) },
  { "median_3", 0, 0, T.MedianBlur(only(3), 1)(image) },
  { "median_5", 0, 0, T.MedianBlur(only(5), 1)(image) },
  { "median_7", 0, 0, T.MedianBlur(only(7), 1)(image) },
  { "downscale", 0, 0, downscale("nearest") },
  { "downscale_linear", 2, 0.6, downscale("bilinear") },
  { "filter2d", 1, 0.1, F.filter2d(image, EMBOSS) },
  { "filter2d_float", 1e-6, 1e-7, F.filter2d(floats, EMBOSS, "edge") },
  { "blend", 1, 0.1, F.blend(image, F.horizontal_flip(image), 0.3) },
  { "hsv", 0, 0, F.rgb_to_hsv(image) },
  { "hsv_back", 1, 0.3, F.hsv_to_rgb(recorded("hsv")) },
  { "hsv_float", 1e-3, 1e-5, F.rgb_to_hsv(floats) },
  { "ycrcb", 1, 0.05, F.rgb_to_ycrcb(image) },
  { "ycrcb_back", 1, 0.05, F.ycrcb_to_rgb(recorded("ycrcb")) },
  { "ycrcb_float", 1e-6, 1e-7, F.rgb_to_ycrcb(floats) },
  { "lab", 1, 0.1, F.rgb_to_lab(image) },
  { "lab_back", 1, 0.1, F.lab_to_rgb(recorded("lab")) },
  { "lab_float", 0.5, 0.1, F.rgb_to_lab(floats) },
}

describe("agrees with OpenCV in", function()
  for _, case in ipairs(CASES) do
    local name, most, mean, result = table.unpack(case)
    it(name, function()
      local expected = recorded(name)
      assert.are.same({ expected.dtype, expected.shape }, { result.dtype, result.shape })
      support.assert_close(expected, result, most)
      assert.near(0, (result:to("float64") - expected:to("float64")):abs():mean(), mean)
    end)
  end
end)
