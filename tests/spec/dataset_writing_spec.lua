local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local same = support.assert_close
local jpeg, png = files.picture(), files.picture("png")
local trees = require("datasets.trees")()

--- Runs a recipe, the identity by default. Gives the output folder and the warnings.
local function write(input, format, recipe, ...)
  local output = trees.path()
  local source = 'local md = require "moondog"; local T = md.transforms; return '
  local path = support.write(output .. ".lua", source .. (recipe or "function(...) return ... end"))
  local status, text = support.moondog { "run", path, input, "-o", output, "-q", "--format", format, ... }
  assert.are.equal(0, status, text)
  return output, text
end

local function assert_has(text, ...)
  for _, piece in ipairs { ... } do assert.matches(piece, text, 1, true) end
end

local function annotation(id, class, fields)
  return ('{"id": %s, "image_id": 77, "category_id": %d, %s}'):format(id, class, fields)
end

local function coco(lists)
  lists.images = lists.images or '{"id": 77, "file_name": "a.png", "width": 40, "height": 20}'
  return trees.make { ["a.png"] = png, ["instances.json"] = files.coco(lists) }
end

local cat, dog = { "cat", 2, 4, 12, 8 }, { "dog", 20, 0, 30, 10 }
local square = '"segmentation": [[2, 4, 12, 4, 12, 8, 2, 8]]'
-- Three by three pixels, without the middle one.
local ring = '"segmentation": {"size": [20, 40], "counts": [40, 3, 17, 1, 1, 1, 17, 3, 717]}'

describe("conversion", function()
  -- Objects with outlines in two splits, as each format holds them.
  local function outlined()
    return trees.make {
      ["data.yaml"] = "train: images/train\nval: images/val\nnames: [cat, dog, owl]",
      ["images/train/a.png"] = png, ["images/train/empty.png"] = png, ["images/val/a.png"] = png,
      ["labels/train/a.txt"] = "0 .05 .2 .3 .2 .3 .4 .05 .4\n1 .5 0 .75 0 .75 .5 .5 .5",
      ["labels/train/empty.txt"] = "",
      ["labels/val/a.txt"] = "1 .5 0 .75 0 .75 .5 .5 .5",
    }
  end

  --- The pixels of each class, by name, from a class mask or from objects.
  local function areas(dataset, index)
    local value, found = trees.second(dataset, index), {}
    for label, name in pairs(dataset.classes) do
      local pixels = md.type(value) and value:eq(label):sum()
        or #value.labels > 0 and trees.masks(value)[value.labels:eq(label)]:sum() or 0
      found[name] = pixels > 0 and pixels or nil
    end
    return found
  end

  local formats = { "coco", "yolo", "voc", "masks", "webdataset" }
  for _, from in ipairs(formats) do
    it(("from %s keeps pictures, splits, classes and shapes in every format"):format(from), function()
      local source = write(outlined(), from)
      for _, to in ipairs(formats) do
        local dataset = md.dataset((write(source, to)))
        assert.are.same({ to, { "train", "val" }, 3 }, { dataset.kind, dataset.splits, #dataset })
        trees.assert_problems({}, dataset)
        -- VOC has its pictures as JPEG.
        same(md.decode_image(png), (dataset:get(3)), (from == "voc" or to == "voc") and 16 or 0)
        assert.are.same({ { cat = 40, dog = 100 }, {}, { dog = 100 } },
          { areas(dataset, 1), areas(dataset, 2), areas(dataset, 3) }, to)
        if not md.type(trees.second(dataset)) then trees.assert_objects({ cat, dog }, dataset) end
        local names = {}
        for _, name in pairs(dataset.classes) do names[name] = true end
        assert.is_true(names.owl, to)
      end
    end)
  end

  it("keeps classes through shards, and drops labels for plain pictures with a warning", function()
    local source = trees.make { ["train/ant/"] = "", ["train/cat/a.png"] = png, ["val/dog/a.png"] = png }
    for _, input in ipairs { source, (write(source, "webdataset")) } do
      local output, warnings = write(input, "classes")
      local dataset = md.dataset(output)
      assert.are.same({ { [0] = "ant", "cat", "dog" }, { "train:a.png", "val:a.png" }, 1, 2 },
        { dataset.classes, trees.names(dataset), trees.second(dataset, 1), trees.second(dataset, 2) })
      assert_has(warnings, "no folder for a class without pictures")
      assert.are.equal("", select(2, support.shell("find " .. support.quote(output) .. " -type d -empty")))
    end
    assert_has(select(2, write(source, "images")), "cannot hold a picture's class")
  end)

  it("keeps key points, their names and their mirror through YOLO and shards", function()
    local source = coco {
      categories = '{"id": 1, "name": "cat", "keypoints": ["left_ear", "right_ear", "tail"]}',
      annotation(1, 1, '"bbox": [2, 4, 10, 4], "keypoints": [3, 5, 2, 11, 5, 1, 0, 0, 0]'),
    }
    for _, format in ipairs { "coco", "yolo", "webdataset" } do
      local dataset = md.dataset((write(write(source, format), "coco")))
      assert.are.same({ { "left_ear", "right_ear", "tail" }, { { 1, 2 } } }, { dataset.joints, dataset.flip_pairs })
      same({ 3, 5, 2, 11, 5, 1, 0, 0, 0 }, trees.second(dataset).keypoints, 1e-4)
    end
  end)

  it("warns once of each loss, however many samples have it", function()
    local source = coco { annotation(1, 1, ring), annotation(2, 1, ring), annotation(3, 2, ring .. ', "iscrowd": 1') }
    local output, warnings = write(source, "yolo", nil, "--copies", 3)
    assert.are.equal([[
warning: the format yolo cannot hold crowd regions (iscrowd); they are left out
warning: the format yolo cannot hold holes in an object; they are filled
warning: the format yolo cannot hold the source's class ids; classes are numbered afresh, and keep their names
]], warnings)
    assert.are.equal(18, trees.masks(trees.second(md.dataset(output))):sum())
    assert_has(select(2, write(coco { before = '"info": {"by": "me"},' }, "webdataset")), "the source's other fields")
  end)

  it("joins the pieces of an object for YOLO without adding a pixel", function()
    local pieces = '"segmentation": [[2, 4, 12, 4, 12, 8, 2, 8], [20, 10, 30, 10, 30, 15, 20, 15]]'
    local source = coco { annotation(1, 1, pieces) }
    local output, warnings = write(source, "yolo")
    same(trees.masks(trees.second(md.dataset(source))), trees.masks(trees.second(md.dataset(output))))
    assert_has(warnings, "in several pieces")
  end)

  it("leaves out an object whose outline or mask has left the picture, though its box has not", function()
    for _, shape in ipairs { ring, '"segmentation": [[0, 0, 4, 0, 4, 4]]' } do
      local source = coco { annotation(1, 1, shape .. ', "bbox": [0, 0, 40, 20]') }
      local output, warnings = write(source, "coco", "T.CenterCrop(10)")
      trees.assert_objects({}, md.dataset(output))
      assert_has(warnings, "objects that have left the picture")
    end
  end)
end)

describe("a data set written in its own format", function()
  it("keeps COCO's ids, unknown fields and kinds of mask", function()
    local output, warnings = write(coco {
      before = '"info": {"year": 2024, "tags": [1.50, null]},',
      images = '{"id": 77, "file_name": "a.png", "license": 4}',
      categories = '{"id": 0, "name": "cat", "supercategory": "pet"}, {"id": 90, "name": "dog"}',
      annotation(9007199254740993, 0, square .. ', "attributes": {"occluded": true}'),
      annotation('"k"', 90, ring .. ', "iscrowd": 1'), annotation(5, 90, ring),
    }, "coco")
    assert.are.equal("", warnings)
    assert_has(support.read(output .. "/annotations/instances.json"),
      '"info":{"year":2024,"tags":[1.50,null]}', '{"id":77,"file_name":"a.png","width":40,"height":20,"license":4}',
      '{"id":0,"name":"cat","supercategory":"pet"}',
      '{"id":9007199254740993,"image_id":77,"category_id":0,"bbox":[2,4,10,4],"iscrowd":0,'
        .. '"segmentation":[[2,4,12,4,12,8,2,8]],"area":40,"attributes":{"occluded":true}}',
      '{"id":"k",', '"counts":[40,3,17,1,1,1,17,3,717]},"area":8', '"counts":"X13a0N@0`02le0"')
  end)

  it("gives copies new ids, and each object its own fields after others are dropped", function()
    local source = coco { annotation(8, 1, square .. ', "n": "first"'), annotation(9, 2, square .. ', "n": "second"') }
    local recipe = "function(image, t) return image, md.select_instances(t, t.labels:eq(2)) end"
    local text = support.read(write(source, "coco", recipe, "--copies", 2) .. "/annotations/instances.json")
    assert.matches('{"id":9,"image_id":77,[^\n]*"n":"second"},\n{"id":10,"image_id":79,[^\n]*"n":"second"}', text)
  end)

  it("keeps YOLO's rows and the other keys of data.yaml", function()
    local rows = "1 0.479492 0.688771 0.955609 0.5955\n0 0.1 0.1 0.2 0.123456\n"
    local output, warnings = write(trees.make {
      ["data.yaml"] = "train: ../train/images\nnames: [cat, dog]\nroboflow:\n  license: CC BY 4.0",
      ["train/images/a.jpg"] = jpeg, ["train/labels/a.txt"] = rows,
    }, "yolo")
    assert.are.same({ "", rows }, { warnings, support.read(output .. "/labels/train/a.txt") })
    assert_has(support.read(output .. "/data.yaml"), "roboflow:\n  license: CC BY 4.0", 'train: "images/train"')
  end)

  it("keeps VOC's other elements, image sets and masks", function()
    local more = '<difficult>1</difficult><pose side="a">Left</pose><part><name>head</name></part>'
    local contents = {
      ["JPEGImages/a.jpg"] = jpeg, ["ImageSets/Main/val.txt"] = "a\n", ["ImageSets/Segmentation/trainval.txt"] = "a\n",
      ["Annotations/a.xml"] = files.voc { more = "<owner><name>A &amp; B</name></owner>",
        { "cat", 2, 4, 12.5, 8, more } }
        :gsub("<annotation>", '<annotation verified="yes">'),
      ["SegmentationClass/a.png"] = files.mask { { 8, 2, 4, 12, 8 }, { 255, 0, 0, 40, 1 } },
      ["SegmentationObject/a.png"] = files.mask { { 1, 2, 4, 12, 8 }, { 255, 0, 0, 40, 1 } },
    }
    local source = trees.make(contents)
    local output, warnings = write(source, "voc")
    assert.are.equal("", warnings)
    for name, bytes in pairs(contents) do
      if name:find("^[SI]") then assert.are.equal(bytes, support.read(output .. "/" .. name), name) end
    end
    assert_has(support.read(output .. "/Annotations/a.xml"), '<annotation verified="yes">', "<name>A &amp; B</name>",
      '<pose side="a">Left</pose>', "<difficult>1</difficult>", "<xmax>13</xmax>", "<name>head</name>")
    output, warnings = write(source, "voc", "T.RandomHorizontalFlip(1)")
    assert_has(warnings, "<part>")
    assert.not_matches("head", support.read(output .. "/Annotations/a.xml"))
  end)

  it("keeps a shard's other members", function()
    local shard = files.tar { { "a.png", png }, { "a.cls", "4" }, { "a.txt", "a caption" } }
    local output = write(trees.make { ["val-7.tar"] = shard }, "webdataset")
    assert.are.same({ 0, "a caption4" }, { support.shell("tar -xOf " .. output .. "/val-000000.tar a.txt a.cls") })
  end)
end)

describe("names", function()
  local formats = { "images", "coco", "yolo", "voc", "masks", "webdataset" }

  it("never lead outside the output folder", function()
    local objects = files.coco {
      categories = '{"id": 1, "name": "../../class"}', '{"image_id": 1, "category_id": 1, ' .. square .. "}",
    }
    local members, root = {}, trees.path()
    for _, key in ipairs { "../../up", root .. "/absolute", "x/../../../deep", "\\back", "C:\\drive", "x/\n" } do
      table.move({ { key .. ".png", png }, { key .. ".coco.json", objects } }, 1, 2, #members + 1, members)
    end
    local shards = trees.make { ["0.tar"] = files.tar(members) }
    local upward = trees.make {
      ["a.png"] = png, ["set/instances_...json"] = objects:gsub('"a.jpg"', '"../a.png"'),
    } .. "/set/instances_...json"
    local classes = trees.make { ["0.tar"] = files.tar { { "a.png", png }, { "a.cls", "0" } },
      ["classes.txt"] = "../../x" }
    local function assert_confined(input, format, count)
      local output = ("%s/a/b/%s-%d"):format(root, format, count)
      write(input, format, nil, "-o", output)
      assert.are.equal(count, #md.dataset(output), format)
      support.shell("rm -r " .. support.quote(output))
      assert.are.same({ 0, "./a\n./a/b\n" }, { support.shell(("cd %s && find . -mindepth 1"):format(root)) }, format)
    end
    for _, format in ipairs(formats) do
      assert_confined(shards, format, 6)
      assert_confined(upward, format, 1)
    end
    assert_confined(classes, "classes", 1)
  end)

  it("that differ only in case or extension stay apart", function()
    local source = trees.make {
      ["a.jpg"] = jpeg, ["a.png"] = png, ["A.png"] = png, ["a.txt"] = "0 .5 .5 1 1", ["A.txt"] = "",
      ["classes.txt"] = "cat",
    }
    local dataset = md.dataset((write(source, "yolo")))
    assert.are.same({ "train:A.png", "train:a-2.jpg", "train:a-3.png" }, trees.names(dataset))
    assert.are.same({ 0, 1 }, { #trees.second(dataset, 1).labels, #trees.second(dataset, 3).labels })
  end)

  it("with a folder called images still lead Ultralytics to the labels", function()
    local entry = '{"id": 77, "file_name": "images/a.png"}'
    local source = trees.make { ["images/a.png"] = png,
      ["result.json"] = files.coco { images = entry, annotation(1, 1, square) } }
    assert_has(support.read(write(source, "yolo") .. "/labels/train/a.txt"), "0 0.05 0.2 ")
  end)

  it("stay text in JSON, XML and YAML", function()
    local names = { '"}], <x a="&amp;">]]>', "no", "007", "*a: !!b #c", "back\\slash 猫", "bell\a\nline" }
    local lists, categories, file = {}, {}, "<&'\"> #: é.png"
    local function quote(text)
      return '"' .. text:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end) .. '"'
    end
    for i, name in ipairs(names) do
      categories[i], lists[i] = ('{"id": %d, "name": %s}'):format(i, quote(name)), annotation(i, i, square)
    end
    lists.categories, lists.images = table.concat(categories, ","), ('{"id": 77, "file_name": %s}'):format(quote(file))
    local source = trees.make { [file] = png, ["a.json"] = files.coco(lists) }
    for _, format in ipairs { "coco", "webdataset", "yolo", "voc" } do
      local output = write(source, format)
      local dataset, expected = md.dataset(output), {}
      for i, name in ipairs(names) do
        expected[i] = { (format == "yolo" or format == "voc") and name:gsub("%c", " ") or name, table.unpack(cat, 2) }
      end
      trees.assert_objects(expected, dataset)
      trees.assert_problems({}, dataset)
      assert.are.equal(format == "voc" and file:gsub("png$", "jpg") or file, dataset:path(1):match("[^/]*$"))
      if format == "yolo" then assert_has(support.read(output .. "/data.yaml"), '1: "no"', '2: "007"') end
    end
  end)
end)
