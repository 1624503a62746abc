-- Data sets that are Lua files: what records become, and how `run` and `pack` write them.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local FLIP = 'return require("moondog").transforms.RandomHorizontalFlip(1)'

describe("a data set that is a Lua file", function()
  local trees = require("datasets.trees")()
  local photo, lossless = files.picture(), files.picture("png")
  local depth = md.encode_image(md.Image(md.arange(0, 800):reshape { 1, 20, 40 } * 50):to("uint16"), "png")

  local function make(source, more)
    local contents = { ["set.lua"] = source, ["a.jpg"] = photo, ["b.jpg"] = photo, ["t.png"] = lossless,
      ["d.png"] = depth, ["m.png"] = files.mask { { 2, 0, 0, 10, 5 } }, ["flip.lua"] = FLIP }
    for name, bytes in pairs(more or {}) do contents[name] = bytes end
    local root = trees.make(contents)
    return root .. "/set.lua", root
  end

  local function open(source, more, options) return md.dataset(make(source, more), options) end

  --- Gives the output as a data set, what the program printed, and the output's folder.
  local function run(source, words, more)
    local input, root = make(source, more)
    local output = trees.path()
    local command = words == "pack" and { "pack", input, "-q", "-o", output }
      or { "run", root .. "/flip.lua", input, "-q", "-o", output, table.unpack(words or {}) }
    local status, printed = support.moondog(command)
    assert.are.equal(0, status, printed)
    return md.dataset(output), printed, output
  end

  it("gives a label, a mask or a second picture as the second value", function()
    local labelled = open 'return { { image = "a.jpg", label = "dog" }, { image = "b.jpg", label = "cat" } }'
    assert.are.same({ "lua", { [0] = "cat", "dog" }, 1, 0 },
      { labelled.kind, labelled.classes, trees.second(labelled, 1), trees.second(labelled, 2) })
    assert.are.equal(100, trees.second(open 'return { { image = "a.jpg", mask = "m.png" } }'):sum())
    local second = trees.second(open 'return { { image = "a.jpg", sharp = "t.png" } }')
    support.assert_close(md.decode_image(lossless), second)
    assert.are.equal(1, select("#", open('return { "a.jpg" }'):get(1)))
  end)

  it("numbers classes by their list, by a table of labels, or as they stand", function()
    local record = '{ image = "a.jpg", label = %s }'
    for _, case in ipairs { { '{ "dog", "cat" }', '"cat"', 1 }, { "{ cat = 7, dog = 2 }", '"cat"', 7 },
      { '{ "dog", "cat" }', "0", 0 }, { "nil", "12", 12 } } do
      assert.are.equal(case[3], trees.second(open(("return { classes = %s, %s }"):format(case[1],
        record:format(case[2])))))
    end
    trees.assert_problems({ { "error", "set.lua: record 1: class bird is not among the 1" } },
      open 'return { classes = { "cat" }, { image = "a.jpg", label = "bird" } }')
  end)

  it("gathers the records of each split, and reads one alone as it is in the whole", function()
    local source = [[return { { image = "a.jpg", split = "train", label = "x" },
      { image = "t.png", split = "val", label = "y" },
      { image = "b.jpg", split = "train", label = "x" } }]]
    assert.are.same({ "train:a.jpg", "train:b.jpg", "val:t.png" }, trees.names(open(source)))
    local val = open(source, nil, { split = "val" })
    assert.are.same({ 1, 1 }, { #val, trees.second(val) })
    support.assert_fails(function() open(source, nil, { split = "test" }) end, 'no split "test"; it has train, val')
  end)

  it("takes `boxes` and `labels` in a record itself for its objects", function()
    trees.assert_objects({ { "cat", 1, 2, 11, 12 } },
      open 'return { { image = "a.jpg", boxes = { { 1, 2, 11, 12 } }, labels = { "cat" } } }')
  end)

  it("takes a missing further picture for an error, and not for text", function()
    trees.assert_problems({ { "error", "record 1: there is no file", "gone.png" } }, open [[return {
      { image = "a.jpg", label = 0, sharp = "gone.png" }, { image = "b.jpg", label = 1, sharp = "t.png" } }]])
  end)

  local OBJECTS = [[return { joints = { "left_eye", "right_eye" },
    { image = "a.jpg", weather = "rain", wind = { 1, 2 }, objects = {
    { label = "dog", box = { 1, 2, 11, 12 }, age = 3, colour = "brown", keypoints = { { 2, 3 }, { 9, 3, 1 } } },
    { label = "cat", polygon = { 20, 5, 30, 5, 30, 15 }, crowd = true },
  } }, { image = "b.jpg", objects = {} } }]]

  it("gives objects as columns, with their fields and the picture's", function()
    local dataset = open(OBJECTS)
    trees.assert_objects({ { "dog", 1, 2, 11, 12 }, { "cat", 20, 5, 30, 15 } }, dataset)
    local target = trees.second(dataset)
    assert.are.same({ "rain", { 1, 2 }, { "brown", "" }, { 0, 1 }, 3, { { 1, 2 } } },
      { target.weather, target.per_image_wind,
      target.per_instance_colour, target.iscrowd:tolist(), target.age[1], dataset.flip_pairs })
    assert.is_true(target.age[2] ~= target.age[2])
    support.assert_close({ { 2, 3, 2, 9, 3, 1 }, { 0, 0, 0, 0, 0, 0 } }, target.keypoints)
    assert.are.same({ "" }, md.select_instances(target, { 2 }).per_instance_colour)
    assert.are.same({ 0 }, { table.unpack(trees.second(dataset, 2).age.shape) })
  end)

  it("takes a target as a recipe gets it", function()
    local dataset = open [[return { { image = "a.jpg",
      target = { boxes = require("moondog").tensor { { 1, 2, 3, 4 } }, labels = { "cat" }, scores = { 0.5 },
        id = 7 } } }]]
    trees.assert_objects({ { "cat", 1, 2, 3, 4 } }, dataset)
    assert.are.same({ 0.5, 7 }, { trees.second(dataset).scores[1], trees.second(dataset).id })
  end)

  it("reads run lengths by columns, by rows and within a window alike", function()
    for _, runs in ipairs { "counts = { 41, 2, 18, 1, 738 }", "by_rows = true, counts = { 42, 2, 38, 1, 717 }",
      "window = { 2, 1, 2, 2 }, counts = { 0, 3, 1 }" } do
      local target = trees.second(open(([[return { { image = "a.jpg", image_size = { 20, 40 },
        objects = { { label = 1, runs = { %s } } } } }]]):format(runs)))
      assert.are.same({ 3, { { 1, 1 }, { 1, 0 } } },
        { target.masks:sum(), target.masks[{ 1, { 2, 3 }, { 3, 4 } }]:tolist() })
      support.assert_close({ 2, 1, 4, 3 }, target.boxes)
    end
  end)

  it("takes a picture's bytes, an iterator, and modules and files beside it", function()
    local dataset = open([[
      local R, done = require("moondog").records, false
      return { records = function()
        if done then return nil end
        done = true
        local file <close> = io.open(R.full_path("t.png"), "rb")
        return { image = { path = "kept.png", bytes = file:read("a") }, label = require "beside",
          n = R.read_json("n.json")[2] }
      end }]], { ["beside.lua"] = 'return "cat"', ["n.json"] = "[null, 2.5]" })
    local image, target = dataset:get(1)
    support.assert_close(md.decode_image(lossless), image)
    assert.are.same({ label = 0, n = 2.5 }, target)
  end)

  it("gives the same samples every time, whatever it draws or walks through", function()
    local source = [[local list = {}
      for name in pairs { a = 1, b = 1, c = 1, d = 1, e = 1 } do
        list[#list + 1] = { image = "a.jpg", name = name .. math.random(1000) }
      end
      return list]]
    local script = ("for _, _, t in require('moondog').dataset(%q):samples() do print(t.name) end")
      :format((make(source)))
    assert.are.same({ support.moondog { "-e", script } }, { support.moondog { "-e", script } })
  end)

  it("blames a broken record on its sample, and a broken file on the data set", function()
    trees.assert_problems({ { "error", "record 1: there is no file", "gone.jpg" },
      { "error", "record 2: object number 1: a box must be" },
      { "error", "rows.csv:4: object number 1: an object has no label" } },
        open [[return { { image = "gone.jpg", objects = {} },
      { image = "a.jpg", objects = { { label = 1, box = { 1, 2 } } } },
        { image = "a.jpg", where = "rows.csv:4", objects = { { box = {} } } } }]])
    trees.assert_problems({ { "error", "b.jpg: has no label" } },
      open 'return { { image = "a.jpg", label = 1 }, "b.jpg" }')
    for source, message in pairs {
      ["return"] = "must return a list of records", [FLIP] = "name it before the input", ["return {"] = "set.lua:1:",
      ['return { { path = "a.jpg" } }'] = "record 1: a record must be a table with `image`",
      ['return { "a.jpg", clases = {} }'] = 'Did you mean "classes"',
        ['return { "a.jpg", nil, "b.jpg" }'] = "a gap at 2",
      ["return {}"] = "has no pictures", ["os.exit(0)"] = "cannot end its host",
      ['local md = require "moondog" return md.dataset(md.records.full_path "set.lua")'] = "opens itself",
    } do
      support.assert_fails(function() open(source) end, message)
    end
  end)

  it("is never run for lying in a folder", function()
    local root = trees.make { ["a.jpg"] = photo, ["data.lua"] = "error 'it ran'", ["dataset.lua"] = "error 'it ran'" }
    assert.are.equal("images", md.dataset(root).kind)
  end)

  it("feeds a loader", function()
    local input, root = make [[return { { image = "a.jpg", sharp = "t.png", n = 1 },
      { image = "b.jpg", sharp = "t.png", n = 2 } }]]
    local loader <close> = md.loader(input, root .. "/flip.lua", { batch_size = 2 })
    local _, target = loader:next()
    assert.are.same({ 1, 2 }, target.n:tolist())
    support.assert_close(md.decode_image(lossless):flip(-1), target.sharp[2])
  end)

  describe("is written whole", function()
    local MIXED = [[return { { image = "a.jpg", label = "dog", mask = "m.png", depth = "d.png", sharp = "t.png",
      text = 'a "dog"\n', score = 0.1, meta = { tags = { "x", "y" } }, image_id = 5 } }]]

    local function assert_mixed(dataset, turn)
      local target = trees.second(dataset)
      assert.are.same({ "dog", 'a "dog"\n', 0.1, { tags = { "x", "y" } }, 5, "DenseMap" },
        { dataset.classes[target.label], target.text, target.score, target.meta, target.image_id,
          md.type(target.depth) })
      support.assert_close(turn(md.decode_image(depth, { mode = "unchanged" })), target.depth)
      support.assert_close(turn(md.decode_image(lossless)), target.sharp)
      assert.are.equal(100, turn(target.mask)[{ { 1, 5 }, { 1, 10 } }]:sum())
    end

    it("with its further pictures and fields", function()
      for _, words in ipairs { {}, { "--format", "webdataset" } } do
        local dataset, printed = run(MIXED, words)
        assert.are.equal("", printed)
        assert_mixed(dataset, function(tensor) return tensor:flip(-1) end)
      end
      assert_mixed(run(MIXED, "pack"), function(tensor) return tensor end)
    end)

    it("with its objects' fields", function()
      local _, printed, output = run(OBJECTS)
      assert.is_nil(printed:find("left out"))
      local document = md.records.read_json(output .. "/annotations/instances.json")
      assert.are.same({ "rain", { 1, 2 }, 3, "brown" }, { document.images[1].weather, document.images[1].wind,
        document.annotations[1].age, document.annotations[1].colour })
      assert.is_nil(document.annotations[2].age)
      for _, format in ipairs { "hugging-face", "webdataset" } do
        local dataset = run(OBJECTS, { "--format", format })
        trees.assert_objects({ { "dog", 29, 2, 39, 12 }, { "cat", 10, 5, 20, 15 } }, dataset)
        local target = trees.second(dataset)
        assert.are.same({ "rain", { "brown", "" }, 3, { 0, 1 } },
          { target.weather, target.per_instance_colour, target.age[1], target.iscrowd:tolist() })
        support.assert_close({ 31, 3, 1, 38, 3, 2 }, target.keypoints[1])
      end
    end)

    it("in the plainest format that keeps its labels", function()
      local labelled = 'return { { image = "a.jpg", label = %q }, { image = "b.jpg", label = %q } }'
      assert.are.equal("classes", run(labelled:format("x", "y")).kind)
      assert.are.equal("masks", run('return { { image = "a.jpg", mask = "m.png" } }').kind)
      assert.are.equal(10, trees.second((run(labelled:format(10, 2)))))
      for _, words in ipairs { {}, "pack" } do
        assert.are.equal("Image", md.type(trees.second((run('return { { image = "a.jpg", sharp = "t.png" } }',
          words)))))
      end
    end)

    it("with coordinates that nothing has moved under another name", function()
      local dataset, printed = run 'return { { image = "a.jpg", nose_x = 3, age = 4 } }'
      assert.are.same({ original_nose_x = 3, age = 4 }, trees.second(dataset))
      assert.matches("named like coordinates", printed)
    end)

    it("or not at all", function()
      local input, root = make 'return { { image = "a.jpg", sharp = "t.png" } }'
      local status, printed = support.moondog { "run", root .. "/flip.lua", input, "-o", trees.path(), "--format",
        "images" }
      assert.are.equal(1, status)
      assert.matches("Choose --format hugging-face", printed, 1, true)
    end)
  end)

  describe("and what it reads are the run's input", function()
    local SOURCE = [[local R = require("moondog").records
      return { { image = "a.jpg", sharp = "t.png", text = R.read_text("notes/a.txt") } }]]

    it("which is never written to", function()
      local input, root = make(SOURCE, { ["notes/a.txt"] = "one" })
      local status, printed = support.moondog { "run", root .. "/flip.lua", input, "-o", root .. "/notes",
        "--overwrite" }
      assert.are.equal(1, status)
      assert.matches("inputs are never written to", printed)
    end)

    it("whose change a resumed run notices", function()
      for name, bytes in pairs { ["notes/a.txt"] = "two", ["t.png"] = depth,
        ["set.lua"] = SOURCE:gsub("text =", "words =") } do
        local input, root = make(SOURCE, { ["notes/a.txt"] = "one" })
        local command = { "run", root .. "/flip.lua", input, "-o", trees.path(), "--resume" }
        assert.are.equal(0, (support.moondog(command)))
        assert.are.equal(0, (support.moondog(command)))
        support.write(root .. "/" .. name, bytes)
        local status, printed = support.moondog(command)
        assert.is_true(status ~= 0 or printed:find("changed") ~= nil, name .. ": " .. printed)
      end
    end)
  end)
end)
