local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local same, fails = support.assert_close, support.assert_fails
local jpeg = files.picture()
local trees = require("datasets.trees")()

local row, dog = "1 0.5 0.5 0.5 0.2\n", { { "dog", 10, 8, 30, 12 } }
local names = "names: [cat, dog]\n"

local function open(rows, config)
  return trees.open {
    ["data.yaml"] = config or "train: images/train\n" .. names, ["images/train/a.jpg"] = jpeg,
    ["labels/train/a.txt"] = rows,
  }
end

describe("YOLO labels", function()
  it("read the same however they were saved", function()
    for _, rows in ipairs {
      row, "\xef\xbb\xbf\r\n1\t0.5  0.5 0.5 0.2 \r\n\r\n", "1.0 5e-1 5.0E-01 .5 +0.2",
      "\xff\xfe" .. row:gsub(".", "%0\0"),
    } do
      trees.assert_objects(dog, open(rows))
      trees.assert_problems({}, open(rows))
    end
  end)

  it("may be empty or missing", function()
    trees.assert_objects({}, open(""))
    trees.assert_problems({}, open(""))
    trees.assert_objects({}, open(nil))
    trees.assert_problems({ { "warning", "a.jpg: has no label file" } }, open(nil))
  end)

  it("mix boxes and polygons", function()
    local dataset = open(row .. "0 0 0 0.1 0 0.1 0.5 0 0.5\n")
    trees.assert_objects({ dog[1], { "cat", 0, 0, 4, 10 } }, dataset)
    assert.are.equal(40, trees.masks(trees.second(dataset))[2]:sum())
  end)

  it("have key points with and without visibility", function()
    local config = "train: images/train\nflip_idx: [1, 0]\n" .. names
    local dataset = open("1 0.5 0.5 0.5 0.2 0.25 0.5 1 0 0 0", config .. "kpt_shape: [2, 3]")
    trees.assert_objects(dog, dataset)
    same({ 10, 10, 1, 0, 0, 0 }, trees.second(dataset).keypoints)
    assert.are.same({ { 1, 2 } }, dataset.flip_pairs)
    same({ 10, 10, 2, 0, 0, 0 },
      trees.second(open("1 .5 .5 .5 .2 .25 .5 0 0", config .. "kpt_shape: [2, 2]")).keypoints)
    trees.assert_problems({ { "error", "a.txt:1: has 7 values, and kpt_shape asks for 11" } },
      open("1 .5 .5 .5 .2 .25 .5", config .. "kpt_shape: [2, 3]"))
  end)

  it("are mended where they can be, and counted", function()
    local dataset = open("0 0.5 0.5 1.0004 1\n0 0 0 1.0002 0 1 1\n0 0.5 0.5 0 0.1\n1\n")
    trees.assert_objects({ { "cat", 0, 0, 40, 20 }, { "cat", 0, 0, 40, 20 } }, dataset)
    trees.assert_problems({
      { "warning", "a.txt:1", "clipped" }, { "warning", "a.txt:2", "clipped" }, { "warning", "a.txt:3", "no area" },
      { "warning", "a.txt:4", "no points" },
    }, dataset)
  end)

  it("name the file, the line and the cause", function()
    for line, cause in pairs {
      ["0 0,5 0,5 0,1 0,1"] = '"0,5" is not a number; write 0.5 with a point',
      ["cat 0.5 0.5 0.1 0.1"] = '"cat" is not a number',
      ["0 nan 0.5 0.1 0.1"] = '"nan" is not a number',
      ["2 0.5 0.5 0.1 0.1"] = "class 2 is not among the 2 that have names",
      ["-1 0.5 0.5 0.1 0.1"] = "the class must be a whole number",
      ["0 20 10 4 4"] = "20 is not between 0 and 1",
      ["0 0.5 0.5 -0.1 0.1"] = "the box has a negative width",
      ["0 0.5 0.5 0.1 0.1 0.93"] = "has 6 values",
    } do
      fails(function() open(row .. "\r\n" .. line):get(1) end, "labels/train/a.txt:3: " .. cause)
    end
  end)

  it("are fractions of the upright picture", function()
    trees.assert_objects({ { "dog", 5, 16, 15, 24 } },
      trees.open { ["a.jpg"] = files.with_orientation(jpeg, 6), ["a.txt"] = row, ["classes.txt"] = "cat\ndog" })
  end)
end)

describe("a YOLO folder", function()
  it("is found as each tool lays it out", function()
    local classes = "\xef\xbb\xbfcat\r\ndog\r\n\r\n"
    for tool, contents in pairs {
      roboflow = {
        ["data.yaml"] = "train: ../train/images\nnc: 2\n" .. names, ["train/images/a.jpg"] = jpeg,
        ["train/labels/a.txt"] = row,
      },
      darknet = { ["train/a.jpg"] = jpeg, ["train/a.txt"] = row, ["train/_darknet.labels"] = classes },
      moved = {
        ["pets.yml"] = "path: /home/me/pets\r\ntrain: D:\\pets\\images\\train\r\nnames:\r\n  0: cat\r\n  1: dog\r\n",
        ["images/train/A.JPG"] = jpeg, ["labels/train/a.TXT"] = row,
      },
      listed = {
        ["data.yaml"] = "train: train.txt\n" .. names, ["train.txt"] = "data\\images\\train\\a b.jpg\r\n",
        ["images/train/a b.jpg"] = jpeg, ["labels/train/a b.txt"] = row,
      },
      labelimg = { ["a.jpg"] = jpeg, ["a.txt"] = row, ["classes.txt"] = classes },
      label_studio = {
        ["images/a.jpg"] = jpeg, ["labels/a.txt"] = row, ["classes.txt"] = classes,
        ["notes.json"] = '{"categories": [{"id": 0, "name": "cat"}, {"id": 1, "name": "dog"}], "info": {}}',
      },
      cvat = {
        ["obj_train_data/a.jpg"] = jpeg, ["obj_train_data/a.txt"] = row, ["obj.names"] = classes,
        ["obj.data"] = "classes = 2",
        ["train.txt"] = "data/obj_train_data/a.jpg",
      },
    } do
      local dataset = trees.open(contents)
      assert.are.same({ "yolo", 1 }, { dataset.kind, #dataset }, tool)
      trees.assert_objects(dog, dataset)
      trees.assert_problems({}, dataset)
    end
  end)

  it("numbers classes that have no names", function()
    assert.are.same({ [0] = "0", "1" }, trees.open { ["images/a.jpg"] = jpeg, ["labels/a.txt"] = row }.classes)
    assert.are.same({ [0] = "0", "no" }, open(row, "train: images\nnames:\n  0:\n  1: no").classes)
  end)

  it("reports splits, pictures and labels that have no partner", function()
    local root = trees.make {
      ["data.yaml"] = "train: images/train\nval: val.txt\ntest: images/test\n" .. names, ["val.txt"] = "\ngone.jpg",
      ["images/train/a.jpg"] = jpeg, ["labels/train/a.txt"] = row, ["labels/train/b.txt"] = row,
    }
    trees.assert_problems({
      { "warning", "b.txt: belongs to no picture" }, { "error", "val.txt:2: cannot find gone.jpg" },
      { "warning", "data.yaml:3: cannot find the pictures of test" },
    }, md.dataset(root .. "/data.yaml"))
    assert.are.same({ "train:a.jpg" }, trees.names(md.dataset(root, { split = "train" })))
  end)

  it("reads a copy's own pictures, and says so while the original is still there", function()
    local original = trees.make { ["images/train/other.jpg"] = jpeg }
    local dataset = open(row, ("path: %s\ntrain: images/train\n"):format(original) .. names)
    trees.assert_objects(dog, dataset)
    trees.assert_problems({ { "warning", "data.yaml:2", "Ultralytics would read " .. original } }, dataset)
  end)

  it("says what is wrong in data.yaml or the list of classes", function()
    for config, cause in pairs {
      ["names:\n\t0: cat"] = "data.yaml:3: not valid YAML",
      ["names: cat"] = "data.yaml:2: names must be a list",
      ["kpt_shape: [17]"] = "data.yaml:2: kpt_shape must be",
      ["kpt_shape: [2, 3]\nflip_idx: [1, 1]"] = "data.yaml:3: flip_idx must give",
      ["x: " .. ("["):rep(100)] = "nested too deeply",
    } do
      fails(function() open(row, "train: images\n" .. config) end, cause)
    end
    fails(function() trees.open { ["a.jpg"] = jpeg, ["a.txt"] = row, ["classes.txt"] = "cat\ncaf\xe9" } end,
      "classes.txt:2: is not UTF-8")
  end)
end)
