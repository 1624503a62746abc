-- What needs no Python. tests/python/test_convert_timm.py holds these transforms to timm's pixels and distributions.
local md = require "moondog"
local support = require "support"
local T = md.transforms

describe("timm's transforms", function()
  before_each(function() md.seed(3) end)

  it("move a mask with its picture", function()
    local mask = md.Mask(support.image(24, 32)[1]:as_tensor())
    local image = md.Image(mask:as_tensor():unsqueeze(1))
    local moves = { "Rotate", "ShearX", "ShearY", "TranslateXRel", "TranslateYRel" }
    for _, step in ipairs {
      T.TimmRandAugment { ops = moves, prob = 1, interpolation = "nearest", fill = 0 },
      T.TimmAutoAugment { "Rotate 1 5, TranslateX 1 0.2", interpolation = "nearest", fill = 0 },
      T.CenterCropOrPad { 30, 20 },
      T.RandomCropOrPad { 20, 40 },
      T.ResizeKeepRatio(17, { interpolation = "nearest-exact", random_aspect_prob = 1 }),
    } do
      local moved, moved_mask = step(image, mask)
      assert.is_false(moved_mask:equal(mask), tostring(step))
      assert.is_true(moved[1]:as_tensor():equal(moved_mask:as_tensor()), tostring(step))
    end
  end)

  it("draw no weighted operation twice", function()
    local image = support.image(4, 4)
    local policy = T.TimmRandAugment { ops = { "Invert", "PosterizeOriginal" }, weights = { 1000, 1 }, prob = 1 }
    for _ = 1, 20 do assert.is_true(policy(image):equal(md.functional.invert(image))) end
  end)

  it("work on gray, on floats and on one pixel", function()
    local policy = T.TimmRandAugment { num_layers = 60, prob = 1, magnitude_std = "uniform", fill = "gray" }
    local floats = md.functional.to_dtype(support.image(9, 9), "float32", true)
    for _, picture in ipairs { support.image(9, 9, 1), floats, support.image(1, 1) } do
      for _, step in ipairs { policy, T.TimmAugMix { fill = 0 }, T.TimmAutoAugment { "GaussianBlurRand 1 9" } } do
        local result = step(picture)
        assert.are.same({ picture.shape, picture.dtype }, { result.shape, result.dtype })
      end
    end
  end)

  it("refuse what they cannot do", function()
    support.assert_fails(function() T.TimmRandAugment { ops = { "Rotat" } } end, "Rotate")
    support.assert_fails(function() T.TimmRandAugment { weights = { 1, 2 } } end, "each of the 15")
    support.assert_fails(function() T.TimmAutoAugment { "Rotate 2" } end, "a chance and a magnitude")
  end)
end)
