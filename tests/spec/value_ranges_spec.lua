-- Steps that depend on black, white and alpha. The same picture is held in several ways, and each must give what
-- floats of 0 to 1 give.
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local fails = support.assert_fails

local MEAN, STD = { 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }

local function per_channel(list) return md.tensor(list):reshape(-1, 1, 1) end
local function distance(a, b) return (a:double() - b:double()):abs():max() end

local function seeded(step, ...)
  md.seed(5)
  return step(...)
end

md.seed(1)
local bytes = md.Image(md.randint(0, 256, { 3, 24, 32 }):byte())
local unit = F.to_dtype(bytes, "float32", true)

--- Each holds `unit`, and `back` takes a result to 0 to 1.
local HOLDERS = {
  ["floats from a cast"] = { bytes:float(), back = function(x) return x / 255 end },
  ["floats from ToDtype"] = { T.ToDtype("float64")(bytes), back = function(x) return x / 255 end },
  ["floats times 255"] = { md.Image(unit * 255), back = function(x) return x / 255 end },
  ["floats divided by 255"] = { md.wrap(bytes:float() / 255, bytes), back = function(x) return x end },
  ["a stated -1 to 1"] = { md.Image(unit * 2 - 1, { range = { -1, 1 } }), back = function(x) return (x + 1) / 2 end },
  ["floats moved to -1 to 1"] = { (unit - 0.5) / 0.5, back = function(x) return (x + 1) / 2 end },
  ["12 bits"] = {
    md.Image(bytes:int() * 16, { dtype = "uint16", range = { 0, 4080 } }), back = function(x) return x / 4080 end,
  },
  ["normalized values"] = {
    F.normalize(unit, MEAN, STD), back = function(x) return x * per_channel(STD) + per_channel(MEAN) end,
  },
}

local COLOUR_STEPS = {
  T.ColorJitter(0.4, 0.4, 0.4, 0.2), T.RandomInvert(1), T.RandomAutocontrast(1), T.RandomEqualize(1),
  T.RandomAdjustSharpness(2, 1), T.RandomGrayscale(1), T.GaussianNoise(), T.RandomGamma { p = 1 }, T.CLAHE { p = 1 },
  T.RandomBrightnessContrast { p = 1 }, T.RandomBrightnessContrast { p = 1, brightness_by_max = false },
  T.RGBShift { p = 1 }, T.HueSaturationValue { p = 1 },
}
local OTHER_STEPS = {
  T.LetterBox { 40, 32 }, T.Pad(2, { fill = "gray" }), T.MedianBlur { p = 1 },
  T.CoarseDropout { fill = "random", p = 1 }, T.Compose { T.Resize { 48, 64 }, T.RandomInvert(1) },
}

describe("a picture's range", function()
  for name, holder in pairs(HOLDERS) do
    it("is followed by every step in " .. name, function()
      for _, steps in ipairs { COLOUR_STEPS, OTHER_STEPS } do
        for _, step in ipairs(steps) do
          local result = seeded(step, holder[1])
          assert.are.equal(holder[1].dtype, result.dtype)
          local off = distance(holder.back(result), seeded(step, unit))
          assert.is_true(off < 2e-3, ("%s is off by %g"):format(step, off))
        end
      end
      assert.is_true(F.to_dtype(holder[1], "uint8", true):equal(bytes))
      assert.is_true(distance(F.rgb_to_lab(holder[1]), F.rgb_to_lab(unit)) < 0.01)
    end)
  end

  it("gives thresholds and policies their scale", function()
    assert.is_true(distance(F.solarize(bytes:float(), 128), F.solarize(bytes, 128)) < 1e-3)
    assert.is_true(distance(F.posterize(bytes:float(), 3), F.posterize(bytes, 3)) < 1)
    for _, policy in ipairs { T.RandAugment(6), T.AugMix(), T.TrivialAugmentWide() } do
      for seed = 1, 20 do
        md.seed(seed)
        local expected = policy(unit)
        md.seed(seed)
        assert.is_true((policy(bytes:float()) / 255 - expected):abs():mean() < 0.01)
      end
    end
  end)

  it("pads a letterbox with the same gray in every dtype", function()
    local function corner(image) return T.LetterBox { 40, 32 }(image)[{ 1, 1, 1 }] end
    assert.are.equal(114, corner(bytes))
    assert.are.equal(114 * 257, corner(F.to_dtype(bytes, "uint16", true)))
    assert.is_near(114 / 255, corner(unit), 1e-6)
    assert.is_near(114 / 255, corner(md.Image(md.rand { 3, 24, 32 })), 1e-6)
  end)

  it("travels through geometry, views, batches and casts", function()
    local floats = bytes:float()
    for _, made in ipairs {
      F.rotate(floats, 10), floats[1], floats:permute(2, 3, 1), floats:flip(3), md.stack { floats, floats },
      floats:half(), floats:int(), T.ToPureTensor()(floats), 255 - floats, (floats * 1.2):clamp(0, 255),
      F.paste(md.Image(md.zeros { 3, 30, 40 }), floats),
    } do
      assert.are.same({ 0, 255 }, made.range)
    end
    assert.are.same({ 0, 1 }, F.to_dtype(floats, "float32", true).range)
    assert.is_nil((floats * 1.2).range)
    assert.is_nil(md.stack { floats, unit }.range)
    assert.is_nil((unit * bytes:gt(9):byte()).range)
  end)

  it("follows Normalize, its undoing and a permutation", function()
    local normalized = F.normalize(unit, MEAN, STD)
    assert.is_true(distance(F.to_dtype(normalized, "float16", true), normalized) < 2e-3)
    local means, deviations = {}, {}
    for c = 1, 3 do means[c], deviations[c] = -MEAN[c] / STD[c], 1 / STD[c] end
    assert.are.same({ 0, 1 }, F.normalize(normalized, means, deviations).range)
    assert.is_true(F.to_dtype(F.permute_channels(normalized, { 3, 2, 1 }), "uint8", true):equal(bytes:flip(1)))
    assert.is_true(distance(T.ToModelInput()(bytes:float()), normalized) < 1e-5)
  end)

  it("is 0 to 1 after undoing a normalization that was done elsewhere", function()
    local means, deviations, shifts = {}, {}, {}
    for c = 1, 3 do means[c], deviations[c], shifts[c] = -MEAN[c] / STD[c], 1 / STD[c], -MEAN[c] end
    for _, picture in ipairs { unit, unit / 5 + 0.5 } do -- the second is within 0 to 1 while it is normalized, nearly
      local foreign, wanted = md.tensor(F.normalize(picture, MEAN, STD):tolist()), F.to_dtype(picture, "uint8", true)
      local at_once, in_turn = F.normalize(foreign, means, deviations), F.normalize(foreign, 0, deviations)
      for _, undone in ipairs { at_once, F.normalize(in_turn, shifts, 1) } do
        assert.is_true(distance(F.to_dtype(undone, "uint8", true):float(), wanted:float()) <= 1)
      end
    end
  end)

  it("follows writes in place, through any handle", function()
    local function inverts(image) return distance(F.invert(image), 1 - unit) < 1e-6 end
    local whole, by_view, by_channel = bytes:float(), bytes:float(), bytes:float()
    whole:div_(255)
    by_view:flatten():div_(255)
    for c = 1, 3 do by_channel[c] = by_channel[c] / 255 end
    assert.is_true(inverts(whole) and inverts(by_view) and inverts(by_channel))
    local image = unit:clone()
    F.normalize(image, 0.5, 0.5, true)
    assert.are.same({ -1, 1 }, image.range)
  end)

  it("is asked for where floats are plainly not 0 to 1", function()
    local bright = F.adjust_contrast(F.adjust_gamma(unit, 0.5), 0.2)
    local by_hand = (unit - per_channel(MEAN)) / per_channel(STD)
    for _, image in ipairs { md.Image(md.rand { 3, 24, 32 } * 200), by_hand, (bright - 0.45) / 0.25 } do
      fails(function() return T.ColorJitter(0.1)(F.center_crop(image, 20)) end, "range = { 0, 255 }")
      fails(function() return F.to_dtype(image, "uint8", true) end, "black and white")
      fails(function() return T.LetterBox(40)(image) end, "black and white")
    end
  end)

  it("is not asked for after gains and noise, which stay one plan", function()
    local noisy = md.wrap(unit * 1.3 + md.randn { 3, 24, 32 } * 0.2, unit)
    assert.is_true(distance(F.adjust_brightness(noisy, 1), noisy:clamp(0, 1)) < 1e-6)
    local explain = dofile "scripts/internal.lua"("moondog.inspect.explain")
    assert.is_truthy(explain(F.invert(F.resize(md.Image(md.rand { 3, 48, 64 }), 40) * 1.1)):find("arithmetic"))
  end)

  it("shows up fills, statistics and second pictures of another scale", function()
    fails(function() return F.pad(unit, 2, 114) end, "far above white")
    fails(function() return T.RandomRotation(30, { fill = 114 })(unit) end, "far above white")
    fails(function() return F.erase(unit, 0, 0, 4, 4, 114) end, "far above white")
    fails(function() return F.normalize(bytes:float(), MEAN, STD) end, "scale = true")
    fails(function() return F.normalize(unit, 127.5, 127.5) end, "Divide mean and std by 255")
    fails(function() return F.blend(unit, bytes:float()) end, "0 to 255", "0 to 1")
    fails(function() return md.Image(unit, { range = { 1, 0 } }) end, "greater white")
    assert.are.equal(-100, F.pad(unit, 2, -100):min())
  end)
end)

describe("alpha", function()
  local opacity = md.randint(0, 256, { 1, 24, 32 }):byte()
  local banded = md.Image(md.cat { bytes, opacity })
  local rgba = md.Image(banded, { alpha = true })

  it("is left alone by colour steps, in every dtype", function()
    local steps = { T.RandomPhotometricDistort { p = 1 }, T.RandomChannelPermutation(), T.RandomSolarize(0.5, 1),
      T.RandomPosterize(2, 1), T.Grayscale(), table.unpack(COLOUR_STEPS) }
    local conversions = { T.Identity(), T.ToDtype("uint16", true), T.ToDtype("float32", true), T.ToDtype("float32") }
    for _, convert in ipairs(conversions) do
      for _, step in ipairs(steps) do
        local result = seeded(step, convert(rgba))
        assert.is_true(result.alpha and result[-1]:equal(convert(rgba)[-1]), tostring(step))
        assert.is_true(result[{ { 1, -2 } }]:equal(seeded(step, convert(bytes))), tostring(step))
      end
    end
    assert.is_true(F.jpeg(rgba, 20)[4]:equal(opacity[1]))
    assert.are.same({ 114, 114, 114, 255 }, T.LetterBox { 40, 32 }(rgba)[{ {}, 1, 1 }]:tolist())
  end)

  it("is a band like the others unless it was read or marked", function()
    assert.is_true(F.invert(banded)[4]:equal(255 - opacity[1]))
    fails(function() return F.adjust_hue(banded, 0.1) end, "alpha = true")
    local file = md.encode_image(banded, "png")
    assert.is_true(md.decode_image(file, { mode = "unchanged" }).alpha)
    assert.is_false(md.decode_image(file).alpha)
    assert.is_true(md.decode_image(md.encode_image(bytes, "jpeg"), { mode = "RGBA" }).alpha)
  end)

  it("stays marked for as long as it is the last channel", function()
    assert.is_true(F.resize(rgba, 9).alpha and rgba:flip(3).alpha and md.stack { rgba, rgba }[2].alpha)
    assert.is_false(rgba:flip(1).alpha or rgba[{ { 1, 3 } }].alpha or F.permute_channels(rgba, { 4, 1, 2, 3 }).alpha)
  end)
end)

describe("16 bits", function()
  local ramp = md.Image(md.arange(4096):reshape(1, 64, 64), { dtype = "uint16" })

  it("keep their low byte in a shift of value", function()
    local shift = T.HueSaturationValue({ 0, 0 }, { 0, 0 }, { 2, 2 }, { p = 1 })
    assert.is_true(distance(shift(F.grayscale_to_rgb(ramp)), ramp:int() + 2 * 257) <= 1)
  end)

  it("keep their order and detail in CLAHE", function()
    local result = F.clahe(ramp, 4, 1):flatten():int()
    assert.is_true(result[{ { 2, -1 } }]:gt(result[{ { 1, -2 } }]):all())
  end)

  it("are equalized into 256 levels, however few bits are in use", function()
    assert.is_true(F.equalize(ramp):flatten():long():bincount():gt(0):sum() > 250)
    assert.is_true(F.equalize(F.to_dtype(bytes, "uint16", true)):equal(F.to_dtype(F.equalize(bytes), "uint16", true)))
  end)

  it("agree with 8 bits where they hold no more", function()
    local gray, shift = F.rgb_to_grayscale(bytes), T.HueSaturationValue { p = 1 }
    assert.is_true(distance(F.clahe((gray:int() * 257):to("uint16"), 2, 2) / 257, F.clahe(gray, 2, 2)) < 0.6)
    assert.is_true((F.clahe(unit, 40, 1) * 255 - F.clahe(bytes, 40, 1)):abs():mean() < 2)
    assert.is_true((seeded(shift, unit) * 255 - seeded(shift, bytes)):abs():mean() < 1)
  end)
end)

describe("a median", function()
  it("is exact in every dtype", function()
    local wide = md.Image(md.randint(0, 256, { 2, 9, 300 }):byte())
    for _, size in ipairs { 3, 7 } do
      local expected = F.median_blur(wide, size)
      assert.is_true(F.median_blur((wide:int() + 1000):to("uint16"), size):equal(expected:int() + 1000))
      assert.is_true(F.median_blur(wide:long() + (1 << 60), size):equal(expected:long() + (1 << 60)))
      assert.is_true(F.median_blur(wide:float() / 7 - 20, size):equal(expected:float() / 7 - 20))
    end
  end)
end)
