-- torchvision's colours, tones, blurs, noise and erasing, at their edges.
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local function levels(lists) return md.Image(lists, { dtype = "uint8" }) end

before_each(function() md.seed(1) end)

describe("each operation", function()
  local OPERATIONS = {
    adjust_brightness = { 1.3 }, adjust_contrast = { 0.6 }, adjust_saturation = { 1.7 }, adjust_hue = { -0.2 },
    adjust_gamma = { 0.7 }, adjust_sharpness = { 1.6 }, gaussian_blur = { { 5, 3 } }, posterize = { 7 }, invert = {},
    autocontrast = {}, equalize = {}, rgb_to_grayscale = {}, permute_channels = { { 3, 1, 2 } },
  }
  local image = support.image(20, 45)

  for name, arguments in pairs(OPERATIONS) do
    local function apply(input) return F[name](input, table.unpack(arguments)) end

    it(name .. " gives about the same picture in every dtype", function()
      local expected = apply(image):to("float64")
      for _, dtype in ipairs { "uint16", "int32", "float16", "float32", "float64" } do
        local result = apply(F.to_dtype(image, dtype, true))
        assert.are.same({ "Image", dtype }, { md.type(result), result.dtype })
        assert.near(0, (F.to_dtype(result, "float64", true) * 255 - expected):abs():max(), 2, dtype)
      end
    end)

    it(name .. " treats each frame of a video on its own", function()
      local dark = F.adjust_brightness(image, 0.4)
      local video = apply(md.Video(md.stack { image, dark }))
      assert.are.equal("Video", md.type(video))
      assert_close({ apply(image), apply(dark) }, video)
    end)

    it(name .. " takes statistics and neighbours from before a crop", function()
      local whole = md.Image(apply(image):tolist(), { dtype = "uint8" })
      assert_close(F.crop(whole, 3, 5, 9, 33), F.crop(apply(image), 3, 5, 9, 33))
    end)

    it(name .. " takes one pixel and none, and refuses labels", function()
      assert.are.equal(name == "rgb_to_grayscale" and 1 or 3, #support.flatten(apply(support.image(1, 1))))
      assert.are.same({}, apply(md.zeros { 0, 3, 4, 4 }):tolist())
      assert_fails(function() apply(support.boxes { { 1, 2, 3, 4 } }) end, name, "BoundingBoxes")
    end)
  end
end)

describe("tones", function()
  it("truncate and saturate", function()
    assert_close({ 0, 1, 151, 255 }, F.adjust_brightness(levels { { { 0, 1, 101, 200 } } }, 1.5))
    assert_close({ 0, 0, 200, 255 }, F.adjust_contrast(levels { { { 0, 50, 150, 200 } } }, 2))
    assert_close({ 0, 96, 224 }, F.posterize(levels { { { 31, 127, 255 } } }, 3))
    assert_close({ 99, 155, 0 }, F.solarize(levels { { { 99, 100, 255 } } }, 100))
  end)

  it("look up every level", function()
    local ramp = md.arange(256):reshape { 1, 1, 256 }
    local rows = F.pad(ramp:to("uint8"), { 0, 4 }, { padding_mode = "edge" })
    assert_close(((ramp:to("float64") / 255) ^ 2 * 255.999):floor(), F.adjust_gamma(rows, 2)[{ 1, 9 }])
  end)

  it("raise floats to a power, where a negative value has none", function()
    local result = F.adjust_gamma(md.Image { { { 0, 0.25, 1, 4, -1 } } }, 0.5):tolist()[1][1]
    assert.is_true(result[5] ~= result[5])
    assert_close({ 0, 0.5, 1, 2 }, { table.unpack(result, 1, 4) }, 1e-5)
    assert_close({ 0, 0.75, 1 }, F.adjust_gamma(md.Image { { { 0, 0.25, 1 } } }, 0.5, 1.5), 1e-5)
  end)

  it("leave a flat channel as it is", function()
    assert_close({ 7, 7, 0, 255, 9, 9 }, F.autocontrast(levels { { { 7, 7 } }, { { 10, 61 } }, { { 9, 9 } } }), 1)
    assert.is_true(F.equalize(md.full({ 1, 30, 30 }, 7, { dtype = "uint8" })):eq(7):all())
  end)

  it("turn red to green by a third, and leave one channel alone", function()
    assert_close({ 0, 255, 0 }, F.adjust_hue(levels { { { 255 } }, { { 0 } }, { { 0 } } }, 1 / 3))
    local gray = support.image(4, 4, 1)
    assert_close(gray, F.adjust_saturation(F.adjust_hue(gray, 0.3), 2))
  end)

  it("name a wrong value", function()
    local image = support.image(4, 4)
    assert_fails(function() F.adjust_brightness(image, -1) end, "brightness_factor", "-1")
    assert_fails(function() F.adjust_contrast(image, 0 / 0) end, "contrast_factor")
    assert_fails(function() F.adjust_hue(image, 0.6) end, "hue_factor", "0.6")
    assert_fails(function() F.solarize(F.to_dtype(image, "float32", true), 128) end, "threshold", "float32")
    assert_fails(function() F.adjust_saturation(support.image(4, 4, 4), 1) end, "1 or 3 channels")
    assert_fails(function() F.invert(image:gt(9)) end, "bool")
    assert_fails(function() F.permute_channels(image, { 0, 1, 2 }) end, "count from 1")
    assert_fails(function() F.gaussian_blur(image, 4) end, "odd")
    assert_fails(function() T.ColorJitter { hue = 0.7 } end, "ColorJitter", "hue")
  end)
end)

describe("ColorJitter", function()
  it("draws over the whole range, once for all pictures, and leaves masks alone", function()
    local image, mask, low, high = md.Image(md.full({ 3, 1, 1 }, 0.5)), md.Mask { { 1 } }, 1, 0
    for _ = 1, 200 do
      local first, second, same = T.ColorJitter(0.4)(image, image, mask)
      assert_close(first, second)
      assert.are.equal(mask, same)
      low, high = math.min(low, first:min()), math.max(high, first:max())
    end
    assert_close({ 0.31, 0.69 }, { low, high }, 0.01)
  end)
end)

describe("blurs", function()
  it("spread a dot into a Gaussian, whose kernel is width by height", function()
    local dot = md.zeros { 1, 5, 5 }
    dot[{ 1, 3, 3 }] = 1
    local side = math.exp(-0.5) / (1 + 2 * math.exp(-0.5))
    assert_close({ 0, side, 1 - 2 * side, side, 0 }, F.gaussian_blur(dot, { 3, 1 }, 1)[{ 1, 3 }], 1e-6)
  end)

  it("keep every flat level flat", function()
    local grays = F.pad(md.arange(256):to("uint8"):reshape { 256, 1, 1 }, { 20, 2 }, { padding_mode = "edge" })
    for _, sigma in ipairs { 0.3, 2, 30 } do assert.is_true(F.gaussian_blur(grays, 61, sigma):eq(grays):all()) end
  end)

  it("sharpen all but the rim", function()
    local image = levels { { { 10, 10, 10 }, { 10, 140, 10 }, { 10, 10, 10 } } }
    assert_close({ 10, 10, 10, 10, 60, 10, 10, 10, 10 }, F.adjust_sharpness(image, 0))
    assert_close({ 10, 10, 10, 10, 220, 10, 10, 10, 10 }, F.adjust_sharpness(image, 2))
  end)
end)

describe("noise", function()
  it("is normal out into its tails, and has no pattern along or down", function()
    local noise = F.gaussian_noise(md.zeros { 1, 500, 1001 }, 0, 1, false)[1]:to("float64")
    assert_close({ 0, 1 }, { noise:mean(), noise:std() }, 0.005)
    for deviations, share in pairs { 0.3173, 0.0455, 0.0027, [3.5] = 0.000465 } do
      assert.near(share, noise:abs():gt(deviations):sum() / 500500, 4 * math.sqrt(share / 500500))
    end
    assert.near(0, (noise[{ { 1, 499 } }] * noise[{ { 2, 500 } }]):mean(), 0.005)
    assert.near(0, (noise[{ {}, { 1, 1000 } }] * noise[{ {}, { 2, 1001 } }]):mean(), 0.005)
  end)

  it("clips, or wraps round", function()
    local image = md.full({ 1, 1, 40 }, 200, { dtype = "uint8" })
    assert.is_true(F.gaussian_noise(image, 0.5, 0):eq(255):all() and F.gaussian_noise(image, -9, 0):eq(0):all())
    assert.is_true(F.gaussian_noise(image, 0.5, 0, false):eq(71):all())
  end)

  it("follows the seed, also under a crop, and differs between frames and pictures", function()
    local image = support.image(9, 200)
    local whole = md.Image(F.gaussian_noise(image, { seed = 5 }):tolist(), { dtype = "uint8" })
    assert_close(F.crop(whole, 2, 37, 5, 150), F.crop(F.gaussian_noise(image, { seed = 5 }), 2, 37, 5, 150))
    local video, other = T.GaussianNoise()(md.Video(md.stack { image, image }), image)
    assert.is_true(video[1]:ne(video[2]):any() and video[1]:ne(other):any())
  end)
end)

describe("erasing", function()
  it("fills a rectangle with one value or one for each channel, in place only when asked", function()
    local image = levels { { { 1, 2, 3 } }, { { 4, 5, 6 } } }
    assert_close({ 1, 8, 8, 4, 9, 9 }, F.erase(image, 0, 1, 1, 2, { 8, 9 }))
    assert_close({ 1, 2, 3, 4, 5, 6 }, image)
    F.erase(image, 0, 0, 1, 1, 0, true)
    assert_close({ 0, 2, 3, 0, 5, 6 }, image)
    assert_fails(function() F.erase(image, 0, 0, 1, 2, md.ones { 2, 1, 3 }) end, "does not broadcast")
  end)

  it("draws a hole within scale and ratio, the same in all frames", function()
    local video = md.Video(md.ones { 2, 1, 100, 100 })
    for _ = 1, 20 do
      local hole = T.RandomErasing { p = 1, scale = { 0.1, 0.2 }, ratio = { 2, 3 } }(video):eq(0)
      assert_close(hole[1], hole[2])
      local left, top, right, bottom = table.unpack(F.masks_to_boxes(md.Mask(hole[1])):tolist()[1])
      assert.near(1500, hole[1]:sum(), 560)
      assert.near(2.5, (bottom - top) / (right - left), 0.6)
    end
  end)

  it("erases nothing when no hole fits, and refuses values for other channels", function()
    local image = support.image(2, 50)
    assert_close(image, T.RandomErasing { p = 1, scale = { 0.9, 1 } }(image))
    assert_fails(function() T.RandomErasing { p = 1, value = { 1, 2 } }(support.image()) end, "RandomErasing", "value")
  end)
end)

describe("RandomHSV", function()
  local image = support.image()

  it("turns the hue, and multiplies saturation and value, in bytes and in floats", function()
    for _ = 1, 5 do
      local trace = md.trace(T.RandomHSV(0.2, 0.7, 0.4), image, F.to_dtype(image, "float32", true))
      local gains, hue, saturation, value = trace.steps[1].params, F.rgb_to_hsv(image):double():unbind()
      local expected = F.hsv_to_rgb(md.stack {
        (hue + 180 * gains.hue):floor() % 180, saturation * gains.saturation, value * gains.value,
      }:clamp(0, 255):to("uint8"))
      assert_close(expected, trace.output[1], 1)
      assert.is_true((trace.output[2] * 255 - expected):abs():mean() < 1.5)
    end
  end)

  it("changes only the brightness of gray and of bands, and nothing without gains", function()
    for _, channels in ipairs { 1, 5 } do
      local trace = md.trace(T.RandomHSV(), support.image(8, 8, channels))
      assert_close(F.adjust_brightness(trace.input[1], trace.steps[1].params.value), trace.output[1])
    end
    assert.is_true(T.RandomHSV(0, 0, 0)(image):equal(image))
  end)
end)
