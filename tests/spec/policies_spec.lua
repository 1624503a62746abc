local md = require "moondog"
local support = require "support"
local T = md.transforms

describe("the learned policies", function()
  it("have 25 pairs each, of edits that exist and have a level if they need one", function()
    local edits, image = support.internal("moondog.transforms.policies.edits"), support.image(8, 8)
    local ranges = edits.ranges { shear = 0.3, x = 2, y = 2, angle = 30, change = 0.9, bits = { 8, 4 } }
    for _, policy in pairs(support.internal("moondog.transforms.policies.learned")) do
      assert.are.equal(25, #policy)
      for _, pair in ipairs(policy) do
        local drawn = {}
        for name, level in pair:gmatch("(%a+) [%d.]+ ?(%d?)") do
          assert.are.equal(ranges[name] ~= nil, level ~= "", pair)
          drawn[#drawn + 1] = edits.draw(ranges, name, tonumber(level), 10)
        end
        assert.are.equal(2, #drawn, pair)
        assert.are.same(image.shape, edits.apply({ interpolation = "nearest" }, image, drawn).shape)
      end
    end
  end)
end)

describe("RandAugment", function()
  it("refuses a magnitude beyond its levels", function()
    support.assert_fails(function() T.RandAugment { magnitude = 31 } end, "below num_magnitude_bins")
  end)

  it("writes neither colours nor a bare fill into masks", function()
    md.seed(1)
    local mask, seen = md.Mask(md.full({ 48, 64 }, 3, { dtype = "uint8" })), {}
    for _ = 1, 40 do
      local _, moved = T.RandAugment { fill = 200, interpolation = "bilinear" }(support.image(), mask)
      for _, id in ipairs(support.flatten(moved)) do seen[id] = true end
    end
    assert.are.same({ [0] = true, [3] = true }, seen)
  end)
end)

describe("AugMix", function()
  it("gives each picture of a batch shares of its own, and keeps the type", function()
    md.seed(2)
    local image = support.image(16, 16)
    local mixed = T.AugMix { severity = 10 }(md.Image(md.stack { image, image }))
    assert.are.same({ "Image", "uint8", { 2, 3, 16, 16 } }, { md.type(mixed), mixed.dtype, mixed.shape })
    assert.is_true(mixed[1]:ne(mixed[2]):any())
  end)

  it("treats the frames of a clip alike", function()
    md.seed(2)
    local image = support.image(16, 16)
    local mixed = T.AugMix { severity = 10 }(md.Video(md.stack { image, image }))
    support.assert_close(mixed[1], mixed[2])
  end)

  it("has shares that sum to 1, however uneven", function()
    local black_and_white = md.Image(md.ones { 1, 4, 4 })
    for _, alpha in ipairs { 1e-9, 0.3, 1, 1e6 } do
      local shares = support.internal("moondog.pipeline.random").dirichlet(alpha, 3)
      assert.near(1, shares[1] + shares[2] + shares[3], 1e-12)
      local mixed = T.AugMix { alpha = alpha }(black_and_white)
      assert.is_true(mixed:ge(0):all() and mixed:le(1):all())
    end
  end)
end)
