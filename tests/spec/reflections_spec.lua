-- A border that shows the picture again gives each copy of an object labels of its own.
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local CANVAS = { 40, 60 }
local ON_CANVAS = { canvas_size = CANVAS }
local RECTANGLES = { { 3, 4, 13, 12 }, { 24, 16, 36, 24 }, { 46, 27, 57, 37 } }
local REPEATING = { "reflect", "reflect_101", "wrap" }

--- Red has each object's class, green its left half, and blue 255.
local function painted()
  local image, outlines, joints = md.Image(md.zeros({ 3, 40, 60 }, { dtype = "uint8" })), {}, {}
  image[3] = 255
  for class, r in ipairs(RECTANGLES) do
    image[{ 1, { r[2] + 1, r[4] }, { r[1] + 1, r[3] } }] = class
    image[{ 2, { r[2] + 1, r[4] }, { r[1] + 1, (r[1] + r[3]) // 2 } }] = 1
    outlines[class] = { { r[1], r[2], r[3], r[2], r[3], r[4], r[1], r[4] } }
    joints[class] = { { r[1] + 2.5, r[2] + 3.5, 2 }, { r[3] - 2.5, r[2] + 3.5, 2 } }
  end
  local polygons = md.Polygons(outlines, ON_CANVAS)
  return image, {
    boxes = support.boxes(RECTANGLES, 40, 60), polygons = polygons, masks = F.polygons_to_masks(polygons),
    keypoints = md.KeyPoints(joints, { canvas_size = CANVAS, flip_pairs = { { 1, 2 } } }),
    labels = md.tensor { 1, 2, 3 }, area = { 80, 96, 110 }, per_instance_names = { "a", "b", "c" },
  }
end

--- Moves the picture right by `pixels`, onto a canvas that is wider by twice that.
local function widen(pixels, mode)
  return T.ShiftScaleRotate(0, 0, 0, { output_size = { 40, 60 + 2 * pixels }, border_mode = mode, p = 1 })
end

local function steps(mode)
  local function with(options)
    options.border_mode, options.interpolation, options.p = mode, "nearest", 1
    return options
  end
  return {
    T.ShiftScaleRotate(with { shift_limit = 0.3, scale_limit = { -0.3, 0 }, output_size = { 70, 90 } }),
    T.ShiftScaleRotate(with { shift_limit = 0.3, shear = 10, perspective = 0.002 }),
    T.GridDistortion(with { distort_limit = { 0.2, 0.6 }, normalized = false }),
    T.OpticalDistortion(with { distort_limit = { 1, 1.5 } }),
  }
end

--- Every painted pixel is in one mask of its class, and the other fields agree with that mask.
local function assert_on_markers(image, target)
  local classes, covered = image[1], md.zeros(image[1].shape, { dtype = "int64" })
  local tight, drawn = F.masks_to_boxes(target.masks), F.polygons_to_masks(target.polygons)
  for row, class in ipairs(target.labels:tolist()) do
    local mask = target.masks[row]:ne(0)
    covered = covered + mask
    assert.is_true((mask & classes:ne(class)):sum() <= 1)
    assert.is_true(row <= 3 or mask:any())
    assert.are.equal(("abc"):sub(class, class), target.per_instance_names[row])
    assert.near(mask:sum(), target.area[row], 12)
    assert.is_true((drawn[row]:ne(0) ~ mask):sum() <= 14)
    if mask:sum() > 20 then assert_close(tight[row], target.boxes[row], 2.5) end
    local is_mirrored = support.internal("moondog.core").internal.box_history(target.boxes)[row][2] == 1
    for joint, point in ipairs(target.keypoints[row]:tolist()) do
      local at = { math.max(math.ceil(point[2]), 1), math.max(math.ceil(point[1]), 1) } -- edges are on the canvas
      if point[3] > 0 then
        assert.are.equal(class, classes[at])
        assert.are.equal((joint == 1) ~= is_mirrored and 1 or 0, image[2][at])
      end
    end
  end
  assert.is_true(covered:ne(classes:ne(0):long()):sum() <= 1)
end

describe("a border that repeats", function()
  for _, mode in ipairs(REPEATING) do
    it(("puts all labels on their pixels: %s"):format(mode), function()
      for seed, step in ipairs(steps(mode)) do
        md.seed(seed)
        local copies = 0
        for _ = 1, 4 do
          local image, target = step(painted())
          assert_on_markers(image, target)
          assert_close({ 1, 2, 3 }, target.labels:narrow(1, 1, 3))
          assert.are.equal(255, image[3]:min())
          copies = copies + #target.labels - 3
        end
        assert.is_true(copies > 0)
      end
    end)

    it(("passes the audit, also within a user's step: %s"):format(mode), function()
      for seed, step in ipairs(steps(mode)) do
        md.seed(seed)
        assert.are.same({}, md.audit(T.Compose { step }, painted()).findings)
        assert.are.same({}, md.audit(T.Compose { function(...) return step(...) end }, painted()).findings)
      end
    end)
  end

  it("passes the audit where boxes are larger than the markers of an object and its copy", function()
    local image = md.Image(md.zeros({ 3, 120, 160 }, { dtype = "uint8" }))
    local polygons = md.Polygons({ { { 4, 30, 70, 30, 4, 90 } } }, { canvas_size = { 120, 160 } })
    local target = { boxes = F.polygons_to_boxes(polygons), polygons = polygons }
    for angle = -40, 40, 10 do
      local step = T.ShiftScaleRotate(0, { -0.5, -0.5 }, { angle, angle }, { border_mode = "reflect", p = 1 })
      assert.are.same({}, md.audit(T.Compose { function(...) return step(...) end }, image, target).findings)
    end
  end)

  it("makes only the copies that are shown, after the originals", function()
    for mode, copies in pairs {
      reflect = { { 0, 4, 7, 12 }, { 73, 27, 80, 37 } }, reflect_101 = { { 0, 4, 8, 12 }, { 72, 27, 80, 37 } },
      wrap = { { 0, 27, 7, 37 }, { 73, 4, 80, 12 } },
    } do
      local _, target = widen(10, mode)(painted())
      assert_close({ { 13, 4, 23, 12 }, { 34, 16, 46, 24 }, { 56, 27, 67, 37 }, copies }, target.boxes)
      assert_close(mode == "wrap" and { 1, 2, 3, 3, 1 } or { 1, 2, 3, 1, 3 }, target.labels)
    end
    assert.are.equal(3, #select(2, widen(2, "reflect")(painted())).labels)
  end)

  it("marks the mirrored copies, for SwapMirroredClasses", function()
    local swap = T.SwapMirroredClasses { { 1, 7 } }
    assert_close({ 1, 2, 3, 7, 3 }, select(2, swap(widen(10, "reflect")(painted()))).labels)
    assert_close({ 1, 2, 3, 3, 1 }, select(2, swap(widen(10, "wrap")(painted()))).labels)
    local mask = md.Mask(painted()[1])
    assert_fails(function() swap(widen(10, "reflect")(mask)) end, "no border that reflects")
    assert.is_true(F.warp(mask, { -1, 0, 70, 0, 1, 0 }, { padding_mode = "wrap" }).mirrored)
  end)

  it("samples class masks and dense maps as the picture", function()
    local image = painted()
    for _, mode in ipairs(REPEATING) do
      local result, maps = widen(30, mode)(image, { mask = md.Mask(image[1]), depth = md.DenseMap(image[1]:float()) })
      assert_close(result[1], maps.mask)
      assert_close(result[1], maps.depth)
    end
  end)

  it("keeps the objects of each table apart", function()
    local points = md.KeyPoints({ { 2, 5 }, { 30, 5 }, { -4, 5 }, { 58, 9 } }, ON_CANVAS)
    local found = widen(10, "reflect") {
      image = painted(), boxes = support.boxes(RECTANGLES, 40, 60), labels = { "a", "b", "c" }, area = { 40, 48, 55 },
      spots = { points = points, scores = { 1, 2, 3, 4 } },
    }
    assert.are.same({ "a", "b", "c", "a", "c" }, found.labels)
    assert_close({ 40, 48, 55, 28, 35 }, found.area, 1e-4)
    assert_close({ { 12, 5 }, { 40, 5 }, { 6, 5 }, { 68, 9 }, { 8, 5 }, { 72, 9 } }, found.spots.points)
    assert.are.same({ 1, 2, 3, 4, 1, 4 }, found.spots.scores)
  end)

  it("takes labels by position, plain masks, and no objects", function()
    local image, target = painted()
    local _, boxes, labels = widen(10, "reflect")(image, target.boxes, target.labels)
    assert.are.equal(5, #boxes)
    assert_close({ 1, 2, 3, 1, 3 }, labels)
    local _, plain = widen(10, "reflect")(image, { masks = target.masks:as_tensor(), labels = target.labels })
    assert.are.same({ "Tensor", 5, 5 }, { md.type(plain.masks), #plain.masks, #plain.labels })
    assert.are.equal(0, #select(2, widen(10, "wrap")(image, support.boxes({}, 40, 60))))
  end)

  it("copies a lone skeleton whole, with pairs of its own", function()
    local pose = md.KeyPoints({ { 2, 5, 2 }, { 20, 5, 2 } }, { canvas_size = CANVAS, flip_pairs = { { 1, 2 } } })
    local both = widen(10, "reflect")(pose)
    assert_close({ { 12, 5, 2 }, { 30, 5, 2 }, { -10, 5, 0 }, { 8, 5, 2 } }, both)
    assert.are.same({ { 1, 2 }, { 3, 4 } }, both.flip_pairs)
  end)

  it("refuses fields that it cannot place, and too many copies", function()
    local image, target = painted()
    target.weights = { 1, 2, 3 }
    assert_fails(function() widen(10, "reflect")(image, target) end, "value 2.weights", "md.PerInstance")
    local listed = { boxes = target.boxes, masks = { md.Mask(image[1]), md.Mask(image[1]), md.Mask(image[1]) } }
    assert_fails(function() widen(10, "reflect")(image, listed) end, "value 2.masks", "N x H x W")
    assert_fails(function() widen(200000, "wrap")(target.boxes) end, "more than 4096 times")
    local crowd = md.KeyPoints(md.rand(2000, 2) * 40, ON_CANVAS)
    assert_fails(function() widen(300, "wrap")(crowd) end, "more than 10000 copies")
  end)
end)

describe("a replicated border", function()
  it("moves objects as a constant one does, also those at the edge", function()
    local boxes = support.boxes({ 0, 4, 13, 12 }, 40, 60)
    local masks = F.polygons_to_masks(md.Polygons({ { { 0, 4, 13, 4, 13, 12, 0, 12 } } }, ON_CANVAS))
    local _, target = widen(10, "replicate")(painted(), { boxes = boxes, masks = masks })
    assert_close({ 10, 4, 23, 12 }, target.boxes)
    assert_close(target.boxes, F.masks_to_boxes(target.masks))
  end)
end)
