local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local close, fails = support.assert_close, support.assert_fails

local ON_CANVAS = { canvas_size = { 48, 64 } }

--- Three objects in every kind of field. The second is too thin.
local function make_target()
  local outlines = md.Polygons(
    { { { 1, 1, 9, 1, 9, 9 } }, { { 20, 5, 20.5, 5, 20, 30 } }, { { 30, 10, 60, 10, 30, 40 } } }, ON_CANVAS)
  return {
    boxes = F.polygons_to_boxes(outlines),
    polygons = outlines,
    masks = F.polygons_to_masks(outlines),
    keypoints = md.KeyPoints({ { { 8, 2, 2 } }, { { 20, 6, 2 } }, { { 35, 15, 0 } } }, ON_CANVAS),
    labels = md.tensor { 1, 2, 3 },
    area = { 32, 6, 450 },
    iscrowd = md.tensor { false, false, true },
    extra = { scores = md.PerInstance { 0.25, 0.5, 0.75 } },
    regions = md.Mask(md.zeros { 48, 64 }),
    layers = md.Mask(md.zeros { 3, 48, 64 }, { semantic = true }),
    colour = md.PerImage { 9, 8, 7 },
    id = 17,
  }
end

local function assert_holds(target, positions)
  local whole = make_target()
  whole.scores, target.scores = whole.extra.scores, target.extra.scores
  for _, name in ipairs { "boxes", "polygons", "masks", "keypoints", "labels", "area", "iscrowd", "scores" } do
    local function rows(field) return md.type(field) and field:tolist() or field end
    local all, expected = rows(whole[name]), {}
    for i, position in ipairs(positions) do expected[i] = all[position] end
    assert.are.equal(md.type(whole[name]), md.type(target[name]), name)
    assert.are.same(expected, rows(target[name]), name)
  end
  assert.are.same({ { 48, 64 }, { 3, 48, 64 }, { 3 }, 17 },
    { target.regions.shape, target.layers.shape, target.colour.shape, target.id })
end

describe("select_instances", function()
  it("takes flags or indices, as tensors or lists", function()
    local target = make_target()
    assert_holds(md.select_instances(target, F.box_area(target.boxes):ge(64)), { 1, 3 })
    assert_holds(md.select_instances(target, { false, true, false }), { 2 })
    assert_holds(md.select_instances(target, md.tensor { -1, 1, 1 }), { 3, 1, 1 })
    assert_holds(md.select_instances(target, {}), {})
    assert_holds(target, { 1, 2, 3 })
  end)

  it("refuses what does not fit", function()
    local target = make_target()
    fails(function() md.select_instances(target, { true }) end, "1 flags for 3 objects")
    fails(function() md.select_instances(target, { 0 }) end, "count from 1")
    fails(function() md.select_instances(target, { 1.5 }) end, "a boolean for each object")
    fails(function() md.select_instances({ id = 1 }, { 1 }) end, "no field")
    target.area = { 1, 2 }
    fails(function() md.select_instances(target, { 1 }) end, "differ in length", "area has 2", "boxes has 3")
  end)

  it("gives the same masks when it reaches under pending steps", function()
    for _, fill in ipairs { 0, { 1, 2, 3 } } do
      local function pending()
        return F.pad(F.rotate(F.horizontal_flip(F.resize(F.crop(make_target().masks, 2, 3, 40, 50), 70)), 9), 3, fill)
      end
      local all = pending():tolist()
      assert.are.same({ all[3], all[1] }, md.select_instances(pending(), { 3, 1 }):tolist())
    end
  end)
end)

describe("concat_instances", function()
  it("joins every field, also with targets that have no objects", function()
    local target = make_target()
    local none = md.select_instances(target, {})
    none.keypoints, none.masks = md.KeyPoints({}, ON_CANVAS), nil
    assert_holds(md.concat_instances { none, md.select_instances(target, { 3 }), target, none }, { 3, 1, 2, 3 })
  end)

  it("writes boxes in the format of the first", function()
    local first = support.boxes { { 1, 2, 3, 4 } }
    close({ 1, 2, 3, 4, 1, 2, 3, 4 }, md.concat_instances { first, F.convert_bounding_box_format(first, nil, "XYWH") })
  end)

  it("keeps the flip_pairs of any target, and refuses ones that differ", function()
    local function pose(flip_pairs)
      return { keypoints = md.KeyPoints(md.ones { 1, 3, 2 }, { canvas_size = { 9, 9 }, flip_pairs = flip_pairs }) }
    end
    local joined = md.concat_instances { pose(), pose { { 2, 3 } }, pose { { 3, 2 } } }
    assert.are.same({ { 2, 3 } }, joined.keypoints.flip_pairs)
    fails(function() md.concat_instances { joined, pose { { 1, 2 } } } end, "flip_pairs of target.keypoints")
  end)

  it("refuses targets that differ in fields or canvas", function()
    local target, other = make_target(), make_target()
    other.keypoints = nil
    fails(function() md.concat_instances { target, other } end, "target 2 has objects, but no target.keypoints")
    fails(function() md.concat_instances { target, T.Pad(1)(target) } end, "48x64", "50x66")
    fails(function() md.concat_instances {} end, "a list")
  end)
end)

describe("the Sanitize transforms", function()
  local image = support.image()

  it("drop an object from every field", function()
    assert_holds(select(2, T.SanitizeBoundingBoxes()(image, make_target())), { 1, 3 })
    assert_holds(T.SanitizeBoundingBoxes { min_area = 100 }(make_target()), { 3 })
    assert_holds(select(2, T.SanitizeKeyPoints()(image, make_target())), { 1, 2 })
  end)

  it("find labels by name or by a getter, and ask when they cannot", function()
    local boxes = make_target().boxes
    assert.are.same({ "a", "c" }, T.SanitizeBoundingBoxes() { boxes = boxes, MyLabels = { "a", "b", "c" } }.MyLabels)
    local function getter(sample) return sample.kinds end
    local kinds = { boxes = boxes, kinds = { "a", "b", "c" } }
    assert.are.same({ "a", "c" }, T.SanitizeBoundingBoxes { labels_getter = getter }(kinds).kinds)
    fails(function() T.SanitizeBoundingBoxes()(kinds) end, "labels_getter")
    assert.are.equal(2, #T.SanitizeBoundingBoxes { labels_getter = false }({ boxes = boxes }).boxes)
    fails(function() T.SanitizeBoundingBoxes { labels_getter = false }(kinds) end, "value 1.kinds has as many rows")
    local copying = T.SanitizeBoundingBoxes { labels_getter = function(sample) return sample.boxes:clone() end }
    fails(function() copying(kinds) end, "that are in the sample")
  end)

  it("find the labels of points by name too", function()
    local points = make_target().keypoints
    close({ 4, 5 }, T.SanitizeKeyPoints() { keypoints = points, class_labels = md.tensor { 4, 5, 6 } }.class_labels)
    assert.are.equal(2, #T.SanitizeKeyPoints()(points))
  end)

  it("filter a list in each place that holds it", function()
    local list = { 4, 5, 6 }
    local target = { boxes = make_target().boxes, area = list, labels = list, original = list }
    local kept = T.SanitizeBoundingBoxes()(target)
    assert.are.same({ { 4, 6 }, { 4, 6 } }, { kept.labels, kept.area })
    assert.are.same({ 5, 4, 6 }, T.SwapMirroredClasses { { 4, 5 } }(T.RandomHorizontalFlip(1)(target)).labels)
  end)

  it("give tensors of their own when nothing is dropped", function()
    local target = md.select_instances(make_target(), { 1 })
    T.SanitizeBoundingBoxes()(target).labels[1] = 9
    close({ 1 }, target.labels)
  end)
end)
