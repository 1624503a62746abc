-- Rotated boxes, VOC's polygons and other coordinates, from reader to writer.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local T, F, close = md.transforms, md.functional, support.assert_close
local png = files.picture("png", 100, 200)
local trees = require("datasets.trees")()
local FLIP = "T.RandomHorizontalFlip(1)"

--- Gives the output folder and the warnings.
local function run(recipe, input, ...)
  local output = trees.path()
  local path = support.write(output .. ".lua", 'local T = require("moondog").transforms return ' .. recipe)
  local status, text = support.moondog { "run", path, input, "-o", output, "-q", ... }
  assert.are.equal(0, status, text)
  return output, text
end

local function target_of(path, options) return trees.second(md.dataset(path, options)) end

--- A YOLO row on 200 x 100, from a class and corners in pixels.
local function row(corners)
  local words = { 0 }
  for i, value in ipairs(corners) do words[i + 1] = ("%.6f"):format(value / (i % 2 == 1 and 200 or 100)) end
  return table.concat(words, " ") .. "\n"
end

local function yolo(rows, config, held_out)
  return trees.make {
    ["data.yaml"] = "train: images/train\nnames: [a]\n" .. (held_out and "val: images/val\n" or "") .. (config or ""),
    ["images/train/a.png"] = png, ["labels/train/a.txt"] = rows,
    ["images/val/b.png"] = held_out and png, ["labels/val/b.txt"] = held_out,
  }
end

local function coco(fields, image_fields)
  return trees.make { ["a.png"] = png, ["a.json"] = files.coco {
    images = ('{"id": 1, "file_name": "a.png", "width": 200, "height": 100%s}'):format(image_fields or ""),
    ('{"id": 1, "image_id": 1, "category_id": 1, %s}'):format(fields),
    '{"id": 2, "image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 20]}',
  } }
end

local function voc(xml) return trees.make { ["JPEGImages/a.jpg"] = files.picture(), ["Annotations/a.xml"] = xml } end

-- 50 x 10, at the angle of the triangle 3, 4, 5; and the same, with two corners left of the picture.
local SLANTED, OUTSIDE = row { 60, 20, 100, 50, 94, 58, 54, 28 }, row { -24, 20, 16, 50, 10, 58, -30, 28 }
local UPRIGHT, ANGLE = row { 10, 10, 30, 10, 30, 20, 10, 20 }, -math.deg(math.atan(3, 4))

describe("YOLO rows of four corners", function()
  it("are rotated boxes if all are rectangles in pixels, also off the picture", function()
    local dataset = md.dataset(yolo(SLANTED .. OUTSIDE .. UPRIGHT))
    local target = trees.second(dataset)
    trees.assert_problems({}, dataset)
    assert.are.same({ "CXCYWHR" }, { target.boxes.format, target.polygons })
    close({ { 77, 39, 50, 10, ANGLE }, { -7, 39, 50, 10, ANGLE }, { 20, 15, 20, 10, 0 } }, target.boxes, 1e-3)
  end)

  it("are polygons otherwise, or where all are upright, unless data.yaml names the task", function()
    local square_in_fractions = "0 .2 .1 .4 .3 .3 .4 .1 .2\n"
    local box, triangle = "0 .5 .5 .1 .1", "0 .1 .1 .2 .1 .2 .2"
    for _, rows in ipairs { UPRIGHT, square_in_fractions, SLANTED .. box, SLANTED .. triangle } do
      assert.are.equal("Polygons", md.type(target_of(yolo(rows)).polygons), rows)
    end
    assert.are.equal("XYXY", target_of(yolo(SLANTED, "task: segment")).boxes.format)
    assert.are.equal("CXCYWHR", target_of(yolo(UPRIGHT .. square_in_fractions, "task: obb")).boxes.format)
  end)

  it("are in one split what they are in the whole", function()
    assert.are.equal("CXCYWHR", target_of(yolo(SLANTED, "", UPRIGHT), { split = "val" }).boxes.format)
    assert.are.equal("XYXY", target_of(yolo("0 .1 .1 .2 .1 .2 .2", "", SLANTED), { split = "val" }).boxes.format)
  end)

  it("come back from every format that holds them", function()
    local source = yolo(SLANTED .. UPRIGHT .. row { -4, 20, 36, 50, 30, 58, -10, 28 })
    for _, format in ipairs { "yolo", "coco", "webdataset" } do
      local output, warnings = run("T.Identity()", source, "--format", format)
      assert.are.equal("", warnings)
      close(target_of(source).boxes, target_of(output).boxes, 1e-3)
    end
    assert.matches("cannot hold rotated boxes", select(2, run("T.Identity()", source, "--format", "voc")), 1, true)
  end)

  it("are written as rectangles around what a crop leaves", function()
    local output = run("T.Pad { -80, 0, 0, 0 }", yolo(SLANTED))
    support.write(output .. "/data.yaml", "train: images/train\nnames: [a]")
    close({ 25, 10, ANGLE }, target_of(output).boxes[{ 1, { 3, 5 } }], 1e-3)
  end)

  it("are rotated boxes in all splits once a recipe has made those of the training split's polygons", function()
    local notched = row { 80, 40, 100, 50, 94, 58, 54, 28, 60, 20 }
    local dataset = md.dataset((run("T.ToRotatedBoxes()", yolo(notched, "", notched))))
    for i = 1, 2 do close({ { 77, 39, 50, 10, ANGLE } }, trees.second(dataset, i).boxes, 1e-2) end
  end)

  it("stay polygons in a data set of polygons that only happen to be rectangles", function()
    assert.is_truthy(target_of((run("T.RandomRotation { 10, 10 }", yolo(UPRIGHT)))).polygons)
  end)
end)

describe("CVAT's rotation", function()
  it("turns a COCO box clockwise, and is written anew", function()
    local source = coco '"bbox": [20, 45, 60, 10], "attributes": {"occluded": true, "rotation": 30.0, "who": "b"}'
    close({ { 50, 50, 60, 10, -30 }, { 5, 10, 10, 20, 0 } }, target_of(source).boxes, 1e-4)
    local output, warnings = run(FLIP, source)
    assert.are.equal("", warnings)
    assert.matches('"bbox":%[120,45,60,10%].*"attributes":{"occluded":true,"rotation":330,"who":"b"}',
      support.read(output .. "/annotations/a.json"))
    output = run("T.RandomRotation({ 20, 20 }, { expand = true })", source)
    close({ { 60, 10, -10 }, { 10, 20, 20 } }, target_of(output).boxes[{ {}, { 3, 5 } }], 1e-2)
  end)

  it("leaves boxes upright where it is 0 throughout", function()
    assert.are.equal("XYXY", target_of(coco '"bbox": [2, 4, 6, 8], "attributes": {"rotation": 0.0}').boxes.format)
  end)

  it("is left alone where it is no number", function()
    local attributes = '"attributes":{"rotation":"left, a bit"}'
    local output = run(FLIP, coco('"bbox": [2, 4, 6, 8], ' .. attributes))
    assert.matches(attributes, support.read(output .. "/annotations/a.json"), 1, true)
  end)

  it("does the same in VOC", function()
    local source = voc(files.voc { { "cat", 4, 8, 20, 12,
      "<attributes><attribute><name>rotation</name><value>30.0</value></attribute></attributes>" } })
    close({ { 12, 10, 16, 4, -30 } }, target_of(source).boxes, 1e-4)
    close({ { 28, 10, 16, 4, 30 } }, target_of((run(FLIP, source))).boxes, 1e-4)
  end)
end)

describe("VOC's <robndbox>", function()
  local function source(numbers)
    local elements = numbers:gsub("(%S+)=(%S+)", "<%1>%2</%1>")
    return voc(("<annotation><object><name>cat</name><robndbox>%s</robndbox></object></annotation>"):format(elements))
  end

  it("is a rotated box from reader to writer, by its centre or its corners", function()
    for _, numbers in ipairs { "cx=12 cy=10 w=10 h=5 angle=0.6435011", "x_left_top=9.5 y_left_top=5 x_right_top=17.5 "
      .. "y_right_top=11 x_left_bottom=6.5 y_left_bottom=9 x_right_bottom=14.5 y_right_bottom=15" } do
      close({ { 12, 10, 10, 5, -36.87 } }, target_of(source(numbers)).boxes, 1e-2)
      close({ { 28, 10, 10, 5, 36.87 } }, target_of((run(FLIP, source(numbers)))).boxes, 1e-2)
    end
  end)

  it("says what it lacks", function()
    trees.assert_problems({ { "error", "a.xml:1: <robndbox> needs" } }, md.dataset(source "cx=12 cy=10 w=10 h=5"))
  end)
end)

describe("ToRotatedBoxes", function()
  it("fits the least rectangle to polygons or masks, and keeps a bare box", function()
    local canvas = { canvas_size = { 100, 200 } }
    local notched = { 80, 40, 100, 50, 94, 58, 54, 28, 60, 20 }
    local polygons = md.Polygons({ { notched }, {} }, canvas)
    local boxes = md.BoundingBoxes({ { 54, 20, 100, 58 }, { 0, 0, 4, 2 } },
      { format = "XYXY", canvas_size = { 100, 200 } })
    local fitted = T.ToRotatedBoxes() { boxes = boxes, polygons = polygons }
    assert.is_nil(fitted.polygons)
    close({ { 77, 39, 50, 10, ANGLE }, { 2, 1, 4, 2, 0 } }, fitted.boxes, 1e-3)
    fitted = T.ToRotatedBoxes() { boxes = boxes, masks = F.polygons_to_masks(polygons) }
    close({ 77, 39 }, fitted.boxes[{ 1, { 1, 2 } }], 1)
    assert.is_true(F.box_area(fitted.boxes)[1] < 600)
    local none = md.select_instances({ boxes = boxes, polygons = polygons }, { false, false })
    assert.are.same({ 0, 5 }, T.ToRotatedBoxes()(none).boxes.shape)
  end)
end)

describe("coordinates in unknown fields", function()
  local placed = {
    '"vis_bbox":[4,4,4,8]', '"head":[1,2,3,4]', '"centerX":5', '"tip":{"x":1,"y":2}', '"points":"1,2;3,4"',
  }
  local plain = '"track_id":7,"bbox_score":0.5,"attribute_ids":[1,2,3,4],"note":{"by":["a"]}'
  -- A mirror leaves this box where it is, and not what is in it.
  local function source()
    return coco('"bbox": [90, 0, 20, 20], ' .. plain .. "," .. table.concat(placed, ","),
      ',"roi":[0,0,5,5],"license":3')
  end

  it("are kept while nothing moves", function()
    local output, warnings = run("T.ColorJitter(0.5)", source())
    local text = support.read(output .. "/annotations/a.json")
    assert.are.equal("", warnings)
    for _, field in ipairs { plain, '"roi":[0,0,5,5]', table.unpack(placed) } do
      assert.matches(field, text, 1, true)
    end
  end)

  it("are left out after a move, with a warning", function()
    local output, warnings = run(FLIP, source())
    local text = support.read(output .. "/annotations/a.json")
    assert.matches("other coordinates", warnings, 1, true)
    for _, field in ipairs { plain, '"license":3' } do assert.matches(field, text, 1, true) end
    for _, field in ipairs { '"roi"', table.unpack(placed) } do assert.not_matches(field, text, 1, true) end
    output = run(FLIP, voc(files.voc { more = "<horizon><y>3</y></horizon>",
      { "cat", 10, 4, 30, 8, "<visible><xmin>11</xmin></visible><pose>Up</pose>" } }))
    text = support.read(output .. "/Annotations/a.xml")
    assert.are.same({ "<pose>" }, { text:match "<pose>", text:match "<visible>", (text:match "<horizon>") })
  end)
end)

describe("VOC", function()
  local numbered = "<polygon><x1>2</x1><y1>4</y1><x2>12</x2><y2>4</y2><x3>2</x3><y3>8.5</y3></polygon>"
  local triangle = { { { { 2, 4 }, { 12, 4 }, { 2, 8.5 } } } }

  it("reads polygons in either spelling, with a box or without", function()
    local listed = numbered:gsub("<x%d>(.-)</x%d><y%d>(.-)</y%d>", "<pt><x>%1</x><y>%2</y></pt>")
    for _, xml in ipairs {
      files.voc { { "cat", 2, 4, 12, 8.5, numbered } },
      "<annotation><object><name>cat</name>" .. listed .. "</object></annotation>",
    } do
      trees.assert_objects({ { "cat", 2, 4, 12, 8.5 } }, md.dataset(voc(xml)))
      assert.are.same(triangle, target_of(voc(xml)).polygons:tolist())
    end
    local broken = files.voc { { "cat", 2, 4, 12, 8, (numbered:gsub("<y2>4</y2>", "")) } }
    trees.assert_problems({ { "error", "a.xml:2", "<x3> is out of turn" } }, md.dataset(voc(broken)))
  end)

  it("writes its polygons back where they have moved to", function()
    local output, warnings = run(FLIP, voc(files.voc { { "cat", 2, 4, 12, 8, numbered } }))
    assert.are.equal("", warnings)
    assert.are.same({ { { { 38, 4 }, { 28, 4 }, { 38, 8.5 } } } }, target_of(output).polygons:tolist())
  end)

  it("finds objects that are wrapped, and writes each once", function()
    local inside = "<name>cat</name><bndbox><xmin>2</xmin><ymin>4</ymin><xmax>12</xmax><ymax>8</ymax></bndbox>"
    for _, form in ipairs {
      "<annotation><objects><object>%s</object></objects></annotation>", "<Annotation><Object>%s</Object></Annotation>",
      "<doc><outputs><object><item>%s</item></object></outputs></doc>",
    } do
      local source = voc(form:format(inside))
      trees.assert_objects({ { "cat", 2, 4, 12, 8 } }, md.dataset(source))
      trees.assert_objects({ { "cat", 28, 4, 38, 8 } }, md.dataset((run(FLIP, source))))
    end
  end)

  it("reads the encoding that a file declares, or names it", function()
    local function declaring(encoding, name)
      local declaration = ('<?xml version="1.0" encoding="%s"?>'):format(encoding)
      return md.dataset(voc(declaration .. files.voc { { name, 2, 4, 12, 8 } }))
    end
    assert.are.same({ "кот" }, declaring("windows-1251", "\xea\xee\xf2").classes)
    assert.are.same({ "猫" }, declaring("GB2312", "\xc3\xa8").classes)
    trees.assert_problems({ { "error", "runic", "UTF-8" } }, declaring("runic", "cat"))
  end)

  it("takes no-break spaces for spaces", function()
    local xml = files.voc { { "a cat", 2, 4, 12, 8 }, { "a\u{a0}cat\u{a0}", "\u{a0}2", 4, 12, 8 } }
    trees.assert_objects({ { "a cat", 2, 4, 12, 8 }, { "a cat", 2, 4, 12, 8 } }, md.dataset(voc(xml)))
  end)
end)

describe("a joint without a column for visibility", function()
  it("is still unlabelled after it has left the picture", function()
    local output = run("T.CenterCrop(100)", yolo("0 .5 .5 .8 .8 .5 .5 .9 .5", "kpt_shape: [2, 2]"))
    assert.matches(" 0.5 0.5 %-0.001 %-0.001\n", support.read(output .. "/labels/train/a.txt"))
    close({ { { 50, 50, 2 }, { 0, 0, 0 } } }, target_of(output).keypoints, 1e-4)
  end)
end)
