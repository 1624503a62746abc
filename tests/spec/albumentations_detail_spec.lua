-- The blurs, sharpeners, lens effects and noises of `A`, in what the recorded results do not show.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"

local F, T = md.functional, md.transforms
local distributions = support.internal "moondog.albumentations.pixels.distributions"

local CASES = {
  { "AdvancedBlur", sigma_x_limit = { 2, 3 } }, { "Blur" }, { "Defocus" }, { "GaussianBlur" }, { "MedianBlur" },
  { "GaussianBlur", blur_limit = { 3, 7 }, sigma_limit = 0 }, { "MotionBlur" },
  { "Emboss" }, { "Sharpen" }, { "Sharpen", method = "gaussian" }, { "UnsharpMask" }, { "RingingOvershoot" },
  { "GlassBlur" }, { "GlassBlur", mode = "exact" }, { "ZoomBlur", max_factor = { 1.2, 1.3 } },
  { "ChromaticAberration", primary_distortion_limit = { 0.3, 0.4 } },
  { "Downscale" }, { "ImageCompression", quality_range = { 20, 30 } },
  { "Superpixels", p_replace = { 0.9, 1 }, max_size = 32 },
  { "GaussNoise" }, { "GaussNoise", per_channel = false, noise_scale_factor = 0.4 }, { "AdditiveNoise" },
  { "AdditiveNoise", noise_type = "beta", spatial_mode = "per_pixel" },
  { "AdditiveNoise", noise_type = "laplace", spatial_mode = "shared" },
  { "MultiplicativeNoise", per_channel = true, elementwise = true }, { "SaltAndPepper" },
  { "ShotNoise" }, { "ShotNoise", scale_range = 0.01 }, { "ISONoise" },
}
local NEEDS_RGB = { ChromaticAberration = true, ISONoise = true }

local function in_levels(picture)
  local black, white = md.tensor(picture.range, { dtype = "float64" }):reshape(2, -1, 1, 1):unbind()
  return (picture:as_tensor():double() - black) / (white - black) * 255
end

for number, case in ipairs(CASES) do
  local name, arguments = case[1], { p = 1 }
  for key, value in pairs(case) do
    if key ~= 1 then arguments[key] = value end
  end
  local step = A[name](arguments)
  local function apply(...)
    md.seed(number)
    return step(...)
  end

  describe(("A.%s (%d)"):format(name, number), function()
    local image = support.image(40, 56)

    it("gives the same picture in any dtype and range", function()
      local floats, expected = F.to_dtype(image, "float32", { scale = true }), in_levels(apply(image))
      assert.is_false(apply(image):equal(image))
      for _, picture in ipairs {
        floats, floats:double(), image:float(), md.Image((image:int() * 257):to("uint16")),
        md.Image(F.normalize(floats, { 0.5, 0.4, 0.3 }, { 0.2, 0.3, 0.4 })),
      } do
        local result = apply(picture)
        assert.are.same({ "Image", picture.dtype, picture.range }, { md.type(result), result.dtype, result.range })
        assert.is_true((in_levels(result) - expected):abs():mean() < 1, picture.dtype)
      end
      local halves = floats:half()
      support.assert_close(apply(halves:float()), apply(halves), 0.01)
    end)

    it("treats two pictures, and the frames of a clip, alike", function()
      local first, second, clip = apply(image, image:clone(), md.Video(md.stack { image, image }))
      assert.are.equal("Video", md.type(clip))
      for _, other in ipairs { second, clip[1], clip[2] } do assert.is_true(first:equal(other)) end
    end)

    it("takes alpha, gray, bands and tiny pictures", function()
      local result = apply(md.Image(md.cat { image, md.full({ 1, 40, 56 }, 99, "uint8") }, { alpha = true }))
      assert.is_true(result.alpha and result[4]:eq(99):all())
      assert.is_true((result:narrow(1, 1, 3):float() - apply(image)):abs():max() <= 1)
      for _, shape in ipairs { { 3, 1, 1 }, { 3, 2, 3 }, { 3, 1, 70 }, { 1, 9, 8 }, { 2, 9, 8 }, { 5, 9, 8 } } do
        local picture = support.image(shape[2], shape[3], shape[1])
        if NEEDS_RGB[name] and shape[1] ~= 3 then
          support.assert_fails(function() apply(picture) end, "needs an RGB picture")
        else
          result = apply(picture:float())
          assert.are.same(shape, result.shape)
          assert.is_true(result:isfinite():all())
        end
      end
    end)

    it("leaves labels alone, and the picture under them", function()
      local target = { boxes = support.boxes({ { 4, 6, 30, 28 } }, 40, 56), mask = md.Mask(image[1] // 64) }
      local function mine(picture, labels) return step(picture), labels end
      assert.are.same({}, md.audit(T.Compose { mine, step }, image, target).findings)
      local trace = md.trace(T.Compose { step }, image, target)
      support.assert_close(target.boxes, trace:to_source(target.boxes), 1e-4)
      local _, labels = apply(image, target)
      assert.is_true(labels.boxes:equal(target.boxes) and labels.mask:equal(target.mask))
    end)
  end)
end

describe("unlike in Albumentations,", function()
  local gray = md.Image(md.full({ 3, 40, 40 }, 128, "uint8"))

  it("a large Defocus keeps the brightness", function()
    assert.is_true(A.Defocus({ 10, 10 }, { 1, 1 }, 1)(gray):equal(gray))
  end)

  it("GaussianBlur takes a deviation of 0 from the size", function()
    local dot = md.zeros { 1, 9, 9 }
    dot[{ 1, 5, 5 }] = 1
    local row = A.GaussianBlur({ 5, 5 }, 0, 1)(md.Image(dot)):sum(2)
    support.assert_close({ 0, 0, 1, 4, 6, 4, 1, 0, 0 }, row * 16, 1e-6)
  end)

  it("the Gaussian Sharpen darkens the dark side of an edge in uint8", function()
    local edge = md.Image(md.tensor({ { { 50, 50, 50, 50, 150, 150, 150, 150 } } }, { dtype = "uint8" }))
    local sharpen = A.Sharpen { alpha = 1, method = "gaussian", p = 1 }
    support.assert_close({ 50, 50, 45, 20, 180, 155, 150, 150 }, sharpen(edge))
  end)

  it("GlassBlur does not drift", function()
    local ramps = md.stack { md.coordinates(md.zeros { 128, 128 }) }
    for _, mode in ipairs { "fast", "exact" } do
      md.seed(1)
      local moved = A.GlassBlur { mode = mode, p = 1 }(md.Image(ramps)) - ramps
      support.assert_close({ 0, 0 }, moved:mean { 2, 3 }, 0.3)
    end
  end)

  it("each channel has its own range of uniform noise in every mode", function()
    for _, mode in ipairs { "constant", "per_pixel", "shared" } do
      local step = A.AdditiveNoise("uniform", mode, { ranges = { { -0.3, -0.2 }, { 0, 0 }, { 0.2, 0.3 } } }, 1, 1)
      local red, green, blue = step(gray):unbind(1)
      assert.is_true(red:max() <= 78 and green:eq(128):all() and blue:min() >= 178)
    end
  end)

  it("constant Gaussian noise reaches the first channel", function()
    md.seed(1)
    local step, reds = A.AdditiveNoise { noise_type = "gaussian", noise_params = { std_range = 0.1 }, p = 1 }, {}
    for i = 1, 200 do reds[i] = step(gray)[{ 1, 1, 1 }] end
    assert.is_near(25.5, md.tensor(reds):float():std(), 4)
  end)

  it("Superpixels can fill every segment", function()
    assert.are.equal(4, #A.Superpixels({ 1, 1 }, { 4, 4 }, false, 1, 1)(support.image(40, 40):float())[1]:unique())
  end)
end)

describe("the distribution of", function()
  local shape = { 1, 400, 500 }

  it("counts is Poisson's, for small and large means", function()
    for _, mean in ipairs { 0, 0.05, 2, 5.9, 6, 30 } do
      local counts = distributions.poisson(shape, 1, md.full({ 1, 1, 1 }, mean + 0.0), 30, math.huge)
      local chance, below = math.exp(-mean), 0
      for k = 0, 50 do
        below, chance = below + chance, chance * mean / (k + 1)
        assert.is_near(below, counts:le(k):mean(), 0.005)
      end
    end
  end)

  it("beta has its mean and deviation, for any shape", function()
    for _, shapes in ipairs { { 0.01, 0.02 }, { 0.5, 0.5 }, { 1, 1 }, { 0.2, 9 }, { 6, 2 }, { 1e5, 3e5 } } do
      local a, b = table.unpack(shapes)
      local values, deviation = distributions.beta(shape, 1, a, b), math.sqrt(a * b / (a + b + 1)) / (a + b)
      assert.is_near(a / (a + b), values:mean(), 0.02 * deviation)
      assert.is_near(deviation, values:std(), 0.02 * deviation)
    end
  end)
end)

describe("among the transforms of detail,", function()
  local image = support.image(24, 32)

  it("a field is new in each call", function()
    local step = A.SaltAndPepper { p = 1 }
    assert.is_false(step(image):equal(step(image)))
  end)

  it("what cannot be done is refused with the reason", function()
    support.assert_fails(function() A.ImageCompression "webp" end, "no encoder of WebP")
    support.assert_fails(function() A.ChromaticAberration { interpolation = A.INTER_LANCZOS4 } end, "only for resizing")
    support.assert_fails(function() A.Downscale { interpolation_pair = { upscale = 1 } } end, "downscale =")
    support.assert_fails(function() A.GlassBlur { iterations = 1e6 } end, "iterations must be")
    support.assert_fails(function() A.AdditiveNoise { noise_params = { std_range = 0.1 } } end, "std_range", "ranges")
    local two_ranges = A.AdditiveNoise { noise_params = { ranges = { { 0, 0.1 }, { 0, 0.2 } } }, p = 1 }
    support.assert_fails(function() two_ranges(image) end, "has 2 ranges, and the picture has 3 channels")
  end)

  it("parameters of 0 leave the picture as it is", function()
    for _, step in ipairs {
      A.AdvancedBlur { sigma_x_limit = 0, sigma_y_limit = 0, noise_limit = 0, p = 1 }, A.GaussianBlur(0, 0, 1),
      A.ZoomBlur(1, 0, 1), A.ShotNoise(0, 1), A.GaussNoise { std_range = 0, noise_scale_factor = 0, p = 1 },
    } do
      assert.is_true(step(image):equal(image), tostring(step))
    end
  end)

  it("ZoomBlur makes a bounded number of copies", function()
    local fine, coarse = A.ZoomBlur({ 1.3, 1.3 }, 0, 1)(image), A.ZoomBlur({ 1.3, 1.3 }, { 0.002, 0.002 }, 1)(image)
    assert.is_true((fine:float() - coarse):abs():mean() < 1)
  end)
end)
