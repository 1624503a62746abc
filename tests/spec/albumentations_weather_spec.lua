-- What the recordings cannot hold of the weather, light, stains and overlays of `A`, and of its random fills.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"

local F, assert_fails = md.functional, support.assert_fails

local function flat(level, height, width) return md.Image(md.full({ 3, height, width }, level, { dtype = "uint8" })) end

before_each(function() md.seed(5) end)

for _, case in ipairs {
  { "RandomFog" }, { "RandomRain", blur_value = 4 }, { "RandomSnow" }, { "RandomSnow", method = "texture" },
  { "RandomShadow" }, { "RandomSunFlare" }, { "RandomSunFlare", method = "physics_based" },
  { "RandomGravel", gravel_roi = { 0, 0, 1, 1 }, number_of_patches = 20 }, { "Spatter" }, { "Spatter", mode = "mud" },
  { "Erasing", fill = "random", is_hole = true }, { "GridDropout", fill = "random_uniform", is_hole = true },
  { "PixelDropout", drop_value = false, is_hole = true },
} do
  local name, is_hole = table.remove(case), case.is_hole
  case.p, case.is_hole = 1, nil
  describe(("%s %s"):format(name, case.method or case.mode or ""), function()
    local picture = support.image(64, 96)
    local function run(...)
      md.seed(1)
      return A[name](case)(...)
    end

    it("draws once for all pictures and frames", function()
      local alone, first, second, clip = run(picture), run(picture, picture, md.Video(md.stack { picture, picture }))
      assert.is_false(alone:equal(picture))
      assert.is_true(first:equal(alone) and second:equal(alone) and clip:equal(md.stack { alone, alone }))
    end)

    it("gives the same picture in any range", function()
      local floats, expected = F.to_dtype(picture, "float32", { scale = true }), run(picture):double()
      for _, given in ipairs {
        md.Image(picture:int() * 257, { dtype = "uint16" }), floats, F.normalize(floats, { 0.5 }, { 0.25 }),
      } do
        local result, black, white = run(given), table.unpack(given.range)
        assert.are.same({ given.dtype, given.range }, { result.dtype, result.range })
        assert.near(0, ((result:double() - black) * (255 / (white - black)) - expected):abs():mean(), 0.7)
      end
    end)

    it("takes the smallest pictures", function()
      for _, size in ipairs { { 1, 1 }, { 2, 3 }, { 40, 1 } } do
        assert.are.same({ 3, table.unpack(size) }, md.tensor(run(flat(90, table.unpack(size))):tolist()).shape)
      end
    end)

    if is_hole then return end

    it("leaves alpha and labels alone", function()
      local alpha, mask = md.full({ 1, 64, 96 }, 77, { dtype = "uint8" }), md.Mask(picture[1])
      local result, same = run(md.Image(md.cat { picture, alpha }, { alpha = true }), mask)
      assert.is_true(result.alpha and result:equal(md.cat { run(picture), alpha }))
      assert.are.equal(mask, same)
    end)
  end)
end

describe("weather", function()
  it("needs RGB, but for shadows", function()
    local bands = md.Image(md.full({ 5, 40, 40 }, 200, { dtype = "uint8" }))
    assert_fails(function() A.RandomFog { p = 1 }(bands) end, "A.RandomFog", "needs an RGB picture")
    assert.are.same({ 100, 200 }, A.RandomShadow { num_shadows_limit = 1, p = 1 }(bands):unique():tolist())
  end)

  it("keeps to its region", function()
    local shaded = A.RandomShadow({ 0.2, 0.5, 0.6, 0.9 }, 200, { p = 1 })(flat(200, 50, 100))
    assert.are.same({ { 20, 25, 60, 45 } }, F.masks_to_boxes(shaded:narrow(1, 1, 1):lt(200)):tolist())
    assert_fails(function() A.RandomGravel { gravel_roi = { 0.9, 0, 0.1, 1 } } end, "gravel_roi", "left before right")
  end)

  it("gives a large picture the glare that Albumentations gives it", function()
    local lit = A.RandomSunFlare({ 0.5, 0.5, 0.501, 0.501 }, 60, { method = "physics_based", p = 1 })(flat(0, 400, 600))
    for i, level in ipairs { 254, 245, 229, 185, 106, 41, 19, 15, 14, 13, 13, 12 } do
      assert.near(level, lit[{ 2, 201, 286 + 15 * i }], 3)
    end
  end)

  it("does not let thick snow overflow to black", function()
    local snowy = A.RandomSnow { snow_point_range = 0.9, method = "texture", p = 1 }(flat(200, 40, 40))
    assert.is_true(snowy:amax(1):min() > 210)
  end)

  it("spatters nothing where the noise stays below the threshold", function()
    for _, mode in ipairs { "rain", "mud" } do
      assert.is_true(A.Spatter { mean = 0.2, mode = mode, p = 1 }(flat(90, 20, 30)):equal(flat(90, 20, 30)))
    end
  end)
end)

describe("OverlayElements", function()
  local step = A.OverlayElements { p = 1 }
  local function sticker(height, width) return flat(7, height, width):as_tensor() end
  local function bounds_of(plane) return F.masks_to_boxes(plane:unsqueeze(1))[1]:tolist() end

  it("fits an element into its box, and pastes it and its id through its mask", function()
    local upper_half = md.cat { md.ones { 5, 20 }, md.zeros { 5, 20 } }
    local element = { image = sticker(10, 20), mask = upper_half, mask_id = 3, bbox = { 0.105, 0.2, 0.508, 0.61 } }
    local result = step {
      image = flat(255, 60, 100), mask = md.Mask(md.zeros({ 60, 100 }, { dtype = "uint8" })),
      overlay_metadata = { element },
    }
    assert.are.same({ 10, 12, 50, 24 }, bounds_of(result.image[1]:eq(7)))
    assert.is_true(result.mask:eq(3):equal(result.image[2]:eq(7)))
  end)

  it("lays one without a box anywhere, and no larger than the picture", function()
    local result = step { image = flat(255, 60, 100), overlay_metadata = { image = sticker(10, 300) } }
    assert.are.equal(10 * 100, result.image[1]:eq(7):sum())
  end)

  it("finds its elements untouched by the steps before it", function()
    local pipeline = A.Compose { A.Resize(30, 50), A.InvertImg { p = 1 }, step }
    local result = pipeline { image = flat(255, 60, 100), overlay_metadata = { { image = sticker(10, 20) } } }
    assert.are.equal(10 * 20, result.image[1]:eq(7):sum())
  end)

  it("says what is wrong with its elements", function()
    local function with(element) return function() step { image = flat(0, 9, 9), overlay_metadata = element } end end
    assert_fails(with(nil), "needs the field overlay_metadata")
    assert_fails(with { { mask_id = 1 } }, "overlay_metadata[1]", "image is missing")
    assert_fails(with { image = 3 }, "a picture or a mask")
    assert_fails(with { image = sticker(2, 2), bbox = { 1, 1, 5, 5 } }, "shares of the picture")
  end)
end)
