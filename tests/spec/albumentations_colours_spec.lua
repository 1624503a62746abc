-- The transforms of `A` on tone and colour: what the recordings of Albumentations cannot hold.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"

local F, T, assert_fails = md.functional, md.transforms, support.assert_fails

local function input(name) return md.Image(md.load("tests/recorded/albumentations/inputs/" .. name .. ".npy")) end

local picture, reference = input "picture", input "reference"
local floats = F.to_dtype(picture, "float32", true)
local words = md.Image(picture:int() * 257, { dtype = "uint16" })

local function distance(a, b) return (a:as_tensor():double() - b:as_tensor():double()):abs():max() end

local function seeded(step, ...)
  md.seed(3)
  return step(...)
end

describe("a transform of colour", function()
  -- Each is a name, its arguments, and the pictures that it refuses.
  local STEPS = {
    { "AutoContrast" }, { "AutoContrast", { method = "pil", cutoff = 5 } }, { "ColorJitter" },
    { "Equalize" }, { "Equalize", { by_channels = false }, "bands" }, { "FancyPCA", { alpha = 2 } },
    { "HEStain", {}, "gray bands" }, { "HEStain", { method = "macenko" }, "gray bands" },
    { "HEStain", { method = "vahadane" }, "gray bands" }, { "Illumination" }, { "Illumination", { mode = "corner" } },
    { "Illumination", { mode = "gaussian" } }, { "InvertImg" }, { "PlanckianJitter", {}, "gray bands" },
    { "PlasmaBrightnessContrast" }, { "PlasmaShadow", { plasma_size = 16 } }, { "RGBShift", {}, "bands" },
    { "Posterize", { num_bits = { 2, 3, 4 } }, "gray bands" }, { "RandomToneCurve", { per_channel = true } },
    { "Solarize" }, { "ToGray", {}, "bands" }, { "ToGray", { method = "from_lab" }, "bands" },
    { "ToGray", { method = "pca" } }, { "ToSepia", {}, "bands" },
    { "HistogramMatching", { reference_images = { reference } }, "bands" },
    { "PixelDistributionAdaptation", { reference_images = { reference } }, "bands" },
    { "PixelDistributionAdaptation", { reference_images = { reference }, transform_type = "minmax" }, "bands" },
    { "FDA", { reference_images = { reference }, beta_limit = { 0.3, 0.5 } }, "bands" },
  }
  local MEAN, STD = { 0.4, 0.5, 0.6 }, { 0.2, 0.25, 0.3 }

  for number, case in ipairs(STEPS) do
    local name, arguments, refused = case[1], case[2] or {}, case[3] or ""
    arguments.p = 1
    local step = A[name](arguments)

    it(("%d, %s, is the same in any range, beside alpha and in each frame"):format(number, name), function()
      local expected, level = seeded(step, floats), 1 / 255
      assert.is_true(distance(expected, floats) > level)
      assert.is_true(distance(expected, seeded(step, picture) / 255) < 4 * level)
      assert.is_true(distance(expected, seeded(step, words) / 65535) < level)
      local normalized = seeded(step, F.normalize(floats, MEAN, STD))
      assert.is_true(distance(F.normalize(expected, MEAN, STD), normalized) < 5 * level)
      assert.are.same(F.normalize(floats, MEAN, STD).range, normalized.range)

      local clear = seeded(step, md.Image(md.cat { floats, floats:narrow(1, 1, 1) }, { alpha = true }))
      assert.is_true(clear.alpha and clear[4]:equal(floats[1]))
      assert.is_true(distance(expected, clear:narrow(1, 1, 3)) < 1e-4)

      local mask = md.Mask(picture[1])
      local clip, twin, kept = seeded(step, md.Video(md.stack { floats, floats }), floats, mask)
      assert.are.equal("Video", md.type(clip))
      assert.is_true(distance(expected, clip[2]) < 1e-4 and distance(expected, twin) < 1e-4 and kept:equal(mask))
    end)

    it(("%d, %s, takes tiny and flat pictures, and gray and bands or says why not"):format(number, name), function()
      for _, tiny in ipairs { F.crop(floats, 9, 9, 1, 1), F.crop(floats, 9, 9, 2, 3), md.Image(md.ones(3, 5, 4)) } do
        local result = seeded(step, tiny)
        assert.are.same(tiny.shape, result.shape)
        assert.is_true(result:isfinite():all())
      end
      for kind, other in pairs { gray = input "gray", bands = md.Image(md.cat { picture, F.invert(picture) // 2 }) } do
        if refused:find(kind) then
          assert_fails(function() step(other) end, name, "uint8 " .. #other .. "x24x36")
        else
          assert.are.equal(name == "ToGray" and kind == "bands" and 3 or #other, #step(other))
        end
      end
    end)
  end
end)

describe("A.Normalize", function()
  it("gives the values of T.ToDtype and T.Normalize", function()
    local expected = T.Normalize({ 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 })(floats)
    assert.is_true(A.Normalize()(picture):equal(expected))
    assert.are.same(expected.range, A.Normalize()(picture).range)
    assert.is_true(A.Normalize { max_pixel_value = 1 }(floats):equal(expected))
    assert.is_true(distance(expected, A.Normalize()(picture:float())) < 1e-6)
  end)

  it("measures a clip as a whole, and keeps a lone bright pixel within 20 deviations", function()
    local step, dark = A.Normalize { normalization = "image" }, md.Image(picture // 2)
    local side_by_side = step(md.Image(md.cat({ picture, dark }, 3)))
    assert.is_true(distance(side_by_side, md.cat({ step(md.Video(md.stack { picture, dark })):unbind() }, 3)) < 1e-4)
    local star = md.zeros { 1, 50, 50 }
    star[{ 1, 1, 1 }] = 1
    assert.are.equal(20, step(md.Image(star)):max())
  end)

  it("refuses statistics that do not fit", function()
    assert_fails(function() A.Normalize { std = { 1, 0, 1 } } end, "A.Normalize", "0")
    assert_fails(function() A.Normalize()(support.image(4, 4, 5)) end, "A.Normalize", "mean has 3 values")
  end)
end)

describe("A.ToFloat and A.FromFloat", function()
  it("carry 12 bits there and back, and say where white is", function()
    local scan = md.Image(picture:int() * 16, { dtype = "uint16" })
    local unit = A.ToFloat(4095)(scan)
    local back = A.FromFloat("uint16", 4095)(unit)
    assert.are.same({ "Image", { 0, 1 }, { 0, 4095 } }, { md.type(unit), unit.range, back.range })
    assert.is_true(back:equal(scan) and distance(A.ToFloat()(back), unit) < 1e-6)
  end)

  it("refuse what they cannot convert", function()
    assert_fails(function() A.FromFloat "uint32" end, "no uint32")
    assert_fails(function() A.FromFloat()(picture) end, "needs a float picture")
  end)
end)

describe("the channels", function()
  it("are dropped without alpha, and never all", function()
    local clear = md.Image(md.full({ 4, 2, 2 }, 9, { dtype = "uint8" }), { alpha = true })
    local result = A.ChannelDropout(2, 200, 1)(clear)
    assert.are.same({ true, 9, 4 * (200 + 200 + 9 + 9) }, { result.alpha, result[4]:max(), result:sum() })
    assert_fails(function() A.ChannelDropout(3, 0, 1)(picture) end, "would leave no channel")
    assert_fails(function() A.ChannelDropout(1, 128, 1)(floats) end, "a fill of 128 lies outside")
  end)

  it("keep alpha and the range when their number changes", function()
    local clear = md.Image(md.cat { picture, picture:narrow(1, 1, 1) }, { alpha = true }):float()
    local gray = A.ToGray { num_output_channels = 1, p = 1 }(clear)
    local wide = A.ToRGB(5)(gray)
    assert.are.same({ 2, 6, true, { 0, 255 } }, { #gray, #wide, wide.alpha, wide.range })
    assert.is_true(wide[5]:equal(gray[1]) and wide[6]:equal(clear[4]))
  end)

  it("have a main axis that points towards white, for any number of bands", function()
    local ramp = md.linspace(0, 1, 12):reshape(1, 3, 4)
    local bands = md.Image(ramp * md.tensor { 1, 0.5, 0.2, -0.1, 0.3, 0.9 }:reshape(6, 1, 1))
    assert.is_true(distance(ramp, A.ToGray(1, "pca", 1)(bands)) < 1e-5)
  end)
end)

describe("A.Equalize with a mask", function()
  local row = { 10, 20, 20, 30, 30, 30, 40, 50, 60, 60, 70, 80, 90, 100, 100, 100, 150, 180, 200, 220 }
  local gray = md.Image(md.tensor({ row }, { dtype = "uint8" }):tile { 60, 1 })
  local middle = (gray:gt(25) & gray:lt(170))[1]

  it("gives the levels of Albumentations", function()
    assert.are.same({ 0, 0, 0, 0, 0, 0, 23, 46, 93, 93, 116, 139, 162, 232, 232, 232, 255, 255, 255, 255 },
      A.Equalize { mask = middle, p = 1 }(gray)[1][1]:tolist())
    assert.are.same({ 0, 0, 0, 60, 60, 60, 80, 100, 140, 140, 160, 180, 200, 255, 255, 255, 255, 255, 255, 255 },
      A.Equalize { mode = "pil", mask = middle, p = 1 }(gray)[1][1]:tolist())
  end)

  it("gives a function the picture and the fields that it names", function()
    local function between(image, low, high) return image:gt(low) & image:lt(high) end
    local step = A.Equalize { mask = between, mask_params = { "low", "high" }, p = 1 }
    assert.is_true(step { image = gray, low = 25, high = 170 }.image:equal(A.Equalize { mask = middle, p = 1 }(gray)))
    assert.is_true(step { image = gray, low = 0, high = 0 }.image:equal(gray))
    assert_fails(function() step { image = gray, low = 25 } end, "A.Equalize", 'no field "high"')
  end)

  it("refuses one of another size", function()
    assert_fails(function() A.Equalize { mask = middle, p = 1 }(picture) end, "the mask must be 24x36")
  end)
end)

describe("light", function()
  it("in a plasma also darkens, and lowers contrast about the mean", function()
    local step = A.PlasmaBrightnessContrast { brightness_range = -0.2, contrast_range = 0, p = 1 }
    support.assert_close(-0.2, (step(md.Image(md.full({ 1, 20, 20 }, 0.5))) - 0.5):min(), 1e-6)
    local pattern = 1 - seeded(A.PlasmaShadow { shadow_intensity_range = 1, p = 1 }, md.Image(md.ones(1, 24, 36)))
    assert.are.same({ 0, 1 }, { pattern:min(), pattern:max() })
    local flatter = A.PlasmaBrightnessContrast { brightness_range = 0, contrast_range = -1, p = 1 }(floats)
    local kept = (flatter - floats:mean()) / (floats - floats:mean())
    support.assert_close({ 0, 1 }, { kept:min(), kept:max() }, 1e-3)
  end)

  it("in a plasma is as coarse as plasma_size says, and finite at any roughness", function()
    local white = md.Image(md.ones(1, 64, 64))
    local function grain(size, roughness)
      local shadow = seeded(A.PlasmaShadow(1, size, roughness, 1), white)
      return (shadow - shadow:roll(1, 3)):abs():mean()
    end
    assert.is_true(grain(8, 3) < grain(1 << 30, 1e300) / 3)
  end)

  it("has a temperature around 6000 K", function()
    assert_fails(function() A.PlanckianJitter { temperature_limit = { 7000, 9000 } } end, "must include 6000")
    assert_fails(function() A.PlanckianJitter("cied", { 3000, 9000 }) end, "start at 4000")
  end)
end)

describe("A.HEStain", function()
  it("finds the stains of a slide by Macenko's method", function()
    md.seed(1)
    local stains, amounts = md.tensor { { 0.6, 0.72, 0.35 }, { 0.15, 0.92, 0.36 } }, md.rand(2, 120 * 160) ^ 3
    local slide = md.Image((-stains:t():matmul(amounts)):exp():reshape(3, 120, 160))
    local step = A.HEStain("macenko", nil, 1, 0.2, true, 1)
    local expected = (-stains:t():matmul(amounts + 0.2)):exp():reshape(3, 120, 160)
    assert.is_true(distance(expected, step(slide)) < 0.5 / 255)
  end)

  it("refuses a preset that it would not use", function()
    assert_fails(function() A.HEStain { preset = "dark" } end, 'needs method = "preset"')
  end)
end)

describe("a reference picture", function()
  local function matching(arguments)
    arguments.blend_ratio, arguments.p = 1, 1
    return A.HistogramMatching(arguments)
  end
  local expected = matching { reference_images = { reference } }(picture)

  it("is read from a path, or by read_fn", function()
    local folder, remove = support.folder()
    finally(remove)
    md.write_image(reference, folder .. "/reference.png")
    assert.is_true(matching { reference_images = { folder .. "/reference.png" } }(picture):equal(expected))
    assert.is_true(matching { reference_images = { "reference" }, read_fn = input }(picture):equal(expected))
    assert.is_true(matching {} { image = picture, hm_metadata = { folder .. "/reference.png" } }.image:equal(expected))
  end)

  it("in the sample comes first, and is taken out of it", function()
    local step = matching { reference_images = { picture }, metadata_key = "styles" }
    local list = { reference, F.horizontal_flip(reference) }
    local result, target = step(picture, { styles = list })
    assert.is_true(distance(result, expected) <= 1)
    assert.is_nil(target.styles)
  end)

  it("is kept from the other steps of a Compose", function()
    local pipeline = A.Compose { A.HorizontalFlip { p = 1 }, matching {}, A.ToFloat() }
    local result = pipeline { image = picture, hm_metadata = { reference } }
    assert.is_true(result.image:equal(A.ToFloat()(F.horizontal_flip(expected))))
    assert.is_true(result.hm_metadata[1]:equal(reference))
  end)

  it("is drawn among all", function()
    local dark, light = md.Image(picture // 4), md.Image(255 - picture // 4)
    local step, darker = matching { reference_images = { dark, light } }, 0
    md.seed(1)
    for _ = 1, 40 do darker = darker + (step(picture):max() < 128 and 1 or 0) end
    assert.is_true(darker > 10 and darker < 30)
  end)

  it("gives its mean and main axis, and never a negative", function()
    local tinted = md.Image(floats:mean(1, true) * md.tensor { 0.5, 0.4, 0.3 }:reshape(3, 1, 1) + 0.3)
    local gray = md.Image((floats:mean(1, true) - 0.5):expand(3, 24, 36) * math.sqrt(0.5 / 3) + 0.5)
    local step = A.PixelDistributionAdaptation { reference_images = { tinted }, blend_ratio = 1, p = 1 }
    assert.is_true(distance(step(gray), tinted) < 1e-4)
  end)

  it("swaps the amplitudes of odd sides too", function()
    local x = md.coordinates(md.zeros(9, 15))
    local function wave(mean, height, phase) return md.Image(mean + height * (x * 2 * math.pi / 15 + phase):cos()) end
    local step = A.FDA { reference_images = { wave(0.4, 0.3, 2) }, beta_limit = { 0.25, 0.25 }, p = 1 }
    assert.is_true(distance(wave(0.4, 0.3, 1), step(wave(0.6, 0.1, 1))) < 1e-4)
  end)

  it("that is missing or no picture is an error", function()
    assert_fails(function() matching {}(picture) end, "has no reference", '"hm_metadata"')
    assert_fails(function() matching {} { image = picture, hm_metadata = 3 } end, "must be a list")
    assert_fails(function() matching { reference_images = { 3 } }(picture) end, "a path or a picture")
  end)
end)
