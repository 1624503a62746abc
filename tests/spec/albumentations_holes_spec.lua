-- What the recordings cannot hold of the transforms of `A` that cut holes: labels, masks and errors.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"

local T, F, assert_fails = md.transforms, md.functional, support.assert_fails

local CANVAS = { canvas_size = { 60, 100 } }

local function white() return md.Image(md.full({ 3, 60, 100 }, 255, { dtype = "uint8" })) end
local function boxes_of(rows, format)
  return md.BoundingBoxes(rows, { format = format or "XYXY", canvas_size = { 60, 100 } })
end
local function black_of(picture) return picture[1]:eq(0) end
local function bounds_of(plane) return F.masks_to_boxes(plane:unsqueeze(1))[1]:tolist() end

--- A plane with rectangles: { left, top, right, bottom, id }.
local function painted(...)
  local plane = md.zeros({ 60, 100 }, { dtype = "uint8" })
  for _, r in ipairs { ... } do plane[{ { r[2] + 1, r[4] }, { r[1] + 1, r[3] } }] = r[5] or 1 end
  return plane
end

before_each(function() md.seed(7) end)

describe("rectangular holes", function()
  local STEPS = {
    CoarseDropout = { num_holes_range = 4 }, Erasing = {}, GridDropout = {},
    XYMasking = { num_masks_x = { 2, 2 }, num_masks_y = { 1, 1 }, mask_x_length = { 5, 9 }, mask_y_length = { 5, 9 } },
  }
  for name, given in pairs(STEPS) do
    it("of " .. name .. " hide the same parts of pictures and labels", function()
      given.p, given.fill_mask = 1, 9
      local joints = {}
      for i = 1, 200 do joints[i] = { math.random(0, 99) + 0.5, math.random(0, 59) + 0.5, 2 } end
      local picture, labels = A[name](given)(white(), {
        boxes = boxes_of { { 0, 0, 100, 60 } }, mask = md.Mask(painted()), keypoints = md.KeyPoints({ joints }, CANVAS),
      })
      local hidden = black_of(picture)
      assert.is_true(hidden:any() and hidden:equal(labels.mask:eq(9)))
      assert.near(1 - hidden:double():mean(), F.box_visibility(labels.boxes)[1], 1e-6)
      for _, joint in ipairs(labels.keypoints[1]:tolist()) do
        assert.are.equal(hidden[{ math.ceil(joint[2]), math.ceil(joint[1]) }], joint[3] == 0)
      end
    end)

    it("of " .. name .. " refuse inpainting, with the reason", function()
      assert_fails(function() A[name] { fill = "inpaint_ns" } end, "A." .. name, "no inpainting")
    end)
  end

  it("are those of T.CoarseDropout", function()
    local results = {}
    for i, library in ipairs { A, T } do
      md.seed(3)
      results[i] = library.CoarseDropout { num_holes_range = { 2, 9 }, fill = "random", p = 1 }(white())
    end
    assert.is_true(results[1]:equal(results[2]))
  end)

  it("take a value for each plane of a semantic mask", function()
    local planes = md.Mask(md.stack { painted(), painted() }, { semantic = true })
    local _, mask = A.Erasing { fill_mask = { 3, 4 }, p = 1 }(white(), planes)
    assert.are.same({ 3, 4 }, mask:amax { 2, 3 }:tolist())
    assert_fails(function() A.Erasing { fill_mask = { 3, 4, 5 }, p = 1 }(white(), planes) end, "3 values for 2")
  end)

  it("of GridDropout count across first", function()
    local hidden = black_of(A.GridDropout { holes_number_xy = { 2, 5 }, random_offset = false, p = 1 }(white()))
    assert.are.same({ 0, 0, 90, 45 }, bounds_of(hidden))
  end)

  it("of a fine grid are filled as those of a coarse one", function()
    local function grid(fill)
      return A.GridDropout { unit_size_range = 2, random_offset = false, fill = fill, fill_mask = 1, p = 1 }(
        white(), md.Mask(painted()))
    end
    local x, y = md.coordinates(white())
    local corners = (x % 2 + y % 2):eq(0)
    local picture, mask = grid { 0, 5, 6 }
    assert.is_true(black_of(picture):equal(corners) and picture[3]:eq(6):equal(corners) and mask:eq(1):equal(corners))
    for _, fill in ipairs { "random", "random_uniform" } do
      picture = grid(fill)
      assert.are.equal(255, picture[1][~corners]:min())
      assert.near(127.5, picture[2][corners]:double():mean(), 8)
    end
  end)

  it("of Erasing take the shapes that fit a long picture", function()
    local long = F.resize(white(), { 10, 200 })
    for _ = 1, 20 do assert.near(40, black_of(A.Erasing { p = 1 }(long)):sum(), 8) end
    assert.is_false(black_of(A.Erasing { scale = { 0.9, 1 }, p = 1 }(long)):any())
  end)

  it("of stripes are no longer than the picture", function()
    assert.is_true(black_of(A.XYMasking { num_masks_y = { 1, 1 }, mask_y_length = { 70, 80 }, p = 1 }(white())):all())
  end)
end)

describe("ConstrainedCoarseDropout", function()
  local function halves(given)
    given.hole_height_range, given.hole_width_range, given.p = 0.5, 0.5, 1
    return A.ConstrainedCoarseDropout(given)
  end

  it("cuts around a pixel of each connected region of its classes", function()
    local mask = md.Mask(painted({ 10, 10, 20, 30 }, { 20, 10, 30, 30, 2 }, { 70, 40, 78, 48 }, { 40, 0, 60, 60, 3 }))
    local reached = painted()
    for _ = 1, 150 do
      local hidden = black_of(halves { mask_indices = { 1, 2 } }(white(), mask))
      assert.are.equal(10 * 10 + 4 * 4, hidden:sum())
      reached = reached | hidden
    end
    assert.are.same({ 5, 5, 79, 49 }, bounds_of(reached))
  end)

  it("cuts within the boxes that have its labels", function()
    local boxes = boxes_of({ { 10, 10, 20, 10 }, { 50, 20, 40, 30 } }, "XYWH")
    for _, case in ipairs { { md.tensor { 4, 7 }, 7 }, { { 4, 7 }, 7.0 }, { { "cat", "dog" }, "dog" } } do
      local picture, target = halves { bbox_labels = { case[2] } }(white(), { boxes = boxes, class_labels = case[1] })
      assert.are.equal(20 * 15, black_of(F.crop(picture, 20, 50, 30, 40)):sum())
      assert.are.same({ 1, 0.75 }, F.box_visibility(target.boxes):tolist())
    end
  end)

  it("finds the labels of a call by names", function()
    local pipeline = A.Compose({ halves { bbox_labels = { "dog" } } },
      { bbox_params = A.BboxParams("pascal_voc", { label_fields = { "kinds" } }) })
    local bboxes = { { 0, 0, 8, 8 }, { 50, 20, 90, 50 } }
    local result = pipeline { image = white(), bboxes = bboxes, kinds = { "cat", "dog" } }
    assert.are.equal(20 * 15, black_of(result.image):sum())
  end)

  it("says what it lacks", function()
    local boxes, by_label = boxes_of { { 10, 10, 20, 20 } }, halves { bbox_labels = "dog" }
    assert_fails(A.ConstrainedCoarseDropout, "needs mask_indices or bbox_labels")
    assert_fails(function() halves { mask_indices = 1 }(white()) end, "no semantic mask")
    assert_fails(function() by_label(white(), { boxes = boxes }) end, "a label for each of the 1 boxes")
    assert_fails(function() by_label(white(), { boxes = boxes, labels = md.tensor { 3 } }) end, "has no number")
  end)
end)

describe("MaskDropout", function()
  it("drops connected regions of one class, which may touch by a corner", function()
    local u_shape = { { 0, 0, 2, 10 }, { 8, 0, 10, 10 }, { 2, 8, 8, 10 } }
    local mask = md.Mask(painted({ 50, 0, 55, 5 }, { 55, 5, 60, 10 }, { 60, 5, 63, 10, 2 }, table.unpack(u_shape)))
    local areas = {}
    for _ = 1, 30 do
      local picture, result = A.MaskDropout { fill_mask = 9, p = 1 }(white(), mask)
      assert.is_true(black_of(picture):equal(result:eq(9)))
      areas[black_of(picture):sum()] = true
    end
    assert.are.same({ [15] = true, [50] = true, [52] = true }, areas)
    assert.are.equal(0, select(2, A.MaskDropout { max_objects = { 5, 9 }, p = 1 }(white(), mask)):max())
  end)

  it("drops all that a flood from one pixel reaches, in a tangled mask", function()
    for _ = 1, 10 do
      local tangle = md.rand(60, 100):lt(0.42)
      local hidden = black_of(A.MaskDropout { p = 1 }(white(), md.Mask(tangle:byte())))
      local flood = painted()
      flood[hidden:nonzero()[1]:tolist()] = 1
      repeat
        local before = flood:sum()
        flood = F.dilate(flood) * tangle
      until flood:sum() == before
      assert.is_true(hidden:equal(flood:bool()))
    end
  end)

  it("covers boxes and points", function()
    local _, target = A.MaskDropout { p = 1 }(white(), {
      mask = md.Mask(painted { 10, 10, 20, 20 }), boxes = boxes_of { { 10, 10, 30, 20 } },
      keypoints = md.KeyPoints({ { { 15, 15, 2 }, { 25, 15, 2 } } }, CANVAS),
    })
    assert.are.same({ { 20, 10, 30, 20 } }, target.boxes:tolist())
    assert.are.same({ { { 15, 15, 0 }, { 25, 15, 2 } } }, target.keypoints:tolist())
  end)

  it("drops an object that has a mask of its own, with all of its box", function()
    local masks = md.Mask(md.stack { painted(), painted({ 10, 10, 20, 20 }, { 30, 30, 40, 40 }) })
    local picture, target = A.MaskDropout { p = 1 }(white(),
      { masks = masks, boxes = boxes_of { { 50, 0, 60, 9 }, { 10, 10, 40, 40 } } })
    assert.is_true(black_of(picture):equal(masks[2]:bool()))
    assert.are.equal(0, target.masks:max())
    assert.are.same({ 1, 0 }, F.box_visibility(target.boxes):tolist())
  end)

  it("leaves a sample without objects, and refuses one without a mask", function()
    assert.is_true(A.MaskDropout { p = 1 }(white(), md.Mask(painted())):equal(white()))
    assert_fails(function() A.MaskDropout { p = 1 }(white()) end, "found no mask")
    assert_fails(function() A.MaskDropout { fill = "inpaint_telea" } end, "no inpainting")
  end)
end)

describe("PixelDropout", function()
  it("drops the same pixels of all pictures and masks", function()
    for _, per_channel in ipairs { false, true } do
      local first, second, mask = A.PixelDropout(0.3, per_channel, 0, 5, 1)(white(), white(), md.Mask(painted()))
      assert.is_true(first:equal(second) and black_of(first):equal(mask:eq(5)))
      assert.are.equal(not per_channel, first[1]:equal(first[2]))
    end
  end)

  it("draws one colour where drop_value is false", function()
    local picture = A.PixelDropout { dropout_prob = 1, drop_value = false, p = 1 }(white())
    assert.is_true(picture:amin { 2, 3 }:equal(picture:amax { 2, 3 }) and picture:min() < picture:max())
  end)
end)
