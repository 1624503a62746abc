-- The rows of the tables in docs/torchvision.md, where moondog differs on purpose.
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local close = support.assert_close

local function points(rows, height, width) return md.KeyPoints(rows, { canvas_size = { height, width } }) end
local function white(height, width) return md.Image(md.full({ 1, height, width }, 255, { dtype = "uint8" })) end

local function rotated(row, clamping_mode)
  return md.BoundingBoxes(row, { format = "CXCYWHR", canvas_size = { 100, 100 }, clamping_mode = clamping_mode })
end

local function corners_of(boxes)
  return F.convert_bounding_box_format(boxes, { new_format = "XYXYXYXY" }):as_tensor():reshape { 4, 2 }
end

local function assert_encloses(box, corners)
  local x, y, width, height, angle = table.unpack(box:tolist()[1])
  local cos, sin = math.cos(math.rad(angle)), math.sin(math.rad(angle))
  for _, corner in ipairs(corners:tolist()) do
    assert.is_true(math.abs((corner[1] - x) * cos - (corner[2] - y) * sin) <= width / 2 + 1e-3)
    assert.is_true(math.abs((corner[1] - x) * sin + (corner[2] - y) * cos) <= height / 2 + 1e-3)
  end
end

describe("unlike in torchvision,", function()
  it("normalize gives a plain tensor for an Image", function()
    assert.are.equal("Tensor", md.type(T.Normalize({ 0.5 }, { 0.5 })(md.Image(md.ones { 1, 2, 2 }))))
  end)

  it("every plain tensor of three dimensions is an image where there is no Image", function()
    local first, second, table_of_two = T.Resize { 2, 3 }(md.ones { 3, 8, 8 }, md.ones { 2, 1, 8, 8 }, md.ones { 8, 2 })
    assert.are.same({ { 3, 2, 3 }, { 2, 1, 2, 3 }, { 8, 2 } }, { first.shape, second.shape, table_of_two.shape })
  end)

  it("no boxes are 0 x 4", function() assert.are.same({ 0, 4 }, support.boxes {}.shape) end)

  it("a bare fill stays out of masks", function()
    local image, mask = T.Pad(1, 114)(white(1, 1), md.Mask { { 7 } })
    assert.are.same({ 114, 0 }, { image[{ 1, 1, 1 }], mask[{ 1, 1 }] })
    image, mask = T.Pad(1, { Image = 114, Mask = 255 })(white(1, 1), md.Mask { { 7 } })
    assert.are.same({ 114, 255 }, { image[{ 1, 1, 1 }], mask[{ 1, 1 }] })
  end)

  it("SanitizeBoundingBoxes filters every field of the object", function()
    local kept = T.SanitizeBoundingBoxes() {
      boxes = support.boxes { { 0, 0, 0, 0 }, { 1, 1, 9, 9 } },
      keypoints = points({ { { 1, 1 } }, { { 2, 2 } } }, 48, 64),
      labels = md.tensor { 3, 4 }, area = { 0, 64 }, iscrowd = md.tensor { 1, 0 }, scores = md.PerInstance { 5, 6 },
    }
    close({ 2, 2, 4, 64, 0, 6 }, { kept.keypoints, kept.labels, kept.area, kept.iscrowd, kept.scores })
  end)

  it("Grayscale, RandomGrayscale and RGB convert a Video", function()
    local video = md.Video(md.stack { support.image(4, 5), support.image(4, 5) })
    close(F.rgb_to_grayscale(video), T.Grayscale()(video))
    close(F.rgb_to_grayscale(video, 3), T.RandomGrayscale(1)(video))
    assert.are.same({ 2, 3, 4, 5 }, T.RGB()(T.Grayscale()(video)).shape)
  end)

  it("points are continuous", function()
    close({ 90, 20 }, F.horizontal_flip(points({ { 10, 20 } }, 100, 100)))
    close({ 10, 80 }, F.vertical_flip(points({ { 10, 20 } }, 100, 100)))
  end)

  it("points have a visibility and sides", function()
    local pose = md.KeyPoints({ { { 50, 5, 2 }, { 10, 50, 2 }, { 70, 50, 1 } } },
      { canvas_size = { 100, 100 }, flip_pairs = { { 2, 3 } } })
    close({ 50, 5, 2, 30, 50, 1, 90, 50, 2 }, F.horizontal_flip(pose))
    close({ 0, 2, 1 }, F.crop(pose, 10, 0, 90, 100)[{ 1, {}, 3 }])
  end)

  it("a mask is resized where the picture is, unless nearest is asked for", function()
    local columns = md.Mask(md.arange(9):reshape { 1, 9 })
    close({ 1, 4, 7 }, T.Resize { 1, 3 }(columns))
    close({ 0, 3, 6 }, T.Resize({ 1, 3 }, "nearest")(columns))
  end)

  it("masks_to_boxes encloses the whole pixel", function()
    local masks = md.zeros({ 1, 9, 9 }, { dtype = "uint8" })
    masks[{ 1, 6, 6 }] = 1
    close({ 5, 5, 6, 6 }, F.masks_to_boxes(masks))
  end)

  it("no masks can be padded by reflection", function()
    assert.are.same({ 0, 7, 9 }, F.pad(md.Mask(md.zeros { 0, 5, 7 }), 1, { padding_mode = "reflect" }).shape)
  end)

  it("rotate with expand gives labels the picture's canvas", function()
    for _, options in ipairs { { expand = true }, { expand = true, center = { 3, 40 } } } do
      local size = { F.get_size(F.rotate(support.image(), 33, options)) }
      for _, labels in ipairs { support.boxes { 1, 2, 3, 4 }, support.boxes {}, points({}, 48, 64) } do
        assert.are.same(size, F.rotate(labels, 33, options).canvas_size)
      end
    end
  end)

  it("center_crop pads boxes as it pads the picture", function()
    local padded = F.center_crop(white(4, 4), { 7, 11 })
    close(F.masks_to_boxes(md.Mask(padded)), F.center_crop(support.boxes({ 0, 0, 4, 4 }, 4, 4), { 7, 11 }))
  end)

  it("a crop wholly above the picture is zeros of the size asked for", function()
    assert.are.same({ { { 0, 0, 0 }, { 0, 0, 0 } } }, F.crop(white(4, 4), -9, -9, 2, 3):tolist())
  end)

  it("white on white leaves no seam, with any interpolation", function()
    for _, interpolation in ipairs { "bilinear", "bicubic" } do
      assert.are.equal(255, F.rotate(white(20, 20), 30, { interpolation = interpolation, fill = 255 }):min())
    end
  end)

  it("a box with no area does not get one from a turn", function()
    close({ 0 }, F.box_area(F.rotate(support.boxes { 30, 10, 30, 40 }, 45)))
  end)

  it("a resize to one column filters each row", function()
    local rows = md.Image(md.arange(4):reshape { 1, 4, 1 } * md.ones { 1, 4, 6 })
    close(F.resize(rows, { 3, 6 })[{ {}, {}, 1 }], F.resize(rows, { 3, 1 }), 1e-5)
  end)

  it("elastic keeps the fractions of points", function()
    close({ 2.25, 3.5 }, F.elastic(points({ { 2.25, 3.5 } }, 8, 8), md.zeros { 1, 8, 8, 2 }), 1e-6)
  end)

  it("ScaleJitter takes the height first", function()
    assert.are.same({ 1, 20, 40 }, T.ScaleJitter({ 20, 40 }, { 1, 1 })(white(10, 20)).shape)
  end)

  it("the policies move labels with the pixels", function()
    local image = F.pad(white(16, 16), 24)
    for _, policy in ipairs { T.RandAugment(), T.AutoAugment(), T.TrivialAugmentWide(), T.AugMix() } do
      md.seed(1)
      local moved = 0
      for _ = 1, 40 do
        local _, mask, centre = policy(image, md.Mask(image), points({ { 30, 28 } }, 64, 64))
        local x, y = centre[{ 1, 1 }], centre[{ 1, 2 }]
        if x ~= 30 or y ~= 28 then moved = moved + 1 end
        local is_inside = math.min(x, y) >= 0 and math.max(x, y) < 64
        if is_inside then assert.are.equal(255, mask[{ 1, math.floor(y) + 1, math.floor(x) + 1 }]) end
      end
      assert.is_true(moved > 0)
    end
  end)

  it("a rotated box encloses its corners after a shear, a stretch or a perspective, at any angle", function()
    for _, step in ipairs {
      function(labels) return F.affine(labels, 0, { 0, 0 }, 1, { 25, -10 }) end,
      function(labels) return F.resize(labels, { 60, 170 }) end,
      function(labels) return F.perspective(labels, { coefficients = { 1, 0.2, 0, 0, 1, 0, 0.003, -0.002 } }) end,
    } do
      for angle = -170, 180, 25 do
        local box = rotated({ 50, 50, 30, 12, angle }, false)
        assert_encloses(step(box), step(points(corners_of(box), 100, 100)))
      end
    end
  end)

  it("a soft clamp near an axis keeps the angle and what is visible", function()
    local box = rotated({ 95, 50, 40, 10, 3 }, "soft")
    local clamped = F.clamp_bounding_boxes(box)
    assert.near(3, clamped[{ 1, 5 }], 1e-3)
    assert.near(25.3, clamped[{ 1, 3 }], 0.1)
    assert_encloses(clamped, corners_of(box)[md.tensor { 1, 4 }])
  end)

  it("a rotated box is sanitized by its own sides", function()
    local _, keep = F.sanitize_bounding_boxes(rotated { { 30, 60, 20, 0.2, 40 }, { 30, 60, 20, 2, 40 } })
    assert.are.same({ false, true }, keep:tolist())
  end)
end)
