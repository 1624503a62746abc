local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional

describe("the helpers for make_params", function()
  local image, boxes = support.image(), support.boxes { 1, 2, 3, 4 }

  it("give sizes", function()
    assert.are.same({ 48, 64 }, { T.query_size { image, boxes } })
    assert.are.same({ 3, 48, 64 }, { T.query_chw { boxes, image } })
    support.assert_fails(function() T.query_size { image, support.image(5, 5) } end, "more than one size")
  end)

  it("find leaves by type", function()
    assert.are.equal(boxes, T.get_bounding_boxes { image, boxes })
    support.assert_fails(function() T.get_keypoints { image, boxes } end, "no KeyPoints")
    assert.is_true(T.has_any({ image, boxes }, "Mask", "BoundingBoxes"))
    assert.is_false(T.has_any({ image, 3 }, "Mask"))
    assert.is_true(T.has_all({ image, boxes }, "Image", "BoundingBoxes"))
    assert.is_false(T.has_all({ image, image }, "Image", "BoundingBoxes"))
    assert.is_true(T.check_type(image, { "Image", "Video" }))
    assert.is_false(T.check_type(3, { "Image" }))
  end)
end)

describe("torchvision's other names", function()
  it("are the same functions", function()
    assert.are.same({ F.horizontal_flip, F.vertical_flip, F.elastic }, { F.hflip, F.vflip, F.elastic_transform })
    assert.are.same({ F.rgb_to_grayscale, F.get_num_channels }, { F.to_grayscale, F.get_image_num_channels })
  end)

  it("say what to write instead, where they are left out", function()
    support.assert_fails(function() return T.ToTensor end, 'T.ToDtype("float32", { scale = true })')
    support.assert_fails(function() return F.resize_image end, "F.resize?")
  end)
end)
