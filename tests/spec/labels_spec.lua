local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local close, fails = support.assert_close, support.assert_fails

local CANVAS = { 100, 100 }

local function boxes(rows, format, options)
  options = options or {}
  options.format, options.canvas_size = format or "XYXY", CANVAS
  return md.BoundingBoxes(rows, options)
end

local function disc(x, y, radius)
  local ring = {}
  for i = 1, 360 do ring[i] = { x + radius * math.cos(math.rad(i)), y + radius * math.sin(math.rad(i)) } end
  return md.Polygons({ { ring } }, { canvas_size = CANVAS })
end

describe("boxes", function()
  it("move alike in every format", function()
    local step = T.Compose { T.RandomHorizontalFlip(1), T.Pad { -15, 5, 0, -20 }, T.Resize { 170, 170 } }
    for _, format in ipairs { "XYXY", "XYWH", "CXCYWH" } do
      local moved = step(F.convert_bounding_box_format(boxes { { 60, 20, 90, 90 } }, nil, format))
      assert.are.equal(format, moved.format)
      close({ 0, 50, 50, 170 }, F.convert_bounding_box_format(moved, nil, "XYXY"), 1e-4)
    end
    for _, format in ipairs { "XYWHR", "CXCYWHR", "XYXYXYXY" } do
      local given = F.convert_bounding_box_format(boxes({ { 40, 50, 20, 10, 30 } }, "CXCYWHR"), nil, format)
      close({ 60, 50, 20, 10, -30 }, F.convert_bounding_box_format(F.horizontal_flip(given), nil, "CXCYWHR"), 1e-3)
    end
  end)

  it("are clamped as their mode says", function()
    local function clamped(mode)
      return F.clamp_bounding_boxes(boxes({ { 0, 50, 60, 20, 30 } }, "CXCYWHR", { clamping_mode = mode }))
    end
    local function leftmost(box)
      return F.convert_bounding_box_format(box, nil, "XYXYXYXY"):reshape { 4, 2 }:amin(1)[1]
    end
    close({ 0, 50, 60, 20, 30 }, clamped(false))
    close({ 30 + 10 * math.tan(math.rad(30)), 20, 30 }, clamped("soft")[{ 1, { 3, 5 } }], 1e-3)
    assert.is_true(leftmost(clamped("soft")) < -1)
    close({ 0 }, { leftmost(clamped("hard")) }, 1e-3)
    assert.is_nil(T.SetClampingMode(false)(clamped("hard")).clamping_mode)
  end)

  it("stay empty once a crop has left them out", function()
    local gone = F.crop(boxes { { 0, 10, 20, 60 } }, 0, 30, 70, 70)
    close({ 0 }, F.box_area(F.rotate(gone, 20)))
  end)

  it("are not dropped for the rounding of a clamp", function()
    md.seed(1)
    local rows = {}
    for i = 1, 200 do rows[i] = { math.random() * 90, math.random() * 90, 200, 200 } end
    for _, format in ipairs { "XYWH", "CXCYWH" } do
      assert.are.equal(200, #F.sanitize_bounding_boxes(F.clamp_bounding_boxes(boxes(rows, format))))
    end
  end)

  it("are measured", function()
    local three = boxes { { 0, 0, 10, 10 }, { 5, 0, 15, 10 }, { 50, 50, 40, 40 } }
    close({ 100, 100, 0 }, F.box_area(three))
    close({ 1, 1 / 3, 0 }, F.box_iou(boxes({ { 5, 5, 10, 10 } }, "CXCYWH"), three), 1e-6)
    close({ 6 }, F.box_area(md.tensor { { 1, 1, 2, 3 } }, "xywh"))
    local square, diamond = boxes({ { 50, 50, 2, 2, 0 } }, "CXCYWHR"), boxes({ { 50, 50, 2, 2, 45 } }, "CXCYWHR")
    close({ math.sqrt(0.5) }, F.box_iou(square, diamond), 1e-6)
    close({ 2, 3 }, F.nms(three, md.tensor { 0.5, 0.9, 0.1 }, 0.3))
    close({ 1, 2, 3 }, F.nms(three, md.tensor { 1, 1, 1 }, 0.4))
    close({}, F.nms(boxes {}, md.tensor {}, 0.4))
    fails(function() F.nms(three, md.tensor { 1, 2 }, 0.5) end, "a score for each of 3 boxes")
    fails(function() F.nms(three, md.tensor { 1, 0 / 0, 2 }, 0.5) end, "score 2 is NaN")
  end)

  it("enclose the pixels of masks", function()
    for _, dtype in ipairs { "uint8", "bool", "int64" } do
      local masks = md.zeros({ 3, 9, 130 }, { dtype = dtype })
      masks[{ 1, 6, 6 }], masks[{ 2, 2, 70 }], masks[{ 2, 9, 130 }] = 1, 1, 1
      close({ 5, 5, 6, 6, 69, 1, 130, 9, 0, 0, 0, 0 }, F.masks_to_boxes(masks))
    end
  end)
end)

describe("a disc that turns by 45 degrees", function()
  local turn, box = T.RandomRotation { 45, 45 }, boxes { { 30, 30, 70, 70 } }

  it("keeps its box when that is refitted", function()
    local step = T.Compose { turn, T.RefitBoundingBoxes() }
    close({ 30, 30, 70, 70 }, step { boxes = box, polygons = disc(50, 50, 20) }.boxes, 0.01)
    close({ 30, 30, 70, 70 }, step { boxes = box, masks = F.polygons_to_masks(disc(50, 50, 20)) }.boxes, 1)
    close({ 3200 }, F.box_area(step { boxes = box }.boxes), 0.01)
  end)

  it("keeps it by the ellipse rule", function()
    close({ 30, 30, 70, 70 }, turn(T.SetRotateMethod("ellipse")(box)), 1e-4)
  end)
end)

describe("refitting", function()
  it("does not bring back the box of an object that is hidden whole", function()
    local hole = T.CoarseDropout { hole_height_range = { 100, 100 }, hole_width_range = { 100, 100 }, p = 1 }
    local target = { boxes = boxes { { 30, 30, 70, 70 } }, polygons = disc(50, 50, 20) }
    close({ 0 }, F.box_area(T.Compose { hole, T.RefitBoundingBoxes() }(target).boxes))
    close({ 30, 30, 70, 70 }, F.refit_bounding_boxes(boxes { { 0, 0, 0, 0 } }, target.polygons), 0.01)
  end)

  it("empties the box of an outline that is gone, and keeps that of an object which never had one", function()
    local target = {
      boxes = boxes { { 0, 0, 60, 60 }, { 0, 0, 60, 60 } },
      polygons = md.Polygons({ { { 0, 0, 60, 0, 0, 60 } }, {} }, { canvas_size = CANVAS }),
    }
    close({ 0, 0, 0, 0, 0, 0, 20, 20 }, T.Compose { T.Pad { -40, -40, 0, 0 }, T.RefitBoundingBoxes() }(target).boxes)
  end)
end)

describe("visibility", function()
  it("is counted over the whole pipeline", function()
    local target = { boxes = boxes { { 0, 0, 51, 51 }, { 40, 60, 60, 80 } }, labels = { "corner", "half" } }
    local moved = T.Compose { T.Pad { -50, -50, 0, 0 }, T.Resize(200), T.Pad(9), T.RandomHorizontalFlip(1) }(target)
    close({ 1 / 51 ^ 2, 0.5 }, F.box_visibility(moved.boxes), 1e-7)
    assert.are.same({ "corner", "half" }, T.SanitizeBoundingBoxes()(moved).labels)
    assert.are.same({ "half" }, T.SanitizeBoundingBoxes { min_visibility = 0.5 }(moved).labels)
    close({ 0, 0.25 }, F.box_visibility(F.crop(moved.boxes, 0, 0, 89, 218):clone()) * md.tensor { 0, 1 }, 1e-7)
  end)

  it("stays with its box through selecting, joining, converting and wrapping", function()
    local cut = F.crop(boxes { { 0, 0, 20, 20 }, { 5, 0, 25, 20 }, { 50, 0, 60, 9 } }, 0, 10, 90, 90)
    close({ 0.75, 0.5 }, F.box_visibility(md.select_instances(cut, { 2, 1 })))
    close({ 0.5, 0.75, 1, 0.5, 0.75, 1 }, F.box_visibility(md.concat_instances { cut, cut }))
    close({ 0.5, 0.75, 1 }, F.box_visibility(F.convert_bounding_box_format(cut, nil, "CXCYWH")))
    close({ 1, 0.5 }, F.box_visibility(md.wrap(cut[md.tensor { 3, 1 }], cut)))
    close({ 0.5, 0.75, 1 }, F.box_visibility(md.wrap(cut + 1, cut)))
  end)
end)

describe("key points", function()
  local pose = md.KeyPoints({ { { 50, 10, 2 }, { 0, 20, 1 }, { 70, 30, 2 } } },
    { canvas_size = CANVAS, flip_pairs = { { 2, 3 } } })

  it("swap sides under any mirroring, and under no turn", function()
    close({ 50, 10, 2, 30, 30, 2, 100, 20, 1 }, F.horizontal_flip(pose))
    close({ 50, 90, 2, 70, 70, 2, 0, 80, 1 }, F.vertical_flip(pose))
    close(F.rotate(pose, 180), F.vertical_flip(F.horizontal_flip(pose)), 1e-4)
    local corners = { { 0, 0 }, { 100, 0 }, { 100, 100 }, { 0, 100 } }
    local mirrored = { corners[2], corners[1], corners[4], corners[3] }
    close(F.horizontal_flip(pose), F.perspective(pose, corners, mirrored), 1e-3)
    local counted = md.arange(0, 100)
    close(F.horizontal_flip(pose), F.remap(pose, (99 - counted):unsqueeze(1), counted:unsqueeze(2)), 1e-3)
  end)

  it("keep their slot and lose their visibility off the canvas", function()
    local cropped = F.crop(pose, 0, 10, 50, 50)
    close({ 40, 10, 2, -10, 20, 0, 60, 30, 0 }, cropped)
    close({ 2, 0, 0 }, F.pad(cropped, 20)[{ 1, {}, 3 }])
    assert.are.equal(1, #F.sanitize_keypoints(cropped))
    assert.are.equal(0, #F.sanitize_keypoints(F.crop(pose, 50, 0, 50, 50)))
  end)
end)

describe("classes that swap in a mirror", function()
  local swap, flip = T.SwapMirroredClasses { { 1, 2 } }, T.RandomHorizontalFlip(1)
  local target = { boxes = boxes { { 0, 0, 9, 9 }, { 9, 9, 20, 20 } }, labels = md.tensor { 1, 3 } }

  it("swap once for each mirroring", function()
    close({ 1, 3 }, swap(target).labels)
    close({ 2, 3 }, swap(swap(flip(target))).labels)
    close({ 1, 3 }, swap(T.RandomVerticalFlip(1)(flip(target))).labels)
    close({ 1, 3, 2, 3 }, swap(md.concat_instances { target, flip(target) }).labels)
    close({ 1, 3 }, target.labels)
  end)

  it("swap in semantic masks", function()
    local mask = md.Mask({ { 1, 2, 2, 3 } }, { dtype = "uint8" })
    close({ 1, 2, 2, 3 }, swap(mask))
    close({ 3, 1, 1, 2 }, swap(swap(T.Pad(0)(flip(mask)))))
  end)

  it("refuse a mosaic of semantic masks of which only some are mirrored", function()
    local mask = md.Mask(md.ones { 8, 8 })
    local mosaic = T.Mosaic(8, { center_range = { 1, 1 }, draw = function() return mask end })
    support.assert_fails(function() swap(T.Resize(4)(mosaic(flip(mask)))) end, "only some parts")
    assert.are.equal(64, swap(mosaic(swap(flip(mask)))):eq(2):sum())
  end)

  it("must be distinct", function()
    fails(function() T.SwapMirroredClasses { { 1, 2 }, { 2, 3 } } end, "names 2 twice")
  end)
end)

describe("crops that look at labels", function()
  local image = support.image(100, 100)
  before_each(function() md.seed(5) end)

  it("RandomIoUCrop keeps some object, and zeroes those whose centre it leaves out", function()
    local crop, dropped = T.RandomIoUCrop { sampler_options = { 0.1 } }, 0
    local given = boxes { { 5, 5, 45, 45 }, { 55, 55, 95, 95 } }
    local centres = md.KeyPoints({ { 25, 25 }, { 75, 75 } }, { canvas_size = CANVAS })
    for _ = 1, 50 do
      local cropped, moved, points = crop(image, given, centres)
      local height, width = F.get_size(cropped)
      for i, point in ipairs(points:tolist()) do
        local inside = point[1] > 0 and point[1] < width and point[2] > 0 and point[2] < height
        assert.are.equal(inside, moved[i]:sum() > 0)
        dropped = dropped + (inside and 0 or 1)
      end
      assert.is_true(moved:sum() > 0)
    end
    assert.is_true(dropped > 0)
  end)

  it("RandomIoUCrop ends when no region can do", function()
    local crop = T.RandomIoUCrop { sampler_options = { 0.9 }, trials = 2 }
    assert.are.same(image.shape, crop(image, boxes { { 1, 1, 2, 2 } }).shape)
    assert.are.same(image.shape, crop(image, boxes {}).shape)
    fails(function() crop(image) end, "no BoundingBoxes")
  end)

  it("BBoxSafeRandomCrop cuts no box, unless it may erode", function()
    local given, widths, least = boxes { { 20.5, 30, 40, 50 }, { 60, 40, 70.5, 80 } }, {}, 1
    for _ = 1, 50 do
      local cropped, moved = T.BBoxSafeRandomCrop()(image, given)
      close({ 1, 1 }, F.box_visibility(moved))
      widths[cropped.shape[3]] = true
      least = math.min(least, F.box_visibility(select(2, T.BBoxSafeRandomCrop(0.3)(image, given))):min())
    end
    assert.is_not_nil(next(widths, (next(widths))))
    assert.is_true(least < 1 and least > 0.2)
    assert.are.same(image.shape, T.BBoxSafeRandomCrop()(image, boxes {}).shape)
  end)

  it("ClassBalancedCrop finds the places where classes meet", function()
    for _, dtype in ipairs { "uint8", "int64" } do
      local mask = md.Mask(md.zeros(CANVAS, { dtype = dtype }))
      mask[{ {}, { 51, 100 } }], mask[{ { 1, 100 }, { 1, 20 } }] = 7, 255
      for _ = 1, 20 do
        local _, cropped = T.ClassBalancedCrop(20, { trials = 200 })(image, mask)
        assert.is_true(math.min(cropped:eq(0):sum(), cropped:eq(7):sum()) >= 100)
      end
      assert.are.same({ 3, 100, 20 }, T.ClassBalancedCrop { 500, 20 }(image, mask).shape)
    end
    fails(function() T.ClassBalancedCrop(20)(image) end, "no semantic Mask")
  end)
end)
