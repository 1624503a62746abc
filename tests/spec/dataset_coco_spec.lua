local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local same, fails = support.assert_close, support.assert_fails
local jpeg = files.picture()
local trees = require("datasets.trees")()

local function annotation(fields, id)
  return ('{"id": %s, "image_id": 1, "category_id": 1, %s}'):format(id or 7, fields)
end
local function open(text) return trees.open { ["a.jpg"] = jpeg, ["labels.json"] = text } end
local function open_one(fields) return open(files.coco { annotation(fields) }) end
local function image(name, id) return ('{"id": %d, "file_name": %q}'):format(id or 1, name) end

local box = '"bbox": [2, 3, 10, 5]'
local cat = { { "cat", 2, 3, 12, 8 } }
-- Rows 0 to 2 of columns 2 and 3.
local runs = '"segmentation": {"size": [20, 40], "counts": [40, 3, 17, 3, 737]}'

describe("a COCO file", function()
  it("gives the fields of a target", function()
    local dataset = open_one(box .. ', "area": 12.5, "iscrowd": 1')
    local target = trees.second(dataset)
    trees.assert_objects(cat, dataset)
    assert.are.same({ "coco", "BoundingBoxes", "XYXY", "float32", { 20, 40 }, "int64" },
      { dataset.kind, md.type(target.boxes), target.boxes.format, target.boxes.dtype, target.boxes.canvas_size,
        target.labels.dtype })
    assert.are.same({ 12.5, 1, 1 }, { target.area[1], target.iscrowd[1], target.image_id })
    assert.are.same({ 0, 4 }, trees.second(open(files.coco {})).boxes.shape)
  end)

  it("has polygons in pieces, and makes a missing box from them", function()
    local dataset = open_one('"segmentation": [[1, 1, 5, 1, 5, 3, 1, 3], [10, 10, 12, 10, 12, 12, 10, 12]]')
    trees.assert_objects({ { "cat", 1, 1, 12, 12 } }, dataset)
    assert.are.same({ "Polygons", 12 },
      { md.type(trees.second(dataset).polygons), trees.masks(trees.second(dataset)):sum() })
  end)

  it("has both kinds of RLE, alone and among polygons", function()
    local expected = md.zeros { 20, 40 }
    expected[{ { 1, 3 }, { 3, 4 } }] = 1
    for _, fields in ipairs { runs, '"segmentation": {"size": [20, 40], "counts": "X13a00`f0"}' } do
      local dataset = open_one(fields)
      trees.assert_objects({ { "cat", 2, 0, 4, 3 } }, dataset)
      same(expected, trees.second(dataset).masks)
    end
    local mixed = trees.second(open(files.coco { annotation(runs),
      annotation('"segmentation": [[0, 0, 4, 0, 4, 4]]', 8) }))
    same(expected, trees.masks(mixed)[1])
  end)

  it("has key points, which swap sides in a mirror", function()
    local dataset = open(files.coco {
      categories = '{"id": 1, "name": "cat", "keypoints": ["nose", "left_ear", "right_ear"], "skeleton": [[1, 2]]}',
      annotation(box .. ', "keypoints": [5, 5, 2, 3, 4, 1, 0, 0, 0]'), annotation(box, 8),
    })
    assert.are.same({ { "nose", "left_ear", "right_ear" }, { { 1, 2 } }, { { 2, 3 } } },
      { dataset.joints, dataset.skeleton, dataset.flip_pairs })
    local points = trees.second(dataset).keypoints
    same({ 5, 5, 2, 3, 4, 1, 0, 0, 0, md.zeros { 9 }:tolist() }, points)
    same({ 37, 4, 1 }, md.functional.horizontal_flip(points)[1][3])
  end)

  it("reads the same however it was saved", function()
    local clean = files.coco { annotation(box) }
    for _, text in ipairs {
      "\xef\xbb\xbf" .. clean:gsub("\n", "\r\n\r\n"):gsub(" ", "\t"),
      "\xff\xfe" .. clean:gsub(".", "%0\0"),
      files.coco { annotation('"bbox": [2.0e0, "3", 1E+1, 50e-1], "segmentation": [], "iscrowd": false') },
      files.coco { annotation(box .. ', "segmentation": [[]]') },
      files.coco { '{"id": "x", "image_id": "1", "category_id": 1.0, ' .. box .. "}" },
      '{"annotations": [' .. annotation(box) .. '], "categories": [{"id": "1", "name": "cat"}], '
        .. '"images": [{"id": 1, "file_name": "a.jpg", "width": 40.0, "height": "20"}]}',
    } do
      local dataset = open(text)
      trees.assert_objects(cat, dataset)
      trees.assert_problems({}, dataset)
    end
  end)

  it("keeps ids that are text or large, and category ids with gaps and 0", function()
    local dataset = open(files.coco {
      images = '{"id": 9007199254740993, "file_name": "a.jpg"}',
      categories = '{"id": 5000000000, "name": "far"}, {"id": 0, "name": "zero"}, {"id": "owl", "name": "owl"}',
      '{"image_id": 9007199254740993, "category_id": 5000000000, ' .. box .. "}",
      '{"image_id": 9007199254740993, "category_id": 0, ' .. box .. "}",
      '{"image_id": 9007199254740993, "category_id": "owl", ' .. box .. "}",
      '{"id": 4, "image_id": 9007199254740992, "category_id": 0, ' .. box .. "}",
    })
    local target = trees.second(dataset)
    assert.are.same({ 9007199254740993, { 5000000000, 0, 3 } }, { target.image_id, target.labels:tolist() })
    assert.are.same({ [0] = "zero", [3] = "owl", [5000000000] = "far" }, dataset.classes)
    trees.assert_problems({ { "error", "annotation 4: no image has its image_id, 9007199254740992" } }, dataset)
  end)

  it("mends what can be mended, and counts it", function()
    local dataset = open(files.coco {
      annotation('"bbox": [-1, 3, 42.5, 5]', 1), annotation('"bbox": [2, 3, 0, 5]', 2),
      annotation(box .. ', "segmentation": [[1, 1, 2, 2]]', 3), annotation('"bbox": [50, 3, 4, 5]', 4),
      annotation(box, 1),
    })
    trees.assert_objects({ { "cat", 0, 3, 40, 8 }, cat[1], cat[1] }, dataset)
    trees.assert_problems({
      { "warning", "annotation 3: a polygon of under 3 points" }, { "warning", "annotation 1: an earlier annotation" },
      { "warning", "annotation 1: reaches 1.5 px outside" }, { "warning", "annotation 2: the box has no area" },
      { "warning", "annotation 4: the box lies outside" },
    }, dataset)
  end)

  it("names the file, the annotation and the cause", function()
    for fields, cause in pairs {
      ['"bbox": [1, 2, 3]'] = '"bbox" must be 4 numbers',
      ['"bbox": [1, 2, -3, 4]'] = '"bbox" has a negative width',
      ['"bbox": [1, 2, 3, 1e300]'] = '"bbox" must be 4 numbers',
      ['"area": 1'] = 'has no "bbox"',
      ['"segmentation": [[1, 2, 3, 4, 5, 6, 7]]'] = "a polygon has an odd number",
      ['"segmentation": {"size": [20, 40], "counts": [1, 2]}'] = "its RLE mask covers 3 pixels",
      ['"segmentation": {"size": [20, 40], "counts": "!"}'] = 'the "counts" of its RLE mask are not run lengths',
      ['"segmentation": {"size": [1, 2], "counts": [1, 1]}'] = "its RLE mask is 2 wide and 1 high",
      [box .. ', "keypoints": [1, 2]'] = '"keypoints" must be a list of x, y and visibility',
      [box .. ', "category_id": 9'] = "no category has its category_id, 9",
    } do
      local dataset = open_one(fields)
      trees.assert_problems({ { "error", "labels.json: annotation 7: " .. cause } }, dataset)
      fails(function() dataset:get(1) end, "annotation 7: " .. cause)
    end
  end)

  it("names the line of a syntax error", function()
    fails(function() open_one(box .. ', "score": NaN') end, "labels.json:2: not valid JSON", "NaN")
    fails(function() open(files.coco {}:sub(1, -9)) end, "labels.json:3: not valid JSON")
    fails(function() open('{"images": [' .. ("["):rep(1000)) end, "nested too deeply")
    fails(function() trees.open { ["a.jpg"] = jpeg, ["_annotations.coco.json"] = "" } end,
      "coco.json:1: not valid JSON")
    fails(function() md.dataset(trees.make { ["a.json"] = "{}" } .. "/a.json") end, 'no list "images"')
  end)

  it("refuses both of two images with one id", function()
    local dataset = trees.open {
      ["a.jpg"] = jpeg, ["b.jpg"] = jpeg, ["c.json"] = files.coco { images = image("a.jpg") .. "," .. image("b.jpg") },
    }
    for i = 1, 2 do fails(function() dataset:get(i) end, "image 1: two images have this id") end
  end)

  it("turns a picture as the annotated size asks", function()
    for orientation = 1, 8 do
      local turned = files.with_orientation(jpeg, orientation)
      local function get(width, height)
        local entry = ('{"id": 1, "file_name": "a.jpg", "width": %d, "height": %d}'):format(width, height)
        return (trees.open { ["a.jpg"] = turned, ["a.json"] = files.coco { images = entry } }:get(1))
      end
      same(md.decode_image(orientation > 4 and jpeg or turned), get(40, 20))
      if orientation > 4 then same(md.decode_image(turned), get(20, 40)) end
      fails(function() get(41, 20) end, "a.jpg: is ", "its annotation gives the size as 41 and 20")
    end
  end)
end)

describe("a COCO folder", function()
  it("is found as each tool lays it out", function()
    for _, layout in ipairs {
      { "annotations/instances_val2017.json", "val2017/a.jpg", "a.jpg", "val2017" },
      { "annotations/instances_default.json", "images/default/a.jpg", "a.jpg", "default" },
      { "valid/_annotations.coco.json", "valid/a.jpg", "a.jpg", "valid" },
      { "result.json", "images/a.jpg", "/data/upload/3/a.jpg" },
      { "export/result.json", "export/images/x/a.jpg", "C:\\Users\\me\\images\\x\\a.jpg" },
      { "result.json", "images/A.PNG", "a.jpg" },
    } do
      local dataset = trees.open { [layout[1]] = files.coco { images = image(layout[3]), annotation(box) },
        [layout[2]] = jpeg }
      trees.assert_objects(cat, dataset)
      assert.are.same({ layout[4] }, dataset.splits)
    end
  end)

  it("takes its pictures from elsewhere when told to", function()
    local root = trees.make { ["a.json"] = files.coco { annotation(box) } }
    trees.assert_problems({ { "error", "image 1: cannot find a.jpg" } }, md.dataset(root))
    trees.assert_objects(cat, md.dataset(root, { images = trees.make { ["a.jpg"] = jpeg } }))
  end)

  it("never gives one image's labels the picture of another", function()
    for wrong, names in ipairs { { "old/a.jpg", "a.jpg" }, { "a.jpg", "A.jpg" } } do
      local dataset = open(files.coco { images = image(names[1]) .. "," .. image(names[2], 2) })
      fails(function() dataset:get(wrong) end, "by another name")
      assert.are.equal(3 - wrong, trees.second(dataset, 3 - wrong).image_id)
    end
    local sibling = trees.open { ["left/a.jpg"] = jpeg, ["a.json"] = files.coco { images = image("right/a.jpg") } }
    fails(function() sibling:get(1) end, "cannot find right/a.jpg")
  end)

  it("chooses among several files only where one is meant", function()
    local text = files.coco {}
    trees.assert_problems({ { "warning", "person_keypoints.json: is not read" } },
      trees.open { ["a.jpg"] = jpeg, ["instances.json"] = text, ["person_keypoints.json"] = text })
    fails(function() trees.open { ["a.jpg"] = jpeg, ["old.json"] = text, ["new.json"] = text } end,
      "name one of the two")
    fails(function()
      trees.open { ["a.jpg"] = jpeg, ["train.json"] = text, ["val.json"] = text:gsub("cat\"", "cow\"") }
    end, 'val.json: category 1: is "cow" here and "cat" elsewhere')
  end)
end)
