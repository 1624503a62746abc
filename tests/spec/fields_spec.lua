-- What the fields of a sample mean: docs/labels.md has the rules.
local fields = require "properties.fields"
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local close, fails = support.assert_close, support.assert_fails

local PRELUDE = 'local md = require "moondog"; local T = md.transforms; '
local trees = require("datasets.trees")()

local function last(...) return (select(select("#", ...), ...)) end

describe("on random samples", function()
  local SAMPLES = 6
  local scenes = support.internal "moondog.show.scenes"

  local function recipe_of(seed)
    return PRELUDE .. ([[local fields = (function() %s end)()
      return function() return T.SanitizeBoundingBoxes()(fields.sample(%d, md.context().index)) end]]):format(
      support.read("tests/spec/properties/fields.lua"), seed)
  end

  local function pictures()
    local tree, classes = { ["classes.txt"] = "" }, {}
    for i = 1, SAMPLES do
      tree[("images/%d.png"):format(i)], tree[("labels/%d.txt"):format(i)] = files.picture("png"), ""
    end
    for i = 1, 10 do classes[i] = "class" .. i end
    tree["classes.txt"] = table.concat(classes, "\n")
    return trees.make(tree)
  end

  local function assert_holds(layout, target, numbers)
    close(numbers, target.boxes[{ {}, 1 }])
    for name in pairs(layout.per_object) do close(numbers, target[name]) end
    for name in pairs(layout.per_picture) do close({ 70, 90 }, target[name]) end
    if layout.has_mask then assert.are.same({ 1, 24, 40 }, target.mask.shape) end
    if layout.has_maps then close({ 2, 2 }, { #target.heat, #target.motion }) end
  end

  it("Sanitize, joins and previews agree", function()
    for seed = 1, 60 do
      local layout, targets, joined = fields.layout(seed), {}, {}
      for index = 1, SAMPLES do
        local all, kept = fields.objects(seed, index)
        targets[index] = last(T.SanitizeBoundingBoxes()(fields.sample(seed, index)))
        assert_holds(layout, targets[index], kept)
        table.move(kept, 1, #kept, #joined + 1, joined)
        local drawn = scenes.of(fields.sample(seed, index))
        assert.are.equal(layout.has_maps and 3 or 1, #drawn)
        close(all, assert(drawn[1].groups[1].labels))
      end
      assert_holds(layout, md.concat_instances(targets), joined)
    end
  end)

  it("batches agree with them", function()
    local folder = pictures()
    for seed = 1, 30 do
      local layout, collate = fields.layout(seed), seed % 3 == 0 and "stack" or "pad"
      local loader <close> = md.loader(folder,
        { batch_size = SAMPLES, shuffle = false, workers = 1, collate = collate, recipe_source = recipe_of(seed) })
      local batch = last(loader:next())
      for index = 1, SAMPLES do
        local _, kept = fields.objects(seed, index)
        if collate == "pad" then assert.are.equal(#kept, batch.counts[index]) end
        for name in pairs(layout.per_object) do
          local row = table.move(kept, 1, #kept, 1, {})
          for i = #kept + 1, collate == "pad" and batch.counts:max() or 0 do
            row[i] = name == layout.labels and -1 or 0
          end
          close(row, batch[name][index])
        end
        for name in pairs(layout.per_picture) do close({ 70, 90 }, batch[name][index]) end
      end
      if layout.has_mask then assert.are.same({ SAMPLES, 1, 24, 40 }, batch.mask.shape) end
      if layout.has_maps then assert.are.same({ SAMPLES, 2, 24, 40 }, batch.motion.shape) end
    end
  end)

  it("writers agree with them", function()
    local folder = pictures()
    for seed = 1, 12 do
      local output = trees.path()
      local recipe = support.write(output .. ".lua", recipe_of(seed))
      local status, text = support.moondog { "run", recipe, folder, "-o", output, "-q", "--format", "yolo" }
      assert.are.equal(0, status, text)
      local written = md.dataset(output)
      if fields.layout(seed).has_maps then
        close(md.ones { 2, 24, 40 }, md.load(output .. "/images/train/1.heat.npy"))
      end
      for index = 1, SAMPLES do
        local _, kept = fields.objects(seed, index)
        local _, target = written:get(index)
        close(kept, target.labels)
        close(kept, target.boxes[{ {}, 1 }], 0.01)
      end
    end
  end)
end)

describe("a field that nothing decides", function()
  local function target(extra)
    return { boxes = support.boxes { { 1, 1, 1, 9 }, { 2, 2, 9, 9 } }, labels = md.tensor { 1, 2 }, extra = extra }
  end

  it("is an error only where it matters, which says how to mark it", function()
    for _, extra in ipairs { md.tensor { 7, 8 }, { "a", "b" }, { { id = 1 }, { id = 2 } }, { nested = { 7, 8 } } } do
      fails(function() T.SanitizeBoundingBoxes()(target(extra)) end, "value 1.extra", "md.PerInstance", "md.PerImage")
      fails(function() md.select_instances(target(extra), { 2, 1 }) end, "value 1.extra")
      fails(function() md.concat_instances { target(extra), target(extra) } end, "target.extra")
      assert.are.equal(2, #md.select_instances(target(extra), { true, true }).labels)
    end
    close({ 7, 8, 9 }, T.SanitizeBoundingBoxes()(target { 7, 8, 9 }).extra)
    local pair, one = target { 7, 8 }, md.select_instances(target(), { 2 })
    one.extra = { 7, 8 }
    close({ 7, 8 }, md.concat_instances { pair, one }.extra)
  end)

  it("is left alone in metadata, and outside the objects' table", function()
    local sample = target()
    sample.meta = { pair = { 7, 8 } }
    local _, kept, pair = T.SanitizeBoundingBoxes()(support.image(), sample, { 7, 8 })
    close({ 7, 8, 7, 8 }, { kept.meta.pair, pair })
  end)
end)

describe("what lies on the picture without a type", function()
  local image, flip = support.image(), T.RandomHorizontalFlip(1)
  local plane = image[1]

  it("moves if it is a mask, and stays plain", function()
    local step = T.Resize { 20, 30 }
    for _, picture in ipairs { image, image:as_tensor() } do
      local _, moved = step(picture, { mask = plane, gt_masks = image:as_tensor(), label = plane })
      assert.are.equal("Tensor", md.type(moved.mask))
      close(step(md.Mask(plane)), moved.mask)
      close(step(md.Mask(plane)), moved.label)
      close(step(md.Mask(image)), moved.gt_masks)
    end
    close(flip(md.Mask(image)), last(T.Compose { T.ToPureTensor(), flip }(image, md.Mask(image))))
  end)

  it("is refused otherwise", function()
    for name, value in pairs {
      boxes = { { 1, 2, 3, 4 } }, ignore_boxes = md.ones { 2, 4 }, keypoints = md.ones { 2, 17, 3 },
      points = md.ones { 9, 2 }, flow = md.ones { 2, 12, 16 }, mask = md.ones { 12, 16 }, weights = plane,
      boxes_xyxy = md.ones { 2, 4 }, box = { 1, 2, 3, 4 }, rgb = image:permute(2, 3, 1),
      original = image // 1, small = md.ones { 3, 12, 16 }, face_bbox = { 1, 2, 3, 4 },
      face_landmarks = md.ones { 5, 2 }, bndbox = { xmin = "1", ymin = "2", xmax = "3", ymax = "4" },
    } do
      fails(function() flip(image, { [name] = value }) end, "value 2." .. name, "would not move", "md.PerImage")
    end
    for _, boxes in ipairs { { { 1, 2, 3, 4 } }, md.ones { 2, 4 } } do
      fails(function() flip(image, boxes, { 1, 2 }) end, "value 2", "md.BoundingBoxes")
    end
    fails(function() flip(T.ToPureTensor()(image, support.boxes { { 1, 2, 3, 4 } })) end, "value 2", "ToPureTensor")
    fails(function() T.Mosaic { draw = print }(image, { mask = plane }) end, "value 2.mask")
  end)

  it("is no second picture if it holds ids, nor left behind when pictures are mixed", function()
    local picture, ids = image:to("float32"):as_tensor(), image:narrow(1, 1, 1):gt(127):to("uint8") * 7
    close({ 0, 7 }, T.Resize(20)({ image = picture, label = ids }).label:unique())
    fails(function() T.Resize(20)(picture, ids:to("int64")) end, "value 2", "would not move")
    local batch = { image = md.stack { picture, picture }, labels = md.tensor { 0, 1 }, mask = md.cat { ids, ids } }
    fails(function() T.CutMix { num_classes = 2 }(batch) end, "value 1.mask")
  end)

  it("raises no false alarm", function()
    local others = {
      depth = md.ones { 5 }, points = md.ones { 9, 3 }, mask = md.ones { 77 }, boxes = {},
      intrinsics = md.ones { 3, 3 }, crop_box = md.ones { 4 }, visible_keypoints = md.ones { 2, 17 },
      orig_boxes = md.ones { 2, 4 }, per_image_copy = image // 1, kept = md.PerImage(plane), meta = { plane = plane },
    }
    local _, same = flip(image, others)
    for name, value in pairs(others) do
      if md.type(value) then assert.are.equal(value, same[name]) end
    end
    for _, numbers in ipairs { md.eye(4), md.ones { 4 }, md.ones { 5000, 4 }, md.PerImage(md.ones { 2, 4 }) } do
      assert.are.equal(numbers, last(flip(image, numbers)))
    end
    local scores = md.rand { 8, 8 }
    assert.are.equal(scores, last(flip(md.Image(md.rand { 8, 3, 8, 8 }), scores)))
    assert.are.equal(plane, last(T.CoarseDropout { p = 1 }(image, plane)))
  end)

  it("needs a kernel if its type is a custom one", function()
    local Layer, Angle = md.define_type("Layer"), md.define_type("Angle")
    F.register_kernel("horizontal_flip", "Angle", function(angle) return -angle end)
    for _, step in ipairs { flip, T.RandomResizedCrop(8), T.FiveCrop(8), T.Mosaic { draw = print } } do
      fails(function() step(image, Layer(plane)) end, "has no kernel for Layer")
    end
    close(plane, last(T.ColorJitter(0.5)(image, Layer(plane))))
    close({ -3 }, last(T.Compose { flip, T.RandomCrop(8) }(image, Angle { 3 })))
    fails(function() T.RandomCrop(8)(image, Angle(md.ones { 12, 16 })) end, "has no kernel for Angle")
  end)

  it("is no picture to a batch recipe", function()
    local function batch(target)
      local loader <close> = md.loader("examples/shapes/annotations/instances.json", {
        batch_size = 2, workers = 1, shuffle = false, collate = "pad",
        recipe_source = PRELUDE .. ([[return function(...)
          local image, target = T.Compose { T.Resize { 16, 20 }, T.ToMasks(), T.ToModelInput() }(...)
          return image, %s end]]):format(target),
        batch_recipe_source = PRELUDE .. "return T.Resize { 8, 10 }",
      })
      return last(loader:next())
    end
    fails(function() batch("{ target.boxes }") end, "padding of a batch", "BoundingBoxes")
    local target = batch("{ masks = target.masks, matrix = md.ones { 3, 3 } }")
    assert.are.same({ { 2, target.counts:max(), 8, 10 }, { 2, 3, 3 } }, { target.masks.shape, target.matrix.shape })
  end)
end)
