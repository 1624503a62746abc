-- The flips, resizes, crops, pads and tiles of `A`: their labels and errors, which the recordings do not hold.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"

local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local HEIGHT, WIDTH = 48, 64
local CANVAS = { canvas_size = { HEIGHT, WIDTH } }
local RECTANGLES = { { 8.0, 6, 26, 20 }, { 36, 26, 56, 42 } }

--- Two rectangles with every kind of label. The picture's red is 100 times the class, which is the object's number.
local function rectangles()
  local rings, points = {}, {}
  for i, b in ipairs(RECTANGLES) do
    rings[i], points[i] = { { b[1], b[2], b[3], b[2], b[3], b[4], b[1], b[4] } }, { { b[1] + 5.5, b[2] + 4.5, 2 } }
  end
  local polygons = md.Polygons(rings, CANVAS)
  local masks = F.polygons_to_masks(polygons)
  local classes = masks[1] + masks[2] * 2
  return md.Image(md.stack { classes * 100, classes * 0, classes * 0 }), {
    boxes = support.boxes(RECTANGLES, HEIGHT, WIDTH), polygons = polygons, masks = masks, mask = md.Mask(classes),
    keypoints = md.KeyPoints(points, CANVAS), labels = md.tensor { 1, 2 },
  }
end

--- Holds each label to the pixels of its object.
local function assert_aligned(picture, target)
  local classes, covered = (picture[1] / 100):round(), md.zeros(target.mask.shape, { dtype = "bool" })
  assert.is_true(classes:ne(target.mask):float():mean() < 0.03)
  for i, class in ipairs(target.labels:tolist()) do
    local own = target.masks[i]:ne(0)
    covered = covered | own
    if own:sum() > 4 then
      assert.is_true(target.mask[own]:eq(class):all())
      assert_close(F.masks_to_boxes(target.masks)[i], target.boxes[i], 1.01)
      if target.polygons then assert_close(F.polygons_to_boxes(target.polygons)[i], target.boxes[i], 1.01) end
    end
    local x, y, seen = table.unpack(target.keypoints[i][1]:tolist())
    local pixel = { math.min(math.floor(y) + 1, classes:size(1)), math.min(math.floor(x) + 1, classes:size(2)) }
    if seen > 0 then assert.are.equal(class, target.mask[pixel]) end
  end
  assert.is_true(covered:ne(target.mask:ne(0)):float():mean() < 0.005)
end

--- The {left, top, right, bottom} of each of many crops.
local function windows(step, fields)
  local x, y = md.coordinates(md.zeros(HEIGHT, WIDTH))
  local found, sample = {}, fields or {}
  sample.image = md.Image(md.stack { x + 0 * y, y + 0 * x })
  for i = 1, 400 do
    local crop = step(sample).image
    found[i] = { crop[{ 1, 1, 1 }], crop[{ 2, 1, 1 }], crop[{ 1, 1, -1 }] + 1, crop[{ 2, -1, 1 }] + 1 }
  end
  return { md.tensor(found):amin(1):tolist(), md.tensor(found):amax(1):tolist() }
end

local STEPS = {
  HorizontalFlip = {}, VerticalFlip = {}, TimeReverse = {}, Transpose = {}, D4 = {}, SquareSymmetry = {},
  RandomRotate90 = {},
  Resize = { height = 37, width = 90, interpolation = A.INTER_LANCZOS4 },
  LongestMaxSize = { max_size = { 50, 90 }, area_for_downscale = "image" },
  SmallestMaxSize = { max_size = 70, interpolation = A.INTER_NEAREST },
  RandomScale = { scale_limit = 0.3 },
  CenterCrop = { height = 60, width = 40, pad_if_needed = true },
  RandomCrop = { height = 30, width = 80, pad_if_needed = true, pad_position = "random" },
  Crop = { x_min = 12, y_min = 9, x_max = 70, y_max = 35, pad_if_needed = true },
  CropAndPad = { percent = { -0.3, 0.3 } },
  RandomCropFromBorders = { crop_left = 0.4, crop_bottom = 0.4 },
  RandomResizedCrop = { size = { 60, 60 } },
  RandomSizedCrop = { min_max_height = { 20, 60 }, size = { 50, 70 } },
  Pad = { padding = { 30, 2, 15, 12 } },
  PadIfNeeded = { min_height = 70, min_width = 100, position = "random" },
  BBoxSafeRandomCrop = { erosion_rate = 0.3 },
  RandomSizedBBoxSafeCrop = { height = 50, width = 50 },
  AtLeastOneBBoxRandomCrop = { height = 24, width = 24, erosion_factor = 0.5 },
  RandomCropNearBBox = {},
  CropNonEmptyMaskIfExists = { height = 20, width = 30 },
  RandomGridShuffle = { grid = { 3, 5 } },
  Morphological = { scale = { 3, 5 }, operation = "erosion" },
  Mosaic = { target_size = { 60, 80 }, cell_shape = { 50, 50 } },
}
local INPUTS = { RandomCropNearBBox = { "cropping_bbox", { 10, 10, 50, 40 } }, Mosaic = { "mosaic_metadata", {} } }

local function make(name, more)
  local arguments = { p = 1 }
  for _, given in ipairs { STEPS[name], more } do
    for key, value in pairs(given) do arguments[key] = value end
  end
  return A[name](arguments)
end

local function with_input(name, target)
  if INPUTS[name] then target[INPUTS[name][1]] = INPUTS[name][2] end
  return target
end

describe("every transform of frames", function()
  for name in pairs(STEPS) do
    it(name .. " keeps labels on their pixels, and passes the audit", function()
      for seed = 1, 4 do
        md.seed(seed)
        local image, target = rectangles()
        assert_aligned(make(name)(image, with_input(name, target)))
        assert.are.same({}, md.audit(make(name), image, target).findings)
      end
    end)

    it(name .. " takes any dtype, clips and tiny pictures", function()
      local fixed = name == "AtLeastOneBBoxRandomCrop" or name == "CropNonEmptyMaskIfExists"
      local step = make(name, fixed and { height = 1, width = 1 } or {})
      for _, picture in ipairs {
        support.image(1, 1, 1), support.image(2, 3, 5), F.to_dtype(support.image(20, 30), "uint16", true),
        md.Video(md.rand(2, 3, 20, 30)),
      } do
        local sample = with_input(name, { image = picture })
        sample.cropping_bbox = sample.cropping_bbox and { 0, 0, 2, 2 }
        local result = step(sample).image
        assert.are.same({ picture.dtype, picture:size(-3) }, { result.dtype, result:size(-3) })
        assert.is_true(result:max() >= 0)
      end
    end)
  end
end)

describe("a border", function()
  for _, name in ipairs { "CenterCrop", "RandomCrop", "Crop", "CropAndPad", "Pad", "PadIfNeeded" } do
    it("of " .. name .. " labels the objects that it shows again", function()
      for mode = A.BORDER_REFLECT, A.BORDER_REFLECT_101 do
        md.seed(mode)
        assert_aligned(make(name, { border_mode = mode })(rectangles()))
      end
    end)
  end

  it("of T.PadIfNeeded does so too", function()
    local picture, target = T.PadIfNeeded(48, 128, { position = "top_left", border_mode = "reflect" })(rectangles())
    assert.are.same({ 1, 2, 1, 2 }, target.labels:tolist())
    assert_aligned(picture, target)
  end)

  it("has fill_mask only in class masks", function()
    local _, target = A.Pad(2, 0, 255)(rectangles())
    assert.are.same({ 255, 0 }, { target.mask[{ 1, 1 }], target.masks[{ 1, 1, 1 }] })
  end)
end)

describe("A.CropAndPad", function()
  it("leaves a pixel between cuts that would meet", function()
    assert.are.same({ { 0, 35, 64, 36 }, { 0, 35, 64, 36 } },
      windows(A.CropAndPad { px = { -60, 0, -20, 0 }, keep_size = false }))
  end)

  it("mixes numbers, ranges and choices", function()
    assert.are.same({ { 1, 2, 64, 44 }, { 9, 2, 64, 46 } },
      windows(A.CropAndPad { px = { -2, 0, { -4, -1 }, { -1, -5, -9 } }, keep_size = false }))
  end)
end)

describe("the crops that look at labels", function()
  local function boxed() return { boxes = support.boxes({ { 20, 12, 40, 22 } }, HEIGHT, WIDTH) } end
  before_each(function() md.seed(1) end)

  it("hold all boxes", function()
    assert.are.same({ { 0, 0, 40, 22 }, { 20, 12, 64, 48 } }, windows(A.BBoxSafeRandomCrop(), boxed()))
  end)

  it("hold one box, lie within it, or touch it", function()
    assert.are.same({ { 10, 12, 40, 17 }, { 19, 16, 49, 21 } }, windows(A.AtLeastOneBBoxRandomCrop(5, 30), boxed()))
    assert.are.same({ { 11, 8, 21, 13 }, { 39, 21, 49, 26 } }, windows(A.AtLeastOneBBoxRandomCrop(5, 10, 1), boxed()))
  end)

  it("shift the edges of a given box, and use that up", function()
    local step = A.RandomCropNearBBox { max_part_shift = { 0.1, 0.2 } }
    for _, box in ipairs { { 20, 12, 40, 22 }, md.tensor { 20, 12, 40, 22 }, boxed().boxes } do
      assert.are.same({ { 16, 11, 36, 21 }, { 24, 13, 44, 23 } }, windows(step, { cropping_bbox = box }))
    end
    assert.is_nil(A.RandomCropNearBBox { p = 0 } { image = rectangles(), cropping_bbox = { 1, 1, 9, 9 } }.cropping_bbox)
    assert_fails(function() step(rectangles()) end, "cropping_bbox must be one box")
    assert_fails(function() step { image = rectangles(), cropping_bbox = { 70, 0, 80, 9 } } end, "has no area")
  end)

  it("show a pixel of the mask that is not ignored", function()
    local planes = md.zeros({ 2, HEIGHT, WIDTH }, { dtype = "uint8" })
    planes[{ 1, 21, 31 }], planes[{ 2, 41, 61 }] = 1, 7
    local expected = { { 26, 17, 31, 21 }, { 30, 20, 35, 24 } }
    assert.are.same(expected, windows(A.CropNonEmptyMaskIfExists(4, 5, { 7 }), { mask = md.Mask(planes:amax(1)) }))
    assert.are.same(expected, windows(A.CropNonEmptyMaskIfExists(4, 5, nil, { 1 }), { masks = md.Mask(planes) }))
    assert.are.same({ { 0, 0, 60, 45 }, { 4, 3, 64, 48 } },
      windows(A.CropNonEmptyMaskIfExists(45, 60), { mask = md.Mask(planes[1] * 0) }))
  end)
end)

describe("A.RandomGridShuffle", function()
  it("is noticed when it is given the picture alone", function()
    local careless = T.Compose { function(image, target) return A.RandomGridShuffle(3, 1)(image), target end }
    assert_fails(function() careless(rectangles()) end, "moved the picture")
  end)

  it("keeps every pixel, and the area of every object", function()
    md.seed(2)
    local image, target = rectangles()
    target.area = F.box_area(target.boxes)
    local _, moved = A.RandomGridShuffle({ 5, 7 }, 1)(image, target)
    assert_close(target.area, moved.area, 1e-3)
    assert.is_true(F.polygons_to_masks(moved.polygons):equal(moved.masks))
    local ids = md.arange(0, 11 * 13):reshape(1, 11, 13)
    local shuffled = A.RandomGridShuffle({ 3, 4 }, 1)(md.Image(ids)):flatten():tolist()
    assert.are_not.same(ids:flatten():tolist(), shuffled)
    table.sort(shuffled)
    assert.are.same(ids:flatten():tolist(), shuffled)
  end)
end)

describe("A.Morphological", function()
  it("gives bare boxes what masks would give them", function()
    for _, operation in ipairs { "dilation", "erosion" } do
      for _, scale in ipairs { { 2, 3 }, 4, { 6, 6 }, { 15, 15 } } do
        local step, image, target = A.Morphological(scale, operation, 1), A.Crop(0, 8, 64, 43)(rectangles())
        local _, fitted = step(image, target)
        assert_close(F.masks_to_boxes(fitted.masks), fitted.boxes, 0)
        assert_close(fitted.boxes, select(2, step(image, target.boxes)), 0)
      end
    end
  end)

  it("grows rotated boxes", function()
    local boxes = md.BoundingBoxes({ 30.0, 24, 20, 10, 30 }, { format = "CXCYWHR", canvas_size = { HEIGHT, WIDTH } })
    assert_close({ 30, 24, 27, 17, 30 }, A.Morphological({ 7, 7 }, "dilation", 1)(boxes), 1.5)
  end)

  it("makes masks of polygons, also when it does not act", function()
    local image, target = rectangles()
    local _, result = A.Morphological { p = 1e-9 }(image, { polygons = target.polygons })
    assert.is_true(result.masks:equal(target.masks))
  end)
end)

describe("A.Mosaic", function()
  local function flat(level) return md.Image(md.full({ 1, 40, 60 }, level, { dtype = "uint8" })) end
  local FIXED = { target_size = 100, cell_shape = 100, center_range = 0.3, p = 1 }

  it("gives its own sample the largest cell, and each other one a cell", function()
    local result = A.Mosaic(FIXED) { image = flat(1), mosaic_metadata = { { image = flat(2) }, { image = flat(4) } } }
    local function at(y, x) return result.image[{ 1, y, x }] end
    assert.are.same({ 1, 1, 7 }, { at(1, 1), at(70, 70), at(70, 71) + at(71, 70) + at(71, 71) })
    assert.is_nil(result.mosaic_metadata)
  end)

  it("pads a picture that it contains", function()
    local step = A.Mosaic({ 1, 1 }, 60, 60, { fit_mode = "contain", fill = 9, fill_mask = 255, p = 1 })
    local result = step { image = flat(1), mask = md.Mask(flat(2)[1]), mosaic_metadata = {} }
    assert.are.same({ 9, 1, 255, 2 },
      { result.image[{ 1, 10, 1 }], result.image[{ 1, 11, 1 }], result.mask[{ 51, 1 }], result.mask[{ 50, 1 }] })
  end)

  it("lets no point stray into another cell", function()
    local points = md.KeyPoints({ { 10.0, 10 }, { 50, 10 } }, { canvas_size = { 40, 60 } })
    local step = A.Mosaic({ 1, 2 }, { 40, 80 }, 40, { p = 1 })
    local result = step { image = flat(1), points = points, mosaic_metadata = {} }
    assert.are.same({ { 10, 10 }, { -1, -1 }, { 50, 10 }, { -1, -1 } }, result.points:tolist())
  end)

  it("reads the plain labels of the others as A.Compose reads the sample's", function()
    local function labelled(level)
      local points = { { 20, 20 }, { 5, 5 } }
      return { image = flat(level), bboxes = { { 0, 0, 60, 40 } }, names = { level }, keypoints = points }
    end
    local sample = labelled(1)
    sample.mosaic_metadata = { labelled(2), labelled(3), labelled(4) }
    local result = A.Compose({ A.Mosaic(FIXED) }, A.BboxParams("coco", { "names" }), A.KeypointParams "xy")(sample)
    assert.are.same({ 4, 2 }, { #result.bboxes, #result.keypoints })
    for i, box in ipairs(result.bboxes) do
      assert.is_true(F.crop(result.image, box[2], box[1], box[4], box[3]):eq(result.names[i]):all())
    end
  end)

  it("draws from the data set", function()
    local folder, remove = support.folder()
    for level = 1, 6 do md.write_image(flat(level * 10), ("%s/%d.png"):format(folder, level)) end
    local levels, recipe = 0, folder .. "/mosaic.lua"
    support.write(recipe, 'return require("moondog.albumentations").Mosaic(2, 50, 50, { p = 1 })')
    for batch in md.loader(folder, recipe, { batch_size = 1, workers = 1 }):batches() do
      levels = math.max(levels, batch:max() - batch:min())
    end
    remove()
    assert.is_true(levels >= 10)
    assert_fails(function() A.Mosaic(FIXED)(flat(1)) end, "has no other samples")
  end)
end)

describe("wrong arguments", function()
  it("are refused with the reason", function()
    local image = rectangles()
    for reason, attempt in pairs {
      ["Set pad_if_needed"] = function() A.RandomCrop(49, 9)(image) end,
      ["Put A.PadIfNeeded before it"] = function() A.CropNonEmptyMaskIfExists(9, 65)(image) end,
      ["x_max must be above x_min"] = function() A.Crop(9, 0, 9, 9) end,
      ["either px or percent"] = function() A.CropAndPad() end,
      ["either max_size"] = function() A.SmallestMaxSize() end,
      ["either min_height or pad_height_divisor"] = function() A.PadIfNeeded(64, 64, 32, 32) end,
      ["a third class"] = function() A.Resize(9, 9, { area_for_downscale = "image_mask" }) end,
      ["more than 1"] = function() A.RandomCropFromBorders(0.6, 0.6) end,
      ["must fit in the grid"] = function() A.Mosaic { cell_shape = 100 } end,
    } do
      assert_fails(attempt, reason)
    end
  end)
end)
