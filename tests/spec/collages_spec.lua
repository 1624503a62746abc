local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local close, fails = support.assert_close, support.assert_fails

--- A black picture with two flat rectangles. Each has its class as its value in the first channel, and a point
--- in its middle. No two calls give the same classes.
local last_class = 0
local function painted()
  local height, width = math.random(40, 80), math.random(40, 80)
  local on_canvas = { canvas_size = { height, width } }
  local image = md.Image(md.zeros({ 3, height, width }, { dtype = "uint8" }))
  local rings, points, labels = {}, {}, {}
  for i = 1, 2 do
    local x, y = (i - 1) * (width // 2) + math.random(1, 5), math.random(1, height - 20)
    last_class = last_class % 24 + 1
    labels[i] = last_class * 10
    image[{ 1, { y + 1, y + 18 }, { x + 1, x + 14 } }] = labels[i]
    rings[i], points[i] = { { x, y, x + 14, y, x + 14, y + 18, x, y + 18 } }, { { x + 7, y + 9, 2 } }
  end
  local polygons = md.Polygons(rings, on_canvas)
  return image, {
    boxes = F.polygons_to_boxes(polygons),
    polygons = polygons,
    keypoints = md.KeyPoints(points, on_canvas),
    labels = md.tensor(labels),
    regions = md.Mask(image[1]:clone()),
  }
end

--- Each object's mask, box and point must be where the picture has its class.
local function assert_on_markers(image, target)
  local red, height, width = image[1], F.get_size(image)
  local masks = target.masks or F.polygons_to_masks(target.polygons)
  for i, class in ipairs(target.labels) do
    local mask, point = masks[i]:ne(0), target.keypoints[{ i, 1 }]:tolist()
    local rim = 2 * (target.boxes[{ i, 3 }] - target.boxes[{ i, 1 }] + target.boxes[{ i, 4 }] - target.boxes[{ i, 2 }])
    assert.is_true(red:eq(class):ne(mask):sum() <= 1.5 * rim + 8)
    assert.is_true(target.regions:eq(class):ne(mask):sum() <= rim / 2 + 4)
    if mask:sum() > 0 then close(F.masks_to_boxes(mask:unsqueeze(1)), target.boxes[i], 0.7) end
    if point[3] == 2 then
      local y, x = math.min(math.floor(point[2]) + 1, height), math.min(math.floor(point[1]) + 1, width)
      assert.are.equal(class, target.regions[{ y, x }])
    end
  end
end

describe("Mosaic", function()
  it("keeps the labels of four samples on their pixels", function()
    md.seed(1)
    for _, first in ipairs { T.Identity(), T.ToMasks() } do
      local mosaic = T.Mosaic({ 60, 70 }, { center_range = { 0, 2 }, draw = painted, pre_transform = first })
      for _ = 1, 25 do
        local image, target = mosaic(first(painted()))
        assert.are.same({ 3, 120, 140 }, image.shape)
        assert.are.equal(8, #target.labels)
        assert_on_markers(image, target)
      end
    end
  end)

  it("fills by type, and takes samples in one table", function()
    local function tile() return { image = support.image(10, 20), mask = md.Mask(md.ones { 10, 20 }) } end
    local result = T.Mosaic(20, { center_range = { 1, 1 }, fill = { Image = 114, Mask = 9 }, draw = tile })(tile())
    close(tile().image, F.crop(result.image, 20, 20, 10, 20))
    close({ 114, 9, 800 }, { result.image[{ 1, 1, 1 }], result.mask[{ 1, 1 }], result.mask:eq(1):sum() })
  end)

  it("leaves out masks that only some of the samples have", function()
    local function boxes_only()
      local image, target = painted()
      return image, { boxes = target.boxes, labels = target.labels }
    end
    local function with_masks()
      local image, target = T.ToMasks()(painted())
      target.keypoints = nil
      return image, target
    end
    for _, pair in ipairs { { boxes_only, with_masks }, { with_masks, boxes_only } } do
      local _, target = T.Mosaic(40, { draw = pair[1] })(pair[2]())
      assert.are.same({ 8 }, { #target.boxes, target.masks, target.regions })
    end
    fails(function() T.Mosaic(40, { draw = painted })(T.ToMasks()(painted())) end, "has objects, but no")
  end)

  it("keeps the fill of masks out of those of objects", function()
    local function masked() return T.ToMasks()(painted()) end
    for _, name in ipairs { "Mosaic", "CopyPaste" } do
      local _, target = T[name] { fill = { Mask = 255 }, draw = masked }(masked())
      assert.are.equal(1, target.masks:max())
    end
  end)

  it("lays out a custom type that has kernels, and asks for one that is missing", function()
    local Height = md.define_type("Height")
    local function teach(name)
      F.register_kernel(name, "Height", function(height, ...) return F[name](height:as_tensor(), ...) end)
    end
    local function tile()
      local image = painted()
      return { height = Height(image:clone()), image = image }
    end
    local mosaic = T.Mosaic(40, { draw = tile })
    for _, name in ipairs { "resize", "pad", "crop" } do teach(name) end
    fails(function() mosaic(tile()) end, 'F.register_kernel("paste", "Height"')
    F.register_kernel("paste", "Height", function(height, patch, ...)
      return F.paste(height:as_tensor(), patch:as_tensor(), ...)
    end)
    local result = mosaic(tile())
    close(result.image:as_tensor(), result.height:as_tensor())
  end)

  it("refuses labels that it would leave behind", function()
    local function arranged(arrange)
      return function()
        local image, target = painted()
        return arrange(image, target.boxes, target.labels)
      end
    end
    local function refused(arrange, text)
      local draw = arranged(arrange)
      fails(function() T.Mosaic(40, { draw = draw })(draw()) end, text)
    end
    fails(function() T.DetectionMixUp { draw = arranged(function(...) return ... end) }(support.image(), {}, {}) end,
      "found no field")
    refused(function(...) return ... end, "target[3] has as many rows as there are objects")
    refused(function(image, boxes) return image, { boxes = boxes, kinds = { 1, 2 } } end, "target[2].kinds")
    refused(function(image) return { image = image, label = 3 } end, "CutMix")
    refused(function(image) return image, md.tensor { 0, 1, 0 } end, "CutMix")
    local draw = arranged(function(image, boxes, labels) return image, boxes, md.PerInstance(labels) end)
    assert.are.equal(8, #select(3, T.Mosaic(40, { draw = draw })(draw())))
  end)

  it("says what it lacks", function()
    fails(function() T.Mosaic()(painted()) end, "no data set")
    fails(function() T.Mosaic { draw = painted }(support.image(), 3) end, "CutMix")
    fails(function() T.Mosaic { draw = painted }(T.ToDtype("float32")(painted())) end, "pre_transform")
  end)
end)

describe("DetectionMixUp", function()
  it("shows the objects of both samples", function()
    md.seed(2)
    local function without_regions()
      local image, target = painted()
      target.regions = nil
      return image, target
    end
    for _ = 1, 20 do
      local image, target = T.DetectionMixUp { alpha = 1e5, draw = without_regions }(without_regions())
      assert.are.equal(4, #target.labels)
      for i, class in ipairs(target.labels) do
        local x, y = table.unpack(target.keypoints[{ i, 1 }]:tolist())
        assert.is_true(image[{ 1, math.floor(y) + 1, math.floor(x) + 1 }] >= class * 0.48 - 1)
      end
    end
    fails(function() T.DetectionMixUp { draw = painted }(painted()) end, "semantic mask")
  end)
end)

describe("CopyPaste", function()
  it("keeps labels on what is left of each object", function()
    md.seed(3)
    local hidden = 0
    for _ = 1, 40 do
      local image, target = T.CopyPaste { draw = painted }(painted())
      assert.is_true(target.masks:sum(1):max() == 1)
      assert_on_markers(image, target)
      hidden = hidden + F.box_visibility(target.boxes):lt(1):sum()
    end
    assert.is_true(hidden > 10)
  end)

  it("gives masks also when it is skipped, and takes what it hides out of every field of them", function()
    md.seed(4)
    local _, skipped = T.CopyPaste { p = 1e-9, draw = painted }(painted())
    assert.are.same({ 2 }, { #skipped.masks, skipped.polygons })
    local function twice()
      local image, target = T.ToMasks()(painted())
      target.visible = target.masks
      return image, target
    end
    for _ = 1, 10 do
      local _, target = T.CopyPaste { draw = twice }(twice())
      assert.is_true(target.masks:equal(target.visible))
    end
  end)

  it("drops what it hides whole, and pastes nothing from a sample without objects", function()
    local image, target = painted()
    local function same() return image, target end
    local function empty() return image, md.select_instances(target, {}) end
    close(target.labels, select(2, T.CopyPaste { fraction = 1, draw = same }(same())).labels)
    close(target.labels, select(2, T.CopyPaste { draw = empty }(same())).labels)
    close(target.labels, select(2, T.CopyPaste { fraction = 1, draw = same }(empty())).labels)
    fails(function() T.CopyPaste { draw = support.image }(image) end, "found no Mask")
  end)
end)
