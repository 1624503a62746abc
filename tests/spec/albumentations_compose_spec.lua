-- The containers of `A`. The expected shares and rows were measured in Albumentations 2.0.8.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local image = support.image(100, 200)
local top_left = T.Pad { 0, 0, -150, -50 }

describe("the steps that run", function()
  local log
  local function step(letter, p)
    return A.Lambda { image = function(picture) log = log .. letter; return picture end, p = p }
  end
  local function assert_shares(expected, pipeline)
    local shares, picture = {}, support.image(2, 2)
    md.seed(1)
    for _ = 1, 1500 do
      log = ""
      pipeline(picture)
      shares[log] = (shares[log] or 0) + 1 / 1500
    end
    for letters, share in pairs(shares) do assert.is_near(expected[letters] or -1, share, 0.04, letters) end
    for letters, share in pairs(expected) do assert.is_near(share, shares[letters] or -1, 0.04, letters) end
  end

  it("in OneOf are weighted by their p, and then always act", function()
    local rare = step("a", 0.1)
    assert_shares({ [""] = 0.5, a = 0.125, b = 0.375 }, A.OneOf { rare, step("b", 0.3) })
    assert_shares({ b = 1 }, A.OneOf { step("a", 0), step("b", 0.3), p = 1 })
    assert.are.equal(0.1, rare.p)
    assert_fails(function() A.OneOf { step("a", 0) } end, "all are 0")
  end)

  it("in a container that OneOf chose keep their own chance", function()
    assert_shares({ [""] = 0.49, a = 0.125, b = 0.125, c = 0.25, d = 0.0125 }, A.OneOf {
      A.Sequential { step("a", 0.5), p = 0.1 }, A.Compose { step("b", 0.5), p = 0.1 },
      A.OneOf { step("c", 0.5), p = 0.1 }, A.SomeOf { step("d", 0.5), p = 0.1 }, p = 1,
    })
  end)

  it("in OneOf may be of `T`, or plain functions", function()
    local flip = A.OneOf { T.RandomHorizontalFlip(0.01), p = 1 }
    for _ = 1, 5 do assert.is_true(flip(image):equal(F.horizontal_flip(image))) end
    assert_shares({ a = 0.2, f = 0.8 },
      A.OneOf { step("a", 0.25), function(picture) log = "f"; return picture end, p = 1 })
  end)

  it("in SomeOf keep their order, and in RandomOrder do not", function()
    local three = { step("a", 0.5), step("b", 1), step("c", 1) }
    assert_shares({ ab = 1 / 6, ac = 1 / 6, b = 1 / 6, c = 1 / 6, bc = 1 / 3 }, A.SomeOf(three, 2))
    assert_shares({ ab = 1 / 12, ba = 1 / 12, ac = 1 / 12, ca = 1 / 12, b = 1 / 6, c = 1 / 6, bc = 1 / 6, cb = 1 / 6 },
      A.RandomOrder(three, 2))
    assert_shares({ bb = 0.25, bc = 0.5, cc = 0.25 }, A.SomeOf { three[2], three[3], n = 2, replace = true })
    assert_shares({ bc = 1 }, A.SomeOf { three[2], three[3], n = 5 })
  end)

  it("in OneOrOther, Sequential and Compose go by p", function()
    assert_shares({ a = 0.2, b = 0.8 }, A.OneOrOther(step("a", 0.5), step("b", 0.5), { p = 0.2 }))
    assert_shares({ [""] = 0.5, a = 0.25, ab = 0.25 }, A.Sequential { step("a", 1), step("b", 0.5) })
    assert_shares({ [""] = 0.7, a = 0.3 }, A.Compose { step("a", 1), p = 0.3 })
    assert_shares({ [""] = 1 }, A.Compose { A.OneOf({}, 1), A.SomeOf {}, A.Compose {} })
  end)
end)

describe("SelectiveChannelTransform", function()
  it("changes only its channels, in every picture", function()
    local step = A.SelectiveChannelTransform { T.RandomInvert(1), channels = { 2, 0 } }
    local first, second, label = step(image, image, 7)
    assert.is_true(first:equal(md.stack { 255 - image[1], image[2], 255 - image[3] }) and second:equal(first))
    assert.are.same({ "Image", 7 }, { md.type(first), label })
  end)

  it("names a channel that is missing, and a result that does not fit", function()
    assert_fails(function() A.SelectiveChannelTransform { A.NoOp(), channels = { 3 } }(image) end, "no channel 3")
    assert_fails(function() A.SelectiveChannelTransform { T.Resize(8) }(image) end, "does not fit back")
  end)
end)

describe("plain boxes", function()
  local function moved(steps, rows, options)
    return A.Compose(steps, A.BboxParams("pascal_voc", options)) { image = image, bboxes = rows }
  end

  for format, rows in pairs {
    pascal_voc = { { 10, 10, 60, 30 }, { 10, 10, 50, 30 } },
    coco = { { 10, 10, 50, 20 }, { 10, 10, 40, 20 } },
    albumentations = { { 0.05, 0.1, 0.3, 0.3 }, { 0.2, 0.2, 1, 0.6 } },
    yolo = { { 0.175, 0.2, 0.25, 0.2 }, { 0.6, 0.4, 0.8, 0.4 } },
  } do
    it("come back as " .. format, function()
      local result = A.Compose { top_left, bbox_params = A.BboxParams(format) } { image = image, bboxes = { rows[1] } }
      assert_close({ rows[2] }, result.bboxes, 1e-9)
    end)
  end

  local function crop(rows, options, more)
    options, more = options or {}, more or {}
    options.format, more.image, more.bboxes = "pascal_voc", image, rows
    return A.Compose { top_left, bbox_params = options }(more)
  end
  local TWO = { { 70, 70, 90, 90, "dog", 1 }, { 10, 10, 60, 30, "cat", 2 } }

  it("take their further columns and label fields along, and leave masks and the input alone", function()
    local given = { names = { "a", "b" }, ids = md.tensor { 5, 6 }, masks = md.ones { 2, 100, 200 }:byte() }
    local result = crop(TWO, { label_fields = { "names", "ids" } }, given)
    assert.are.same({ { 10, 10, 50, 30, "cat", 2 } }, result.bboxes)
    assert.are.same({ { "b" }, { 6 }, { 2, 50, 50 } }, { result.names, result.ids:tolist(), result.masks.shape })
    assert.are.same({ "Tensor", 2, 2 }, { md.type(result.masks), #given.bboxes, #given.names })
  end)

  it("take the fields along that are theirs by name", function()
    local result = crop(TWO, {}, { labels = { 7, 8 }, scores = md.tensor { 1, 2 }, other = { 1, 2 } })
    assert.are.same({ { 8 }, { 2 }, { 1, 2 } }, { result.labels, result.scores:tolist(), result.other })
  end)

  it("are copied by a mirror, while a list of masks keeps its length", function()
    local pad = A.Pad { padding = { 200, 0, 0, 0 }, border_mode = A.BORDER_REFLECT }
    local result = A.Compose { pad, bbox_params = { format = "coco" } } {
      image = image, bboxes = { { 1, 1, 5, 5 } }, masks = { image[1], image[2] },
    }
    assert.are.same({ 2, 2 }, { #result.bboxes, #result.masks })
    assert.is_true(result.masks[2]:equal(result.image[2]))
  end)

  it("stay a tensor, also when there are none", function()
    local kept = crop(md.tensor { { 10, 10, 60, 30, 1 } }).bboxes
    assert.are.same({ "Tensor", "float32", { { 10, 10, 50, 30, 1 } } }, { md.type(kept), kept.dtype, kept:tolist() })
    assert.are.same({ 0, 5 }, crop(md.tensor { { 70, 70, 90, 90, 1 } }).bboxes.shape)
    assert.are.same({ 0, 4 }, crop(md.zeros { 0 }).bboxes.shape)
    assert.are.same({}, crop({}, { label_fields = "names" }, { names = {} }).names)
  end)

  it("are dropped below each limit, and kept at it", function()
    local rows = { { 0, 0, 10, 10 }, { 0, 0, 9, 10 }, { 0, 0, 10, 4 }, { 40, 0, 60, 10 } }
    for limit, case in pairs {
      min_area = { 100, 2 }, min_width = { 10, 3 }, min_height = { 10, 3 }, min_visibility = { 0.51, 3 },
      max_accept_ratio = { 1, 2 },
    } do
      assert.are.equal(case[2], #crop(rows, { [limit] = case[1] }).bboxes, limit)
    end
  end)

  it("are judged after each step, also within containers, unless that is turned off", function()
    local down, up, row = T.Resize { 10, 20 }, T.Resize { 100, 200 }, { { 0, 0, 20, 20 } }
    assert.are.equal(0, #moved({ down, up }, row, { min_area = 50 }).bboxes)
    assert.are.equal(0, #moved({ A.Sequential { down, up, p = 1 } }, row, { min_area = 50 }).bboxes)
    assert.are.equal(0, #moved({ A.Compose { down, up } }, row, { min_area = 50 }).bboxes)
    assert.are.equal(1, #moved({ down, up }, row, { min_area = 50, check_each_transform = false }).bboxes)
  end)

  it("are refused outside the picture or inside out, unless they are to be cut or dropped", function()
    local over, empty = { -5, 10, 40, 30 }, { 30, 10, 20, 30 }
    assert_fails(function() crop { over } end, "row 1 of bboxes", "Set clip")
    assert_fails(function() crop({ empty }, { clip = true }) end, "filter_invalid_bboxes")
    assert.are.same({ { 0, 10, 40, 30 } }, crop({ over }, { clip = true, min_visibility = 0.99 }).bboxes)
    assert.are.same({ { 0, 10, 40, 30 } }, crop({ empty, over }, { filter_invalid_bboxes = true }).bboxes)
    assert.are.equal(1, #crop { { -1e-6, 10, 200.0001, 30 } }.bboxes)
  end)

  it("name what is missing", function()
    assert_fails(function() A.Compose { top_left } { image = image, bboxes = TWO } end, "bbox_params")
    assert_fails(function() crop(TWO, { label_fields = { "names" } }) end, "label_fields names names", "2 rows")
    assert_fails(function() crop { { 1, 2, 3 } } end, "row 1 of bboxes", "4 finite numbers")
    assert_fails(function() crop { { 1, 2, 3, 0 / 0 } } end, "4 finite numbers")
  end)

  it("may stand under further keys, as may pictures and masks", function()
    local result = A.Compose {
      T.RandomHorizontalFlip(1), bbox_params = A.BboxParams("coco"),
      additional_targets = { more = "bboxes", other = "image", regions = "mask" },
    } { image = image, bboxes = {}, more = { { 0, 0, 10, 10 } }, other = image:as_tensor(), regions = image[1] }
    assert.are.same({ { 190, 0, 10, 10 } }, result.more)
    assert.is_true(result.other:equal(result.image) and result.regions:equal(result.image[1]))
  end)
end)

describe("plain points", function()
  local function moved(step, rows, format, options)
    return A.Compose { step, keypoint_params = A.KeypointParams(format, options or {}) } {
      image = image, keypoints = rows,
    }.keypoints
  end

  it("are the indices of pixels, and turn their angles", function()
    assert_close({ 189, 20, 150, 2 }, moved(T.RandomHorizontalFlip(1), { { 10, 20, 30, 2 } }, "xyas"), 1e-6)
    assert_close({ 10, 79, 2, 330 }, moved(T.RandomVerticalFlip(1), { { 10, 20, 2, 30 } }, "xysa"), 1e-6)
    assert_close({ 100.1409, 49.7988, 50 }, moved(T.RandomRotation { 20, 20 }, { { 100, 50, 30 } }, "xya"), 1e-3)
    assert_close({ 20, 189 }, moved(T.RandomHorizontalFlip(1), { { 20, 10 } }, "yx"))
    assert_close({ 189, 20, math.pi - 1 },
      moved(T.RandomHorizontalFlip(1), { { 10, 20, 1 } }, "xya", { angle_in_degrees = false }), 1e-6)
  end)

  it("stay in the middle of their pixel under a resize, which stretches their scale", function()
    assert_close({ 31, 40.5, 6 }, moved(T.Resize { 200, 600 }, { { 10, 20, 2 } }, "xys"), 1e-6)
    assert_close({ 0, 0, 7, 19.5, 9.5, 8 },
      moved(T.Resize { 10, 20 }, { { 0, 0, 7 }, { 199.9, 99.9, 8 } }, "xyz"), 1e-6)
  end)

  it("are dropped off the canvas and in holes, unless they are to be kept", function()
    local rows = { { 10, 20 }, { 49.5, 3 }, { 50, 3 }, { -4, 500 } }
    local hole = T.CoarseDropout(1, { 100, 100 }, { 200, 200 }, { p = 1 })
    assert.are.same({ rows[1], rows[2] }, moved(top_left, rows, "xy"))
    assert.are.same(rows, moved(top_left, rows, "xy", { remove_invisible = false }))
    assert.are.same({}, moved(hole, rows, "xy"))
    assert.are.same({}, moved(top_left, {}, "xyas"))
  end)

  it("that are NaN stay so, or are dropped", function()
    local kept = moved(T.RandomHorizontalFlip(1), { { 0 / 0, 0 / 0 } }, "xy", { remove_invisible = false })[1]
    assert.is_true(kept[1] ~= kept[1] and #moved(top_left, { { 0 / 0, 1 } }, "xy") == 0)
  end)

  it("stay on their pixels at the seams of shuffled tiles", function()
    local picture, rows = md.Image(md.arange(30 * 33):reshape(1, 30, 33):int()), {}
    for i = 0, 30 * 33 - 1 do rows[i + 1] = { i % 33, i // 33 } end
    md.seed(2)
    local result = A.Compose { A.RandomGridShuffle { p = 1 }, keypoint_params = { format = "xy" } } {
      image = picture, keypoints = rows,
    }
    for i, point in ipairs(result.keypoints) do
      assert.are.equal(i - 1, result.image[{ 1, math.tointeger(point[2]) + 1, math.tointeger(point[1]) + 1 }])
    end
    assert.is_true(#result.keypoints == #rows and not result.image:equal(picture))
  end)

  it("are counted apart from boxes", function()
    local result = A.Compose({ top_left }, A.BboxParams("coco", { "kinds" }), A.KeypointParams("xy", { "joints" })) {
      image = image, bboxes = { { 1, 1, 5, 5 } }, kinds = { "a" },
      keypoints = { { 80, 3 }, { 3, 3 } }, joints = { 1, 2 },
    }
    assert.are.same({ { "a" }, { 2 }, { { 3, 3 } } }, { result.kinds, result.joints, result.keypoints })
  end)
end)

describe("a typed sample", function()
  local function target()
    return {
      boxes = support.boxes({ { 70, 70, 90, 90 }, { 10, 10, 60, 30 }, { 1, 1, 5, 5 } }, 100, 200),
      labels = md.tensor { 1, 2, 3 }, masks = md.Mask(md.ones({ 3, 100, 200 }, { dtype = "uint8" })),
    }
  end

  it("loses the objects that left the picture, in all fields", function()
    local _, kept = A.Compose { top_left }(image, target())
    assert.are.same({ { 2, 3 }, 2, "BoundingBoxes" }, { kept.labels:tolist(), #kept.masks, md.type(kept.boxes) })
  end)

  it("is sifted by bbox_params, whatever their format", function()
    local given = target()
    given.names = { "a", "b", "c" }
    local rules = A.BboxParams("yolo", { label_fields = { "names", "absent" }, min_visibility = 0.9 })
    local _, kept = A.Compose { top_left, bbox_params = rules }(image, given)
    assert.are.same({ { 3 }, { "c" } }, { kept.labels:tolist(), kept.names })
  end)

  it("loses loose points, while a pose keeps its slots", function()
    local pipeline, canvas = A.Compose { top_left, keypoint_params = { format = "xy" } }, { canvas_size = { 100, 200 } }
    assert.are.same({ 1, 2 }, select(2, pipeline(image, md.KeyPoints({ { 3, 3 }, { 80, 3 } }, canvas))).shape)
    assert.are.same({ 1, 2, 2 }, select(2, pipeline(image, md.KeyPoints({ { { 3, 3 }, { 80, 3 } } }, canvas))).shape)
  end)

  it("is traced and replayed", function()
    local pipeline = A.Compose { A.OneOf { T.RandomCrop(60), T.RandomRotation(30), p = 1 }, A.GaussNoise() }
    local trace = md.trace(pipeline, image, target())
    assert.are.equal("A.OneOf", trace.steps[1].name)
    assert.is_true(trace:replay(image, target()):equal(trace.output[1]))
  end)
end)

describe("Compose", function()
  it("with a seed repeats its sequence, and leaves the script's stream alone", function()
    local function seeded() return A.Compose { T.RandomCrop(8), seed = 137 } end
    local one, other = seeded(), seeded()
    md.seed(3)
    local first, second, draw = one(image), one(image), math.random()
    md.seed(3)
    assert.are.equal(draw, math.random())
    assert.is_true(other(image):equal(first) and other(image):equal(second) and not first:equal(second))
  end)

  it("takes a plain gray picture, and refuses channels that come last and masks of another size", function()
    local shrink = A.Compose { A.Resize(20, 20) }
    assert.are.same({ 20, 20 }, shrink { image = image[1] }.image.shape)
    assert_fails(function() shrink(image[1]) end, "md.Image(values)")
    assert_fails(function() shrink { image = image:permute(2, 3, 1) } end, "channels come first")
    assert_fails(function() shrink { image = image, mask = image[1]:t() } end, "mask is 200x100", "is_check_shapes")
    assert.is_truthy(A.Compose { A.Resize(20, 20), is_check_shapes = false } { image = image, mask = image[1]:t() })
  end)

  it("has steps that refuse braces around two arguments, and fills that would wrap", function()
    assert_fails(function() A.RandomBrightnessContrast { 0.2, 0.2 } end, "or several arguments")
    assert_fails(function() A.Resize { 256, 256 } end, "A.Resize(a, b)")
    assert.are.same({ 3, 9 }, A.Blur { 3, 9 }.blur_limit)
    for _, step in ipairs { A.CoarseDropout { fill = 300, p = 1 }, A.PixelDropout { drop_value = -1, p = 1 } } do
      assert_fails(function() step(image) end, "does not fit uint8")
    end
  end)

  it("refuses what it cannot honour", function()
    assert_fails(function() A.Compose { A.NoOp(), save_applied_params = true } end, "md.trace")
    assert_fails(function() A.Compose { A.NoOp(), mask_interpolation = A.INTER_LINEAR } end, "DenseMap")
    assert_fails(function() A.Compose { A.NoOp(), additional_targets = { scan = "volume" } } end, 'target "volume"')
    assert_fails(function() A.Compose(A.NoOp(), A.NoOp()) end, "bbox_params must be")
  end)
end)
