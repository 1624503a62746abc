-- What `moondog run` does to each split of a data set.
local md = require "moondog"
local runs = require "runs.support"

local here

--- A YOLO data set in "d" with three pictures in each split, of which train's are red and the others blue.
local function make_splits(...)
  local yaml = "names: [thing]\n"
  for _, split in ipairs { ... } do
    yaml = yaml .. ("%s: images/%s\n"):format(split, split)
    for i = 1, 3 do
      local picture = md.zeros({ 3, 40, 48 }, { dtype = "uint8" })
      picture[split == "train" and 1 or 3] = 200 + i
      here:write(("d/labels/%s/%s%d.txt"):format(split, split, i), "0 0.5 0.5 0.5 0.25\n")
      here:ok("mkdir -p d/images/" .. split)
      md.write_image(picture, ("%s/d/images/%s/%s%d.jpg"):format(here.path, split, split, i), { quality = 70 })
    end
  end
  here:write("d/data.yaml", yaml)
end

--- The widths of a split's pictures.
local function widths(folder, split)
  local found = {}
  for _, image in md.dataset(here.path .. "/" .. folder, { split = split }):samples() do
    found[#found + 1] = image.shape[3]
  end
  return table.concat(found, " ")
end

local function recipe(body) here:write("r.lua", 'local md = require "moondog" local T = md.transforms ' .. body) end

before_each(function()
  here = runs.place()
  make_splits("test", "train", "val")
end)
after_each(function() here.remove() end)

describe("a run over several splits", function()
  it("augments the training split from itself, and copies the others byte for byte", function()
    here:ok("moondog run yolo d/data.yaml -o out --copies 2 --set size=32", "train: 6 images augmented",
      "val: 3 images copied untouched", "test: 3 images copied untouched", "Wrote 12 images")
    for _, folder in ipairs { "images/val", "labels/val", "images/test", "labels/test" } do
      here:same("d/" .. folder, "out/" .. folder)
    end
    assert.are.equal("32 32 32 32 32 32", widths("out", "train"))
    for _, image in md.dataset(here.path .. "/out", { split = "train" }):samples() do
      assert.is_false((image[3]:int() - image[1]:int()):gt(60):any())
    end
    assert.matches('train: "images/train"\nval: "images/val"\ntest: "images/test"', here:read("out/data.yaml"))
  end)

  for _, format in ipairs { "images", "coco", "voc", "webdataset" } do
    it("does so in the format " .. format .. ", whole or in shards", function()
      local run = "moondog run recipe.lua d --copies 2 --format " .. format
      here:ok(run .. " -o whole")
      assert.are.same({ "32 32 32 32 32 32", "48 48 48" }, { widths("whole", "train"), widths("whole", "val") })
      here:ok(("for i in 1 2 3 4; do %s -o out --shard $i/4; done"):format(run))
      here:ok("moondog merge out", "val: 3 images copied")
      here:same("whole", "out")
    end)
  end

  it("applies a recipe without randomness to every split, and makes copies only for training", function()
    recipe "return T.Compose { T.Resize { 20, 24 }, function(...) return ... end }"
    here:ok("moondog run r.lua d -o out --copies 2", "val: 3 images made by the recipe")
    assert.are.same({ "24 24 24 24 24 24", "24 24 24" }, { widths("out", "train"), widths("out", "val") })
    here:ok("moondog run evaluate d -o ready --set size=16")
    assert.are.equal("16 16 16", widths("ready", "test"))
  end)

  for when, code in pairs {
    ["for one training sample"] = 'md.context().path:find "train3" and math.random()',
    ["for one validation sample"] = 'md.context().path:find "val3" and md.rand { 1 }',
    ["another sample"] = 'md.context().path:find "test2" and md.context().draw()',
  } do
    it("takes a recipe for random that only draws " .. when, function()
      recipe(("return T.Compose { T.Resize { 20, 24 }, function(...) local _ = %s return ... end }"):format(code))
      here:ok("moondog run r.lua d -o out")
      assert.are.same({ "24 24 24", "48 48 48", "48 48 48" },
        { widths("out", "train"), widths("out", "val"), widths("out", "test") })
    end)
  end

  for _, step in ipairs {
    "T.LongestMaxSize(24)", "T.PadIfNeeded(64, 64)", "T.GaussianBlur(3, 1)", "T.RandomHorizontalFlip { p = 0 }",
    "T.CLAHE { clip_limit = { 2, 2 }, p = 1 }",
  } do
    it("applies " .. step .. " to every split", function()
      recipe(("return T.Compose { %s, T.Resize { 20, 24 } }"):format(step))
      here:ok("moondog run r.lua d -o out")
      assert.are.equal("24 24 24", widths("out", "val"))
    end)
  end

  it("takes a recipe for random that draws only for later copies", function()
    recipe "return function(...) local _ = md.context().copy == 2 and math.random() return ... end"
    here:ok("moondog run r.lua d -o out --copies 2", "val: 3 images copied")
  end)

  it("gives a sample the same result whichever other splits are read", function()
    recipe "return T.RandomCrop { 16, 16 }"
    here:ok("moondog run r.lua d -o all --augment all && moondog run r.lua d -o one --split val --format yolo")
    here:same("all/labels/val", "one/labels/val")
  end)

  it("fails if only copies were written", function()
    recipe "return function() error(math.random()) end"
    here:fails("moondog run r.lua d -o out --on-error skip", "every sample that the recipe was given was skipped")
  end)

  it("takes a recipe for random that draws while it loads", function()
    recipe "return T.Resize { 20, math.random(10, 20) }"
    here:ok("moondog run r.lua d -o out", "val: 3 images copied")
  end)

  it("judges the recipe without disturbing its state or printing twice", function()
    recipe "local n = 0 return function(...) n = n + 1 print('call ' .. n) return ... end"
    local output = here:ok("moondog run r.lua d -o out --workers 1", "call 9")
    assert.are.equal(9, select(2, output:gsub("call %d+", "")))
  end)

  it("augments a split that is named or alone, and those that --augment lists", function()
    here:ok("moondog run recipe.lua d -o named --split val --copies 2")
    assert.are.equal("32 32 32 32 32 32", widths("named", "val"))
    here:ok("moondog run recipe.lua d -o all --augment all && moondog run recipe.lua d -o two --augment train,test")
    assert.are.same({ "32 32 32", "48 48 48", "32 32 32" },
      { widths("all", "val"), widths("two", "val"), widths("two", "test") })
    here:fails("moondog run recipe.lua d -o no --augment trian", '"trian"', "train, val, test")
    here:fails("moondog run recipe.lua d -o all --resume", "what is done to the splits")
  end)

  it("passes on no damaged picture, and converts only when asked", function()
    here:ok("moondog run recipe.lua d -o png --image-format png")
    assert.is_true(md.read_image(here.path .. "/png/images/val/val1.png"):equal(
      md.read_image(here.path .. "/d/images/val/val1.jpg")))
    here:ok("truncate -s -12 d/images/val/val2.jpg")
    here:fails("moondog run recipe.lua d -o out", "val2.jpg")
  end)

  it("keeps a copied picture from taking the name of an augmented one", function()
    here:ok("mv d/images/val/val1.jpg d/images/val/train1_0.jpg && mv d/labels/val/val1.txt d/labels/val/train1_0.txt")
    here:ok("moondog run recipe.lua d -o out --copies 2 --format voc")
    assert.are.same({ "32 32 32 32 32 32", "48 48 48" }, { widths("out", "train"), widths("out", "val") })
  end)

  it("does not replace a run for one that can only copy", function()
    recipe "return function() math.random() error 'no good' end"
    here:ok("moondog run recipe.lua d -o out && cp -r out before")
    here:fails("moondog run r.lua d -o out --overwrite --on-error skip", "no good")
    here:same("before", "out")
  end)

  it("leaves the key of a missing split empty in data.yaml, and reads that back", function()
    here:ok("moondog run recipe.lua d -o out --split train")
    assert.matches("\nval: null\n", here:read("out/data.yaml"))
    assert.are.same({ "train" }, md.dataset(here.path .. "/out").splits)
    assert.are.equal("", here:ok("moondog run recipe.lua out -o again -q"))
  end)
end)
