-- Which folders, files and lists are splits, and which pictures each has.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local jpeg = files.picture()
local trees = require("datasets.trees")()

local IDENTITY = { recipe_source = "return function(...) return ... end" }

local function with_pictures(folders, inner)
  local contents = {}
  for folder in folders:gmatch("%S+") do contents[folder .. (inner or "") .. "/a.jpg"] = jpeg end
  return contents
end

local function coco_of(names)
  local images = {}
  for name in names:gmatch("%S+") do
    images[#images + 1] = ('{"id": %d, "file_name": "%s.jpg"}'):format(name:byte(), name)
  end
  return files.coco { images = table.concat(images, ","),
    ('{"id": 1, "image_id": %d, "category_id": 1, "bbox": [1, 1, %d, 2]}'):format(names:byte(-1), names:byte(-1) - 96) }
end

--- Pictures a to d, with the splits that `lists` gives as { name = "a b" }.
local function make(kind, lists)
  local contents = {}
  for name in ("abcd"):gmatch(".") do
    contents["images/" .. name .. ".jpg"] = jpeg
    if kind == "voc" then contents["Annotations/" .. name .. ".xml"] = files.voc {} end
  end
  for split, names in pairs(lists) do
    if kind == "coco" then contents["annotations/" .. split .. ".json"] = coco_of(names) end
    local list = split:find("/") and split or "Main/" .. split
    if kind == "voc" then contents["ImageSets/" .. list .. ".txt"] = names:gsub(" ", "\n") end
  end
  return trees.make(contents)
end

--- Asserts the whole, and that each split is the same when it is named.
local function assert_splits(expected, root)
  local whole, joined = md.dataset(root), {}
  assert.are.equal(expected, (table.concat(trees.names(whole), " "):gsub("%.jpg", "")))
  for _, split in ipairs(whole.splits) do
    for _, name in ipairs(trees.names(md.dataset(root, { split = split }))) do joined[#joined + 1] = name end
  end
  assert.are.same(trees.names(whole), joined)
end

describe("folders", function()
  it("are splits under their ordinary names, and a loader finds the one for training", function()
    for _, case in ipairs {
      { "train_set val_set", "train_set" }, { "seg_pred seg_test seg_train", "seg_train" }, { "dev train", "train" },
      { "train_images val_images", "train_images" }, { "test_data train_data", "train_data" },
      { "TestSet TrainSet", "TrainSet" }, { "evaluation training validation", "training" },
      { "testset trainset", "trainset" }, { "eval train", "train" },
    } do
      for _, inner in ipairs { "", "/cat" } do
        local root = trees.make(with_pictures(case[1], inner))
        assert.are.equal(case[1], table.concat(md.dataset(root).splits, " "))
        local loader <close> = md.loader(root, IDENTITY)
        assert.are.equal(case[2], loader.split)
      end
    end
  end)

  it("are splits if they hold the classes of one", function()
    assert.are.same({ "test_hard", "train" }, trees.open(with_pictures("train test_hard", "/cat")).splits)
  end)

  it("may be nested twice", function()
    local dataset = trees.open(with_pictures("seg_train/seg_train/sea seg_train/seg_train/ice seg_test/seg_test/sea"))
    assert.are.same({ { "seg_test", "seg_train" }, { [0] = "ice", "sea" } }, { dataset.splits, dataset.classes })
  end)

  it("stay classes where they only sound like splits", function()
    for _, names in ipairs { "bus car train", "test_tube train valley", "test_tube train_station", "dev ops" } do
      local dataset = trees.open(with_pictures(names))
      assert.are.same({ {}, names }, { dataset.splits, table.concat(dataset.classes, " ", 0) })
    end
  end)

  it("of Roboflow are splits under any such name", function()
    local contents = with_pictures("train eval")
    contents["train/_annotations.coco.json"], contents["eval/_annotations.coco.json"] = coco_of("a"), coco_of("a")
    assert_splits("eval:a train:a", trees.make(contents))
  end)
end)

describe("a union of splits", function()
  for _, kind in ipairs { "coco", "voc" } do
    it("gives up the pictures of the others in " .. kind, function()
      local root = make(kind, { trainval = "a b c", val = "b", test = "d" })
      assert_splits("test:d train:a train:c val:b", root)
      assert.are.equal(3, #md.dataset(root, { split = "trainval" }))
      for _, data in ipairs { root, md.dataset(root) } do
        local loader <close> = md.loader(data, IDENTITY)
        assert.are.same({ "train", 2 }, { loader.split, #loader })
      end
      assert_splits("train:a train:b val:c val:d", make(kind, { trainval = "a b c d", train = "a b", val = "c d" }))
      assert_splits("train:a trainval-rest:b val:c val:d", make(kind, { trainval = "a b c", train = "a", val = "c d" }))
      assert_splits("test:d trainval:a trainval:b trainval:c", make(kind, { trainval = "a b c", test = "d" }))
    end)
  end

  it("keeps the objects of the pictures that it keeps", function()
    local dataset = md.dataset(make("coco", { trainval = "a b c", val = "a" }), { split = "train" })
    trees.assert_objects({}, dataset, 1)
    trees.assert_objects({ { "cat", 1, 1, 4, 3 } }, dataset, 2)
  end)

  it("gives up copies, but not other pictures of the same name", function()
    assert_splits("train:b val:a val:b", trees.make {
      ["trainval/a.jpg"] = jpeg, ["val/a.jpg"] = jpeg, ["trainval/b.jpg"] = jpeg, ["val/b.jpg"] = files.picture("png"),
    })
  end)

  it("may be another task's list, or a wider one", function()
    local root = make("voc", { train = "a", val = "b", ["Segmentation/train"] = "a b",
      ["Segmentation/trainaug"] = "a c", ["Segmentation/train_extra"] = "a b d" })
    assert_splits("train:a train_extra-rest:d trainaug-rest:c val:b", root)
    assert.are.equal(2, #md.dataset(root, { split = "trainaug" }))
  end)
end)

describe("a picture that the files put in two splits", function()
  local function assert_told(root, count)
    local told = ("%d of the 2 pictures of train"):format(count)
    for _, split in ipairs { false, "train" } do
      trees.assert_problems({ { "warning", told, "b.jpg is in val" } }, md.dataset(root, { split = split or nil }))
    end
    local script = ("require('moondog').loader(%q, { recipe_source = 'return print' })"):format(root)
    local _, output = support.shell(("%s -e %s 2>&1"):format(support.program, support.quote(script)))
    assert.matches("moondog: warning: .*" .. told, output)
  end

  it("stays in both, with a warning", function()
    for _, kind in ipairs { "coco", "voc" } do
      local root = make(kind, { train = "a b", val = "b c", test = "d" })
      assert_splits("test:d train:a train:b val:b val:c", root)
      assert_told(root, 1)
    end
    local root = trees.make { ["images/all/b.jpg"] = jpeg, ["images/all/c.jpg"] = jpeg, ["labels/all/b.txt"] = "",
      ["labels/all/c.txt"] = "", ["data.yaml"] = "train: images/all\nval: ./images/all/\nnames: [cat]" }
    assert_splits("train:b train:c val:b val:c", root)
    assert_told(root, 2)
  end)
end)
