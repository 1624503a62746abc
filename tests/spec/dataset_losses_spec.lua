-- Labels and splits that are easily lost without a word.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local jpeg = files.picture()
local trees = require("datasets.trees")()
local cat, row = { "cat", 2, 4, 12, 8 }, "0 0.175 0.3 0.25 0.2\n"

--- Gives the output folder and the warnings.
local function convert(input, format, ...)
  local output = trees.path()
  local recipe = support.write(output .. ".lua", "return function(...) return ... end")
  local status, text = support.moondog { "run", recipe, input, "-o", output, "-q", "--format", format, ... }
  assert.are.equal(0, status, text)
  return output, text
end

local function annotation(id, fields)
  return ('{"id": %d, "image_id": 1, "category_id": 1, "bbox": [2, 4, 10, 4]%s}'):format(id, fields or "")
end

describe("reading", function()
  it("warns once of other files beside the pictures", function()
    local layouts = {
      ["a.json"] = { ["images/a.jpg"] = jpeg, ["images/a.json"] = "{}" },
      ["a.txt"] = { ["cat/a.jpg"] = jpeg, ["cat/a.txt"] = "A cat.", ["dog/b.jpg"] = jpeg, ["dog/b.txt"] = "A dog." },
    }
    for name, contents in pairs(layouts) do
      trees.assert_problems({ { "warning", name .. ": is not read" } }, trees.open(contents))
    end
  end)

  it("reports a split that has no COCO file", function()
    local contents = { ["train/a.jpg"] = jpeg, ["train/a.coco.json"] = files.coco {}, ["valid/b.jpg"] = jpeg }
    trees.assert_problems({ { "error", "valid: has pictures that would go unread" } }, trees.open(contents))
    trees.assert_problems({}, trees.open(contents, { split = "train" }))
  end)

  it("takes CVAT's subsets of any name from data.yaml, and leaves no stale one", function()
    local source = trees.make {
      ["data.yaml"] = "names: [cat]\nnight: night.txt\nvalidation: images/day\nnotes: about.txt",
      ["night.txt"] = "data/images/night/a.jpg", ["images/night/a.jpg"] = jpeg, ["labels/night/a.txt"] = row,
      ["images/day/b.jpg"] = jpeg, ["labels/day/b.txt"] = row,
    }
    assert.are.same({ "night:a.jpg", "validation:b.jpg" }, trees.names(md.dataset(source)))
    local output = convert(source, "yolo")
    assert.are.same({ "train:a.jpg", "val:b.jpg" }, trees.names(md.dataset(output)))
    trees.assert_problems({}, md.dataset(output))
    assert.matches("notes: about.txt", support.read(output .. "/data.yaml"), 1, true)
  end)

  it("takes VOC's splits from the folders within images", function()
    local source = trees.make {
      ["images/train/a.jpg"] = jpeg, ["annotations/train/a.xml"] = files.voc { cat },
      ["images/val/b.jpg"] = jpeg, ["annotations/val/b.xml"] = files.voc { cat },
    }
    for _, path in ipairs { source, convert(source, "voc"), (convert(source, "yolo")) } do
      assert.are.same({ "train:a.jpg", "val:b.jpg" }, trees.names(md.dataset(path)))
      trees.assert_objects({ cat }, md.dataset(path), 2)
    end
  end)

  it("refuses VOC instances that are numbered otherwise than the boxes", function()
    local dataset = trees.open {
      ["JPEGImages/a.jpg"] = jpeg, ["Annotations/a.xml"] = files.voc { cat },
      ["SegmentationObject/a.png"] = files.mask { { 1, 20, 4, 30, 8 } },
    }
    support.assert_fails(function() dataset:get(1) end, "a.png: instance 1 lies outside the box of object 1")
  end)
end)

describe("an object with only a box, among objects with masks,", function()
  local function mixed()
    local runs = ', "segmentation": {"size": [20, 40], "counts": [44, 4, 752]}'
    return trees.make { ["a.jpg"] = jpeg, ["a.json"] = files.coco { annotation(1, runs), annotation(2) } }
  end

  it("outlasts a crop and a refit", function()
    local T, image, target = md.transforms, md.dataset(mixed()):get(1)
    local pipeline = T.Compose { T.CenterCrop { 20, 30 }, T.RefitBoundingBoxes(), T.SanitizeBoundingBoxes() }
    target = select(2, pipeline(image, target))
    support.assert_close({ { 0, 4, 7, 8 } }, target.boxes)
  end)

  it("is not painted as background without a warning", function()
    for _, format in ipairs { "voc", "masks" } do
      assert.matches("cannot paint an object that has only a box", select(2, convert(mixed(), format)), 1, true)
    end
  end)
end)

describe("conversion", function()
  it("keeps VOC's difficult through shards and COCO, and invents no masks", function()
    local path = trees.make {
      ["JPEGImages/a.jpg"] = jpeg, ["Annotations/a.xml"] = files.voc { cat },
      ["SegmentationObject/a.png"] = files.mask { { 1, 2, 4, 12, 8 } },
      ["JPEGImages/b.jpg"] = jpeg,
      ["Annotations/b.xml"] = files.voc { cat, { "cat", 1, 1, 5, 5, "<difficult>1</difficult>" } },
    }
    for _, format in ipairs { "webdataset", "coco", "voc" } do
      path = convert(path, format)
      assert.are.same({ 0, 1 }, trees.second(md.dataset(path), 2).difficult:tolist(), format)
      assert.are.equal(40, trees.masks(trees.second(md.dataset(path), 1)):sum(), format)
    end
    local unsegmented = trees.second(md.dataset(path), 2)
    assert.are.same({}, { unsegmented.mask, unsegmented.masks })
  end)

  it("gives copies ids of the same JSON type as the source's", function()
    local object = '{"id": "5", "image_id": "7", "category_id": 1, "bbox": [2, 4, 10, 4]}'
    local json = files.coco { images = '{"id": "7", "file_name": "a.jpg"}', object }
    local output = convert(trees.make { ["a.jpg"] = jpeg, ["a.json"] = json }, "coco", "--copies", "2")
    local text = support.read(output .. "/annotations/a.json")
    assert.matches('{"id":"9","file_name":"a_1.jpg".*{"id":"6","image_id":"9"', text)
  end)

  it("warns when a mask's 255 is left out", function()
    local source = trees.make {
      ["images/a.jpg"] = jpeg, ["masks/a.png"] = files.mask { { 255, 2, 4, 12, 8 }, { 1, 14, 4, 18, 8 } },
      ["classes.txt"] = "background\nroad",
    }
    assert.matches("cannot hold a class mask's 255", select(2, convert(source, "yolo")), 1, true)
  end)
end)
