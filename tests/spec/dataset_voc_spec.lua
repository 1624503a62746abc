local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local fails = support.assert_fails
local jpeg = files.picture()
local trees = require("datasets.trees")()

local cat, dog = { "cat", 2, 3, 12, 8 }, { "dog", 20, 0, 30, 10 }

local function open(text, more)
  local contents = more or {}
  contents["JPEGImages/a.jpg"], contents["Annotations/a.xml"] = jpeg, text
  return trees.open(contents)
end

describe("a VOC annotation", function()
  it("gives boxes, and classes numbered by name from 1", function()
    local part = "<part><name>head</name><bndbox><xmin>1</xmin></bndbox></part><difficult>1</difficult>"
    local dataset = open(files.voc { { "dog", 20, 0, 30, 10, part }, cat })
    trees.assert_objects({ dog, cat }, dataset)
    assert.are.same({ "voc", { "cat", "dog" }, { 1, 0 } },
      { dataset.kind, dataset.classes, trees.second(dataset).difficult:tolist() })
  end)

  it("reads the same however it was saved", function()
    local clean = files.voc { { "café", 2, 3, 12.5, 8 } }
    local latin = clean:gsub("é", "\xe9")
    for _, text in ipairs {
      "\xef\xbb\xbf\r\n" .. '<?xml version="1.0"?>' .. clean:gsub("\n", "\r\n\r\n\t"),
      '<?xml version="1.0" encoding="ISO-8859-1"?>' .. latin,
      "\xff\xfe" .. ('<?xml version="1.0" encoding="UTF-16"?>' .. latin):gsub(".", "%0\0"),
      files.voc { filename = "C:\\old\\other.png", { "\n caf&#233; ", " 2.0 ", "3e0", "1.25E+1", 8 } },
      files.voc { width = 0, height = 0, { "<![CDATA[café]]>", 2, 3, 12.5, 8 } },
    } do
      trees.assert_objects({ { "café", 2, 3, 12.5, 8 } }, open(text))
      trees.assert_problems({}, open(text))
    end
  end)

  it("is mended where it can be, and counted", function()
    local dataset = open(files.voc { { "cat", -1, 3, 41, 8 }, { "cat", 5, 5, 5, 9 } })
    trees.assert_objects({ { "cat", 0, 3, 40, 8 } }, dataset)
    trees.assert_problems({ { "warning", "a.xml:2", "clipped" }, { "warning", "a.xml:3", "no area" } }, dataset)
    trees.assert_problems({ { "warning", "a.xml: is empty" } }, open(""))
  end)

  it("names the file, the line and the cause", function()
    for text, cause in pairs {
      [files.voc { cat, { "cat", "1,5", 3, 12, 8 } }] = 'a.xml:3: <xmin> must be a number, not "1,5"',
      [files.voc { { "cat", 12, 3, 2, 8 } }] = "a.xml:2: the box ends before it begins",
      [files.voc { { "", 2, 3, 12, 8 } }] = "a.xml:2: the object has no <name>",
      [files.voc { { "a & b", 2, 3, 12, 8 } }] = "a.xml:2: not valid XML",
      [files.voc { width = 80, cat }] = "a.jpg: is 40 wide and 20 high, and its annotation gives the size as 80 and 20",
      ['<!DOCTYPE a [<!ENTITY b "c">]><annotation/>'] = "a DOCTYPE with declarations is not read",
      [("<a>"):rep(100)] = "nested too deeply",
      ["<annotations/>"] = "is not a VOC annotation",
    } do
      fails(function() open(text):get(1) end, cause)
    end
  end)
end)

describe("a VOC folder", function()
  it("is found as each tool lays it out", function()
    for _, layout in ipairs {
      { "VOCdevkit/VOC2012/JPEGImages/a.jpg", "VOCdevkit/VOC2012/Annotations/a.xml" }, { "é b.JPG", "É b.xml" },
      { "valid/a.jpg", "valid/a.xml", "valid" }, { "images/a.png", "Annotations/A.XML" },
    } do
      local text = files.voc { filename = layout[1]:match("[^/]*$"), cat }
      local dataset = trees.open { [layout[1]] = jpeg, [layout[2]] = text }
      trees.assert_objects({ cat }, dataset)
      assert.are.same({ layout[3] }, dataset.splits)
    end
  end)

  it("pairs files by their own names first, and then by <filename>", function()
    local dataset = trees.open {
      ["A.jpg"] = jpeg, ["A.xml"] = files.voc { filename = "a.jpg", dog }, ["a.jpg"] = jpeg,
      ["a.xml"] = files.voc { cat },
      ["b.jpg"] = jpeg, ["renamed.xml"] = files.voc { filename = "b.jpg", cat, dog },
      ["c.jpg"] = jpeg, ["spare.xml"] = files.voc { cat },
    }
    for i, expected in ipairs { { dog }, { cat }, { cat, dog }, {} } do trees.assert_objects(expected, dataset, i) end
    trees.assert_problems({ { "error", "spare.xml: belongs to no picture" },
      { "warning", "c.jpg: has no annotation" } }, dataset)
  end)

  it("has its splits in image sets, and the same labels in each", function()
    local root = trees.make {
      ["JPEGImages/a.jpg"] = jpeg, ["Annotations/a.xml"] = files.voc { cat },
      ["JPEGImages/b.1.jpg"] = jpeg, ["Annotations/b.1.xml"] = files.voc { dog },
      ["ImageSets/Main/train.txt"] = "a\r\n", ["ImageSets/Main/val.txt"] = "b.1\n\n",
      ["ImageSets/Main/trainval.txt"] = "a\nb.1", ["ImageSets/Main/cat_train.txt"] = "a  1\n",
    }
    assert.are.same({ "train:a.jpg", "val:b.1.jpg" }, trees.names(md.dataset(root)))
    assert.are.equal(2, #md.dataset(root, { split = "trainval" }))
    assert.are.equal(2, trees.second(md.dataset(root, { split = "val" })).labels[1])
  end)

  it("gives boxes, class masks and instances together, with labels that agree", function()
    local target = trees.second(open(files.voc { cat, dog }, {
      ["SegmentationClass/a.png"] = files.mask { { 8, 2, 3, 12, 8 }, { 12, 20, 0, 30, 10 } },
      ["SegmentationObject/a.png"] = files.mask { { 1, 2, 3, 12, 8 }, { 2, 20, 0, 30, 10 }, { 255, 0, 19, 40, 20 } },
    }))
    assert.are.same({ { 8, 12 }, 8, 12 }, { target.labels:tolist(), target.mask[4][3], target.mask[1][21] })
    assert.are.same({ 50, 100, 40 }, { target.masks[1]:sum(), target.masks[2]:sum(), target.void:sum() })
    fails(function()
      open(files.voc { cat }, { ["SegmentationObject/a.png"] = files.mask { { 2, 0, 0, 1, 1 } } }):get(1)
    end, "a.png: has instance 2, and the annotation file has 1")
  end)

  it("may have masks alone", function()
    local dataset = open(nil, { ["SegmentationClass/a.png"] = files.mask { { 15, 0, 0, 1, 1 } } })
    assert.are.same({ 15, "person" }, { trees.second(dataset):sum(), dataset.classes[15] })
  end)

  it("numbers classes by its own list, and reports those that are not in it", function()
    local dataset = open(files.voc { cat, dog }, { ["labelmap.txt"] = "background:0,0,0::\ndog:1,2,3::\nowl:4,5,6::" })
    assert.are.same({ "dog", "owl", "cat" }, dataset.classes)
    trees.assert_problems({ { "warning", '"cat" is not in the list of classes, and becomes 3' } }, dataset)
  end)
end)
