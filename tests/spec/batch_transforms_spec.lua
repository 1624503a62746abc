-- Transforms across the pictures of a batch, and across the frames of a video.
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

before_each(function() md.seed(1) end)

for _, name in ipairs { "CutMix", "MixUp" } do
  describe(name, function()
    -- Channel c of a picture is 1 if that is its class, so each channel's mean is the truth about a label.
    local labels = md.tensor { 2, 0, 1, 0 }
    local one_hot = md.tensor({ { 0, 0, 1 }, { 1, 0, 0 }, { 0, 1, 0 }, { 1, 0, 0 } }, { dtype = "float32" })
    local batch = md.Image(one_hot:reshape { 4, 3, 1, 1 } * md.ones { 4, 3, 10, 14 })
    local step = T[name] { num_classes = 3 }

    it("gives each class the share that it has of the pixels", function()
      local shares = {}
      for round = 1, 30 do
        local mixed, probabilities = step(batch, labels)
        assert.are.same({ "Image", "float32", { 4, 3 } }, { md.type(mixed), probabilities.dtype, probabilities.shape })
        assert_close(mixed:reshape { 4, 3, -1 }:mean(3), probabilities, 1e-5)
        shares[round] = probabilities[1][1] -- the last picture comes before the first
      end
      assert.is_true(md.tensor(shares):std() > 0.1)
    end)

    it("takes probabilities, videos and a table", function()
      local sample = T[name]() { clip = md.Video(md.stack({ batch, batch }, 2)), labels = one_hot, path = "a" }
      assert.are.same({ "Video", "a" }, { md.type(sample.clip), sample.path })
      assert_close(sample.clip:mean(2):reshape { 4, 3, -1 }:mean(3), sample.labels, 1e-5)
    end)

    it("keeps uint8, and leaves a batch of one as it is", function()
      local image = md.Image(support.image(10, 14):unsqueeze(1))
      local mixed, probabilities = step(image, md.tensor { 1 })
      assert.are.equal("uint8", mixed.dtype)
      assert_close(image, mixed)
      assert_close({ 0, 1, 0 }, probabilities, 1e-6)
    end)

    it("refuses what it would leave with wrong labels", function()
      assert_fails(function() T[name]()(batch, labels) end, name, "num_classes")
      assert_fails(function() step(batch, md.tensor { 0, 1, 3, 0 }) end, "label 3 is 3")
      assert_fails(function() step(batch, md.tensor { 0, 1 }) end, "a batch of 2")
      assert_fails(function() step(batch, md.ones { 4, 5 }) end, "num_classes is 3")
      assert_fails(function() step(md.Image(batch[1]), labels) end, "a batch of 4")
      assert_fails(function() step { batch, md.Mask(md.zeros { 4, 10, 14 }), labels = labels } end, "Mask")
    end)
  end)
end

describe("LinearTransformation", function()
  local step = T.LinearTransformation(md.tensor { { 0, 2.0 }, { 1, 0 } }, md.tensor { 1, 3.0 })

  it("centres and multiplies each picture of a batch", function()
    local result = step(md.Image { { { { 2, 7.0 } } }, { { { 1, 3 } } } })
    assert.are.same({ "Image", { 2, 1, 1, 2 } }, { md.type(result), result.shape })
    assert_close({ 4, 2, 0, 0 }, result)
  end)

  it("refuses sizes that do not fit", function()
    assert_fails(function() step(support.image()) end, "pictures of 2 values")
    assert_fails(function() T.LinearTransformation(md.ones { 2, 3 }, md.ones { 2 }) end, "D x D")
  end)
end)

describe("UniformTemporalSubsample", function()
  local video = md.Video(md.arange(10):reshape { 10, 1, 1, 1 })

  it("keeps the first and the last frame, and repeats frames when there are too few", function()
    assert_close({ 0, 3, 6, 9 }, T.UniformTemporalSubsample(4)(video))
    assert_close({ 0 }, F.uniform_temporal_subsample(video, 1))
    assert_close({ 0, 0, 0, 1 }, F.uniform_temporal_subsample(video[{ { 1, 2 } }], 4))
  end)

  it("passes images by, and refuses a tensor with no frames", function()
    local image = support.image(2, 2)
    assert.are.equal(image, (T.UniformTemporalSubsample(2)(image, video)))
    assert_fails(function() F.uniform_temporal_subsample(md.zeros { 3, 2, 2 }, 2) end, "T, C, H, W")
  end)
end)
