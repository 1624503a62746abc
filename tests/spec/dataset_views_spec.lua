-- Data sets of records in memory, and subsets and joins of any data set.
local md = require "moondog"

local SHAPES = "examples/shapes/annotations/instances.json"
local shapes = md.dataset(SHAPES)

local function picture(i) return (shapes:path(i)) end

local function labelled(...)
  local records = {}
  for i, label in ipairs { ... } do records[i] = { image = picture(i), label = label } end
  return records
end

local function fails(piece, call, ...)
  local ok, message = pcall(call, ...)
  assert.is_false(ok)
  assert.is_truthy(tostring(message):find(piece, 1, true), tostring(message))
end

describe("md.dataset of records", function()
  it("takes what a Lua file returns", function()
    local pets = md.dataset(labelled("dog", "cat", "dog"))
    assert.are.same({ "records", 3, { [0] = "cat", "dog" } }, { pets.kind, #pets, pets.classes })
    assert.are.same({ 1, 0, 1 }, pets:labels():tolist())
    assert.is_true(pets:get(2):eq((shapes:get(2))):all())
    assert.are.equal(2, #md.dataset { picture(1), picture(2) })
    assert.are.same({ 7 }, md.dataset { classes = { cat = 7 }, records = labelled("cat") }:labels():tolist())
    assert.is_nil(md.dataset { picture(1) }:labels())
  end)

  it("takes options, and still a path in a table", function()
    local records = { { image = picture(1), split = "val" }, { image = picture(2), split = "train" } }
    local validation = md.dataset(records, { split = "val", mode = "GRAY" })
    assert.are.same({ 1, 1 }, { #validation, validation:get(1).shape[1] })
    assert.are.equal(1, md.dataset { picture(1), picture(2), mode = "GRAY" }.channels)
    assert.are.equal(8, #md.dataset { path = SHAPES })
  end)

  it("gives labels that can be no classes as they are", function()
    assert.are.same({ 1, 2.5 }, md.dataset(labelled(1, 2.5)):labels():tolist())
    local vectors = md.dataset(labelled({ 1, 0 }, md.tensor { 0.5, 2 }, { 1 }))
    assert.are.same({ 0.5, 2 }, select(2, vectors:get(2)):tolist())
    fails("its label is a vector of 1, and the first one of 2", vectors.get, vectors, 3)
  end)

  it("takes a target of tensors, a box format and flip pairs", function()
    local _, given = shapes:get(1)
    local boxes = md.functional.convert_bounding_box_format(given.boxes, { new_format = "XYWH" })
    local target = { boxes = boxes, labels = given.labels, polygons = given.polygons }
    local _, got = md.dataset { { image = picture(1), target = target } }:get(1)
    assert.is_true((got.boxes - given.boxes):abs():max() < 1e-3)
    assert.are.same(given.polygons:tolist(), got.polygons:tolist())
    local hand = { label = "hand", box = { 5, 5, 4, 2 }, keypoints = { { 4, 4 }, { 6, 6 } } }
    local record = { image = picture(1), objects = { hand } }
    local hands = md.dataset { box_format = "CXCYWH", flip_pairs = { { 1, 2 } }, record }
    assert.are.same({ { 3, 4, 7, 6 } }, select(2, hands:get(1)).boxes:tolist())
    assert.are.same({ { 1, 2 } }, hands.flip_pairs)
  end)

  it("names what is wrong", function()
    fails("record 2: a record must be a table with `image`", md.dataset, { picture(1), { label = 1 } })
    fails("out of records", md.dataset, { records = function() error("out of records") end })
    fails("are for a path", md.dataset, { picture(1) }, { kind = "coco" })
  end)
end)

describe("subsets and joins", function()
  it("keep the samples and classes of a data set on disk", function()
    local some = shapes:subset { 3, -1, 3 }
    assert.are.same({ 3, shapes.classes, picture(8) }, { #some, some.classes, (some:path(2)) })
    assert.are.same(select(2, shapes:get(3)).boxes:tolist(), select(2, some:get(3)).boxes:tolist())
    assert.are.equal(picture(8), (some:subset(md.tensor({ 2 }, "int64")):path(1)))
    assert.are.equal(14, #shapes:concat(some, some))
    fails("there is no sample 9", shapes.subset, shapes, { 9 })
    fails("expected data sets", function() return shapes + 1 end)
  end)

  it("merge classes by name, and outlive their parts", function()
    local both = md.dataset(labelled("dog", "emu")) + md.dataset(labelled("cat", "dog"))
    collectgarbage()
    assert.are.same({ [0] = "dog", "emu", "cat" }, both.classes)
    assert.are.same({ 0, 1, 2, 0 }, both:labels():tolist())
    assert.are.equal(2, select(2, both:get(3)))
    fails("cannot be joined", both.concat, both, shapes)
  end)

  it("never mix splits unasked", function()
    local split = md.dataset { { image = picture(1), split = "train" }, { image = picture(2), split = "val" } }
    fails("has several splits", split.concat, split, md.dataset { picture(3) })
    assert.are.same({ "val" }, split:subset { 2 }.splits)
  end)

  it("go into a loader, whose recipe draws only from them", function()
    local all = md.dataset(labelled(1, 2, 3, 4, 5, 6))
    local options = { batch_size = 2, workers = 1, recipe_source = [[
      local md = require "moondog"
      return function(image)
        local least = math.huge
        for _ = 1, 20 do least = math.min(least, select(2, md.context().draw())) end
        return image, least
      end]] }
    local loader <close>, other = md.loader(all:subset { 5, 6 }, options), md.loader(all:subset { 4, 6 }, options)
    assert.are.same({ 5, 5 }, select(2, loader:next()):tolist())
    fails("another data set", other.load_state_dict, other, loader:state_dict())
    other:close()
  end)
end)
