-- The operations and transforms of pixels that go beyond torchvision's.
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local function only(value) return { value, value } end
local function levels(lists) return md.Image(lists, { dtype = "uint8" }) end
local function flat(value, height, width) return md.Image(md.full({ 3, height, width }, value, { dtype = "uint8" })) end

--- What `reduce` makes of the values in the window of each pixel of one padded plane.
local function by_windows(image, width, height, padding_mode, reduce)
  local padded, values = F.pad(image, { width // 2, height // 2 }, { padding_mode = padding_mode }):tolist()[1], {}
  for y = 1, image.shape[2] do
    for x = 1, image.shape[3] do
      local window = {}
      for row = y, y + height - 1 do table.move(padded[row], x, x + width - 1, #window + 1, window) end
      values[#values + 1] = reduce(window)
    end
  end
  return values
end

before_each(function() md.seed(1) end)

describe("colour spaces", function()
  local image = support.image(20, 300)

  it("give the known values of pure colours", function()
    local colours = md.Image { { { 1, 0, 0, 1, 0.0 } }, { { 0, 1, 0, 1, 0 } }, { { 0, 0, 1, 1, 0 } } }
    assert_close({ 0, 120, 240, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 0 }, F.rgb_to_hsv(colours), 1e-4)
    assert_close({ 53.24, 87.73, 32.3, 100, 0, 80.09, -86.18, 79.19, 0, 0, 67.2, 83.18, -107.86, 0, 0 },
      F.rgb_to_lab(colours), 0.02)
    assert_close({ 255, 0, 128, 128, 128, 128 }, F.rgb_to_lab(F.grayscale_to_rgb(levels { { { 255, 0 } } })))
  end)

  it("go there and back in floats", function()
    for _, dtype in ipairs { "float32", "float64" } do
      local floats = F.to_dtype(image, dtype, true)
      for space, tolerance in pairs { hsv = 1e-5, ycrcb = 1e-3, lab = 1e-3 } do
        local back = F[space .. "_to_rgb"](F["rgb_to_" .. space](floats))
        assert.are.equal(dtype, back.dtype)
        assert_close(floats, back, tolerance)
      end
    end
  end)

  it("keep every gray level", function()
    local grays = md.arange(256):to("uint8"):reshape { 1, 1, 256 }
    grays = md.cat { grays, grays, grays }
    assert_close(grays, F.hsv_to_rgb(F.rgb_to_hsv(grays)))
    assert_close(grays, F.ycrcb_to_rgb(F.rgb_to_ycrcb(grays)))
    assert_close(grays, F.lab_to_rgb(F.rgb_to_lab(grays)), 1)
  end)

  it("wrap hue round, and clamp what sRGB lacks", function()
    assert_close({ 0, 255, 0 }, F.hsv_to_rgb(levels { { { 240 } }, { { 255 } }, { { 255 } } }))
    assert_close({ 0, 0, 1 }, F.hsv_to_rgb(md.Image { { { -120.0 } }, { { 1 } }, { { 1 } } }), 1e-5)
    assert_close({ 255, 0 }, F.lab_to_rgb(levels { { { 255, 0 } }, { { 255, 0 } }, { { 255, 0 } } })[1])
  end)

  it("refuse other channels, and integers with no range", function()
    assert_fails(function() F.rgb_to_hsv(support.image(4, 4, 1)) end, "rgb_to_hsv", "3 channels")
    assert_fails(function() F.rgb_to_lab(F.to_dtype(image, "int32", true)) end, "uint8 or a float")
  end)
end)

describe("filters", function()
  it("give the median of each window, of any size and width", function()
    for _, size in ipairs { 1, 3, 5, 7, 15, 17 } do
      for _, width in ipairs { 2, 70, size <= 5 and 530 or size > 15 and 260 or 33 } do
        local image = support.image(3, width, 1)
        assert_close(by_windows(image, size, size, "edge", function(window)
          table.sort(window)
          return window[#window // 2 + 1]
        end), F.median_blur(image, size))
      end
    end
  end)

  it("give the mean of each box, by weights and by running sums", function()
    local image = support.image(14, 70, 1)
    for _, size in ipairs { { 3, 5 }, { 11, 11 }, { 25, 3 }, { 1, 23 }, { 61, 13 } } do
      assert_close(by_windows(image, size[1], size[2], "reflect", function(window)
        return md.tensor(window):sum() / #window
      end), F.box_blur(image, size), 0.6)
    end
  end)

  it("carry running sums over strips, and start them anew for a crop and a frame", function()
    local video = md.Video((md.rand { 2, 3, 150, 600 } * 256):to("uint8"))
    local whole = F.box_blur(video, 21)
    local exact = F.box_blur(video:to("float32"), 21)
    assert.near(0, (whole:to("float32") - exact):abs():max(), 0.51)
    assert.is_true(F.crop(F.box_blur(video, 21), 40, 9, 90, 77):eq(F.crop(whole, 40, 9, 90, 77)):all())
  end)

  it("correlate without mirroring the kernel, and saturate", function()
    local row = levels { { { 10, 20, 200 } } }
    assert_close({ 20, 200, 0 }, F.filter2d(row, { { 0, 0, 1 } }, "constant"))
    assert_close({ 20, 200, 20 }, F.filter2d(row, md.tensor { { 0, 0, 1 } }))
    assert_close({ 0, 0, 255 }, F.filter2d(row, { { -9, 3 } }, "edge"))
    assert_close({ 0, 0, 0 }, F.filter2d(row, { { 0 } }))
    assert_close({ 0, 255, 255 }, F.filter2d(row, { { -1e6, 1e6 } }, "edge"))
  end)

  it("name what is wrong with a kernel", function()
    local image = support.image()
    assert_fails(function() F.median_blur(image, 4) end, "median_blur", "odd")
    assert_fails(function() F.box_blur(image, { 3, 2 }) end, "box_blur", "odd")
    assert_fails(function() F.filter2d(image, { 1, 2, 1 }) end, "kernel", "rows")
    assert_fails(function() F.filter2d(image, md.tensor { { 1, 0 / 0 } }) end, "finite")
  end)

  it("keep a flat picture flat", function()
    local image = flat(201, 30, 40)
    for _, name in ipairs { "Blur", "MedianBlur", "MotionBlur", "Downscale" } do
      for _ = 1, 10 do assert.is_true(T[name] { p = 1 }(image):eq(201):all(), name) end
    end
  end)

  it("draw each odd size within the limit", function()
    local dot, seen = md.zeros { 1, 15, 15 }, {}
    dot[{ 1, 8, 8 }] = 1
    for _ = 1, 40 do seen[T.Blur { blur_limit = 7, p = 1 }(dot):gt(0):sum()] = true end
    assert.are.same({ [9] = true, [25] = true, [49] = true }, seen)
  end)
end)

describe("tones", function()
  it("shift brightness by a share of white or of the mean", function()
    local image = levels { { { 50, 150 } } }
    assert_close({ 101, 201 }, T.RandomBrightnessContrast(only(0.2), 0, { p = 1 })(image))
    assert_close({ 70, 170 }, T.RandomBrightnessContrast(only(0.2), 0, false, { p = 1 })(image), 1)
    image = md.Image { { { 0.1, 0.5 } } }
    assert_close({ 0.4, 1 }, T.RandomBrightnessContrast(only(0.2), only(1), { p = 1 })(image), 1e-6)
  end)

  it("clip nothing in the safe range", function()
    local step = T.RandomBrightnessContrast(only(0.2), only(1), { ensure_safe_range = true, p = 1 })
    assert_close({ 0.2, 0.6, 1 }, step(md.Image { { { 0, 0.5, 1 } } }), 1e-6)
  end)

  it("give gray no saturation, and shift only the value of one channel", function()
    local step = T.HueSaturationValue(only(20), only(90), only(10), 1)
    assert.is_true(step(flat(100, 2, 40)):eq(110):all())
    assert_close({ 110, 255 }, step(levels { { { 100, 250 } } }))
  end)

  it("equalize RGB in its lightness alone", function()
    local image = support.image()
    local lab = F.rgb_to_lab(image)
    assert_close(F.lab_to_rgb(md.cat { F.clahe(lab[{ { 1, 1 } }], 3), lab[{ { 2, 3 } }] }), F.clahe(image, 3))
  end)

  it("equalize pictures that have fewer pixels than tiles", function()
    assert.are.same({ 3, 2, 3 }, F.clahe(support.image(2, 3)):to("int32").shape)
    assert_close({ 255 }, F.clahe(levels { { { 9 } } }))
  end)

  it("draw once for all frames, keep the dtype, and leave masks alone", function()
    local mask = md.Mask(support.image(9, 40, 1))
    for _, name in ipairs { "RandomBrightnessContrast", "HueSaturationValue", "RandomGamma", "RGBShift", "CLAHE",
      "Blur", "MotionBlur", "MedianBlur", "Downscale" } do
      for _, dtype in ipairs { "uint8", "uint16", "float32", "float64" } do
        local frame = F.to_dtype(support.image(9, 40), dtype, true)
        local video, image, same = T[name] { p = 1 }(md.Video(md.stack { frame, frame }), frame, mask)
        assert.are.same({ "Video", dtype }, { md.type(video), video.dtype })
        assert.is_true(video[1]:eq(image):all() and video[2]:eq(image):all() and image:ne(frame):any(), name)
        assert.are.equal(mask, same)
      end
    end
  end)

  it("refuse channels that they cannot treat", function()
    assert_fails(function() T.RGBShift { p = 1 }(support.image(4, 4, 1)) end, "RGBShift", "3 channels")
    assert_fails(function() T.HueSaturationValue { p = 1 }(support.image(4, 4, 4)) end, "HueSaturationValue", "1 or 3")
  end)
end)

describe("paste and blend", function()
  local base, patch = levels { { { 1, 2, 3 }, { 4, 5, 6 } } }, levels { { { 100, 200 } } }

  it("drop what falls outside", function()
    assert_close({ 1, 2, 3, 4, 5, 100 }, F.paste(base, patch, 1, 2))
    assert_close({ 200, 2, 3, 4, 5, 6 }, F.paste(base, patch, 0, -1))
    assert_close(base, F.paste(base, patch, 7, 0))
  end)

  it("take a mask as a stencil or as an opacity", function()
    assert_close({ 1, 200, 3, 4, 5, 6 }, F.paste(base, patch, { mask = md.tensor { { false, true } } }))
    local opacity = md.tensor { { 0.25, 0.5 } }
    assert_close({ 26, 101, 3, 4, 5, 6 }, F.paste(base, patch, { mask = opacity }))
    assert_fails(function() F.paste(md.Mask(base), patch, { mask = opacity }) end, "mix the classes")
  end)

  it("round and saturate a blend", function()
    local other = levels { { { 0, 255 } } }
    assert_close({ 75, 214 }, F.blend(patch, other, 0.25))
    assert_close({ 0, 255 }, F.blend(patch, other, 3))
  end)

  it("refuse another dtype or size", function()
    assert_fails(function() F.paste(base, patch:to("float32")) end, "patch", "uint8")
    assert_fails(function() F.blend(base, patch) end, "other", "height and width")
  end)
end)

describe("CoarseDropout", function()
  local function one_hole(more)
    local given = { num_holes_range = 1, hole_height_range = only(4), hole_width_range = only(6), p = 1 }
    for name, value in pairs(more) do given[name] = value end
    return T.CoarseDropout(given)
  end

  it("cuts holes in pixels or in shares, and in masks only when asked", function()
    local image, mask = flat(9, 20, 30), md.Mask(md.ones({ 20, 30 }, { dtype = "int64" }))
    local cut, kept = one_hole { fill = { 1, 2, 3 } }(image, mask)
    assert.are.same({ 24, 24, 600 }, { cut[1]:eq(1):sum(), cut[3]:eq(3):sum(), kept:sum() })
    cut, kept = one_hole { hole_height_range = only(0.5), fill_mask = 255 }(image, mask)
    assert.are.equal(60, kept:eq(255):sum())
    assert_close(cut[1]:eq(0), kept:eq(255))
    cut, kept = one_hole { fill_mask = 255 }(image, md.Mask(mask:unsqueeze(1)))
    assert_close(cut[1]:ne(0), kept)
  end)

  it("fills with noise over all levels, or with one colour", function()
    local whole = { hole_height_range = only(40), hole_width_range = only(50), fill = "random" }
    local noise = one_hole(whole)(flat(9, 40, 50)):to("float64")
    assert.near(127.5, noise:mean(), 4)
    assert.near(73.9, noise:std(), 3)
    whole.fill = "random_uniform"
    assert.are.equal(1, #one_hole(whole)(flat(9, 40, 50))[2]:unique())
  end)

  it("fits boxes to what is left of them, and hides the points in a hole", function()
    for _ = 1, 20 do
      local points = {}
      for x = 1, 20 do points[x] = { x - 0.5, 2, 2 } end
      local image, boxes, keypoints = one_hole {}(flat(9, 4, 20), support.boxes({ { 7, 0, 12, 4 } }, 4, 20),
        md.KeyPoints({ points }, { canvas_size = { 4, 20 } }))
      local seen = image[1][1]:gt(0)
      assert_close(seen, keypoints[{ 1, {}, 3 }]:gt(0))
      local first, last
      for x = 8, 12 do
        if seen[x] then first, last = first or x - 1, x end
      end
      if first then assert_close({ first, 0, last, 4 }, boxes) else assert_close({ 0 }, F.box_area(boxes)) end
    end
  end)

  it("refuses a fill for other channels", function()
    assert_fails(function() one_hole { fill = { 1, 2 } }(flat(9, 20, 30)) end, "CoarseDropout", "fill")
  end)
end)
