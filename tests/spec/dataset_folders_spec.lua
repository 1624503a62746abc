local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local same, fails = support.assert_close, support.assert_fails
local jpeg, png = files.picture(), files.picture("png")
local trees = require("datasets.trees")()

local function labels(dataset)
  local all = {}
  for i, _, label in dataset:samples() do all[i] = label end
  return all
end

describe("md.dataset", function()
  it("gives samples by index, from the end, and in loops", function()
    local dataset = trees.open { ["cat/a.png"] = png, ["dog/b.png"] = png }
    assert.are.equal("Dataset classes, 2 samples", tostring(dataset))
    local image, label = dataset:get(-1)
    same(md.decode_image(png), image)
    assert.are.same({ "Image", 1, 0 }, { md.type(image), label, dataset[1][2] })
    local count = 0
    for _ in ipairs(dataset) do count = count + 1 end
    assert.are.equal(2, count)
    for _, index in ipairs { 0, 3, -3, 1.5, "1" } do fails(function() dataset:get(index) end, "the data set has 2") end
    fails(function() dataset.get(1) end, "with a colon")
  end)

  it("says why a path is no data set", function()
    local root = trees.make { ["notes.pdf"] = "%PDF", ["empty/"] = "" }
    fails(function() md.dataset(root .. "/missing") end, "/missing: No such file")
    fails(function() md.dataset(root .. "/notes.pdf") end, "notes.pdf: is no data set")
    fails(function() md.dataset(root .. "/empty") end, "empty: has no pictures")
    fails(function() trees.open({ ["train/a.jpg"] = jpeg }, { split = "val" }) end, 'no split "val"; it has train')
  end)

  it("refuses an annotation file past the limit without reading it", function()
    local root = trees.make { ["a.jpg"] = jpeg, ["classes.txt"] = "cat" }
    -- A terabyte that takes no room on the disk.
    support.shell(("cd %s && truncate -s 1T a.txt big.json big.yaml"):format(support.quote(root)))
    fails(function() md.dataset(root .. "/big.json") end, "big.json", "1099511627776 bytes", "annotation_bytes")
    fails(function() md.dataset(root .. "/big.yaml") end, "big.yaml", "annotation_bytes")
    os.remove(root .. "/big.json")
    os.remove(root .. "/big.yaml")
    trees.assert_problems({ { "error", "a.txt", "annotation_bytes" } }, md.dataset(root))

    local before = md.limits { annotation_bytes = 20 }
    finally(function() md.limits(before) end)
    fails(function() trees.open { ["a.json"] = files.coco {} } end, "annotation_bytes is 20")
    local shard = files.tar { { "a.jpg", jpeg }, { "a.coco.json", files.coco {} } }
    trees.assert_problems({ { "error", "a.coco.json", "annotation_bytes" } }, trees.open { ["0.tar"] = shard })
  end)
end)

describe("a folder of pictures", function()
  it("may be one picture", function()
    local dataset = md.dataset(trees.make { ["a.jpg"] = jpeg } .. "/a.jpg")
    assert.are.same({ "images", 1, 1 }, { dataset.kind, #dataset, select("#", dataset:get(1)) })
  end)

  it("has any names and extensions, and stray files", function()
    local dataset = trees.open {
      ["B.JPG"] = jpeg, ["a b.jpeg"] = png, ["bare"] = png, ["猫 é.PNG"] = jpeg, ["more/c.jpg"] = jpeg,
      [".DS_Store"] = "x", ["Thumbs.db"] = "x", ["._B.JPG"] = "x", ["__MACOSX/B.JPG"] = "x", ["README.md"] = "x",
    }
    assert.are.same({ "B.JPG", "a b.jpeg", "bare", "c.jpg", "猫 é.PNG" }, trees.names(dataset))
    for _, image in dataset:samples() do same(md.decode_image(png), image, 12) end
    trees.assert_problems({}, dataset)
  end)

  it("gives RGB of 8 bits, upright, whatever is stored", function()
    local function stored(channels, dtype, value)
      return md.encode_image(md.Image(md.full({ channels, 2, 2 }, value, { dtype = dtype })), "png")
    end
    local dataset = trees.open {
      ["1.png"] = stored(1, "uint8", 7), ["2.png"] = stored(4, "uint8", 7), ["3.png"] = stored(3, "uint16", 7 * 257),
      ["4.jpg"] = files.with_orientation(jpeg, 6),
    }
    for i = 1, 3 do same(md.full({ 3, 2, 2 }, 7), (dataset:get(i))) end
    assert.are.same({ 3, 40, 20 }, dataset:get(4).shape)
  end)

  it("leaves nothing out in silence", function()
    local dataset = trees.open {
      ["a.avif"] = "\0\0\0\24ftypavif" .. ("\0"):rep(20), ["b.jpg"] = jpeg:sub(1, -40), ["b.json"] = "{}",
      ["c.mp4"] = "x",
    }
    trees.assert_problems({ { "warning", "b.json: is not read" }, { "warning", "c.mp4: is not a picture" } }, dataset)
    fails(function() dataset:get(1) end, "a.avif", "AVIF")
    fails(function() dataset:get(2):sum() end, "b.jpg", "truncated")
  end)

  it("does not follow a link round in circles", function()
    local root = trees.make { ["a.jpg"] = jpeg }
    support.shell("ln -s . " .. support.quote(root .. "/again"))
    assert.are.equal(1, #md.dataset(root))
  end)
end)

describe("class folders", function()
  it("are numbered by name over all splits, empty ones too", function()
    local root = trees.make { ["train/ant/"] = "", ["train/dog/x/a.jpg"] = jpeg, ["val/cat/b.jpg"] = jpeg }
    local dataset = md.dataset(root)
    assert.are.same({ [0] = "ant", "cat", "dog" }, dataset.classes)
    assert.are.same({ { "train:a.jpg", "val:b.jpg" }, { 2, 1 } }, { trees.names(dataset), labels(dataset) })
    assert.are.same({ 1 }, labels(md.dataset(root, { split = "val" })))
  end)

  it("may have a class called train", function()
    assert.are.same({ [0] = "bus", "train" }, trees.open { ["bus/a.jpg"] = jpeg, ["train/a.jpg"] = jpeg }.classes)
  end)

  it("do not take splits for classes because of one more folder", function()
    local dataset = trees.open { ["train/cat/a.jpg"] = jpeg, ["val/dog/b.jpg"] = jpeg, ["samples/c.jpg"] = jpeg }
    assert.are.same({ [0] = "cat", "dog" }, dataset.classes)
    trees.assert_problems({ { "error", "samples: has pictures that would go unread" } }, dataset)
  end)

  it("are found in the folder that an archive made", function()
    assert.are.same({ 0, 1 }, labels(trees.open { ["pets/cat/a.jpg"] = jpeg, ["pets/dog/b.jpg"] = jpeg }))
    assert.are.same({ [0] = "cat" }, trees.open { ["cat/a.jpg"] = jpeg }.classes)
  end)

  it("say so when a picture beside them makes them plain folders", function()
    local dataset = trees.open { ["cat/a.jpg"] = jpeg, ["dog/b.jpg"] = jpeg, ["cover.jpg"] = jpeg }
    trees.assert_problems({ { "error", "not taken for classes" } }, dataset)
  end)
end)

describe("pictures with masks", function()
  local one, two = files.mask { { 1, 0, 0, 4, 2 } }, files.mask { { 2, 0, 0, 4, 2 } }

  it("are paired by name in each usual layout", function()
    for _, layout in ipairs {
      { "images/a.jpg", "masks/a.png" }, { "img/a.b.jpg", "labels/a.b_mask.png" }, { "Images/A.JPG", "Masks/a.PNG" },
      { "images/val/a.jpg", "annotations/val/a.png", "val" }, { "test/images/a.jpg", "test/masks/a.png", "test" },
      { "valid/a.jpg", "valid/a_mask.png", "valid" },
    } do
      local dataset = trees.open { [layout[1]] = jpeg, [layout[2]] = two }
      local mask = trees.second(dataset)
      assert.are.same({ "masks", { layout[3] }, "Mask", 16 },
        { dataset.kind, dataset.splits, md.type(mask), mask:sum() })
      trees.assert_problems({}, dataset)
    end
  end)

  it("keep names apart that differ only in letter case", function()
    local dataset = trees.open {
      ["images/A.jpg"] = jpeg, ["images/a.jpg"] = jpeg, ["images/B.jpg"] = jpeg, ["images/b.jpg"] = jpeg,
      ["masks/A.png"] = one, ["masks/a.png"] = two, ["masks/b.png"] = one,
    }
    assert.are.same({ 8, 16 }, { trees.second(dataset, 1):sum(), trees.second(dataset, 3):sum() })
    trees.assert_problems({ { "error", "B.jpg: has no mask" } }, dataset)
  end)

  it("take class names from Roboflow's table, and colours from CVAT's map", function()
    assert.are.same({ [0] = "background", "cat" }, trees.open {
      ["train/a.jpg"] = jpeg, ["train/a_mask.png"] = one,
      ["train/_classes.csv"] = "Pixel Value, Class\r\n0, background\r\n1, cat",
    }.classes)
    local contents = {
      ["images/a.png"] = files.picture("png", 1, 2),
      ["masks/a.png"] = md.encode_image(md.Image({ { { 0, 250 } }, { { 0, 50 } }, { { 0, 83 } } },
        { dtype = "uint8" })),
    }
    fails(function() trees.open(contents):get(1) end, "masks/a.png", "250,50,83", "labelmap.txt")
    contents["labelmap.txt"] = "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncat:250,50,83::\n"
    same({ 0, 1 }, trees.second(trees.open(contents)))
  end)

  it("may have VOC's colours in place of indices", function()
    local colored = md.encode_image(md.decode_image(two))
    assert.are.equal(16, trees.second(trees.open { ["images/a.jpg"] = jpeg, ["masks/a.png"] = colored }):sum())
  end)

  it("turn the picture as the mask's size asks", function()
    local turned = files.with_orientation(jpeg, 8)
    local dataset = trees.open {
      ["images/a.jpg"] = turned, ["images/b.jpg"] = turned, ["images/c.jpg"] = turned, ["masks/z.png"] = one,
      ["masks/a.png"] = one, ["masks/b.png"] = files.mask({}, 40, 20), ["masks/c.png"] = files.mask({}, 5, 6),
    }
    assert.are.same({ { 3, 20, 40 }, { 3, 40, 20 } }, { dataset:get(1).shape, dataset:get(2).shape })
    fails(function() dataset:get(3) end, "c.png: is 6 wide and 5 high, and its picture 20 and 40")
    trees.assert_problems({ { "warning", "z.png: belongs to no picture" } }, dataset)
  end)
end)

describe("tar shards", function()
  local function shard(key, label) return files.tar { { key .. ".jpg", jpeg }, { key .. ".cls", label } } end

  it("are read as a folder, one by one, or as a range", function()
    local root = trees.make {
      ["train-00.tar"] = shard("./x/a", "3\r\n"), ["train-01.tar"] = shard("b", "0"),
      ["val-00.tar"] = shard("é c", "1"),
      ["classes.txt"] = "ant\nbee\n",
    }
    local dataset = md.dataset(root)
    assert.are.same({ "train:a.jpg", "train:b.jpg", "val:é c.jpg" }, trees.names(dataset))
    assert.are.same({ { 3, 0, 1 }, { [0] = "ant", "bee", [3] = "3" } }, { labels(dataset), dataset.classes })
    same(md.decode_image(jpeg), (dataset:get(3)))
    assert.are.same({ 3, 0 }, labels(md.dataset(root .. "/train-{00..01}.tar")))
    assert.are.same({ 1 }, labels(md.dataset(root .. "/val-00.tar")))
    trees.assert_problems({ { "error", "train-02.tar" } }, md.dataset(root .. "/train-{00..02}.tar"))
  end)

  it("hold masks or objects", function()
    local masked = files.tar { { "a.mask.png", files.mask { { 3, 0, 0, 1, 1 } } }, { "a.jpg", jpeg } }
    assert.are.equal(3, trees.second(trees.open { ["0.tar"] = masked }):sum())
    local objects = files.coco { '{"image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4]}' }
    trees.assert_objects({ { "dog", 1, 2, 4, 6 } },
      trees.open { ["0.tar"] = files.tar { { "a.jpg", jpeg }, { "a.coco.json", objects } } })
  end)

  it("name the member that is wrong", function()
    local dataset = trees.open { ["0.tar"] = files.tar {
      { "a.jpg", jpeg }, { "a.cls", "cat" }, { "b.cls", "1" }, { "c.jpg", jpeg }, { "c.cls", "2" }, { "d.jpg", jpeg },
      { "e.jpg", "", "2" },
    } }
    trees.assert_problems({
      { "error", '0.tar/a.cls: expected a class number, got "cat"' }, { "warning", "0.tar/b.cls: has no picture" },
      { "warning", "e.jpg is no plain file" }, { "error", "0.tar/d.jpg: has no class number" },
    }, dataset)
    assert.are.equal(2, trees.second(dataset, 2))
  end)

  it("are errors when cut short or compressed", function()
    local dataset = trees.open { ["0.tar"] = files.tar { { "a.jpg", jpeg } }:sub(1, 700) }
    trees.assert_problems({ { "error", "0.tar: is damaged" } }, dataset)
    fails(function() dataset:get(1) end, "0.tar/a.jpg: the shard is truncated")
    fails(function() md.dataset(trees.make { ["0.tar.gz"] = "" } .. "/0.tar.gz") end, "unpack it")
  end)
end)
