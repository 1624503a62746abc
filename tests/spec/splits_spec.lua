-- No sample of one split reaches another. Every pixel of a picture has its split's level plus its position there.
local md = require "moondog"
local support = require "support"

local HEAD = 'local md = require "moondog"; local T = md.transforms\n'
local LEVELS, SIZES = { test = 100, train = 10, val = 200 }, { test = 2, train = 5, val = 3 }

local folder, remove

local function write_splits(name, splits)
  for _, split in ipairs(splits) do
    for i = 1, SIZES[split] do
      support.write(("%s/%s/%s/%d.png"):format(folder, name, split, i),
        md.encode_image(md.Image(md.full({ 3, 8, 8 }, LEVELS[split] + i, "uint8")), { format = "png" }))
    end
  end
  return folder .. "/" .. name
end

local function open(data, source, options)
  options = options or {}
  options.recipe_source, options.workers = HEAD .. source, 2
  return md.loader(data, options)
end

describe("over several splits", function()
  local whole
  setup(function()
    folder, remove = support.folder()
    whole = write_splits("whole", { "test", "train", "val" })
  end)
  teardown(function() remove() end)

  it("a recipe's context names the split, and counts and draws within it", function()
    local loader <close> = open(whole, [[return function(image)
      local at, levels = md.context(), {}
      for i = 1, 60 do levels[at.draw():max()] = true end
      return image, { at.split, at.index, at.length, at.draw(at.index):max(), levels, (pcall(at.draw, at.length + 1)) }
    end]], { collate = "list", split = "all" })
    assert.are.equal(10, #loader)
    for images, facts in loader:batches() do
      local split, levels = select(2, loader.dataset:path(loader.indices[1])), {}
      for i = 1, SIZES[split] do levels[LEVELS[split] + i] = true end
      assert.are.same({ split, images[1]:max() - LEVELS[split], SIZES[split], images[1]:max(), levels, false },
        facts[1])
    end
  end)

  it("a mosaic in a run holds only its own split", function()
    support.write(folder .. "/mosaic.lua", HEAD .. "return T.Mosaic(8, { fill = 11 })")
    local status, output = support.moondog {
      "run", folder .. "/mosaic.lua", whole, "-o", folder .. "/out", "--copies", "4",
    }
    assert.are.equal(0, status, output)
    local written = md.dataset(folder .. "/out", { split = "train" })
    assert.are.equal(20, #written)
    for _, image in written:samples() do assert.is_true(image:max() <= LEVELS.train + SIZES.train) end
  end)

  it("a recipe that is loading draws from the loader's split, or else the training one", function()
    local source = "local first = md.context().draw(1) return function() return first end"
    local loader <close> = open(whole, source, { split = "all" })
    assert.are.equal(LEVELS.train + 1, loader:next():max())
    local other <close> = open(md.dataset(whole), source, { split = "val" })
    assert.are.equal(LEVELS.val + 1, other:next():max())
  end)

  it("a batch recipe draws from its batch's split", function()
    local loader <close> = open(whole, "return function(image) return image end", {
      split = "all",
      batch_recipe_source = HEAD .. "return function(all) return all:max() // 50, md.context().draw():max() // 50 end",
    })
    for own, drawn in loader:batches() do assert.are.equal(own, drawn) end
  end)

  it("a bad sample's substitute is of its split", function()
    local loader <close> = open(whole, "return function(image) assert(md.context().index == 2) return image end",
      { split = "all", batch_size = 10, on_error = function() end })
    loader:next()
    assert.are.same({ 2, 2, 4, 4, 4, 4, 4, 9, 9, 9 }, loader.indices)
  end)

  local function served(data, split)
    local loader <close> = open(data, "return function(image) return image:max() end",
      { split = split, shuffle = true, batch_size = 10 })
    local levels = loader:next():tolist()
    for row, index in ipairs(loader.indices) do assert.are.equal(loader.dataset:get(index):max(), levels[row]) end
    table.sort(levels)
    return { loader.split, levels }
  end

  it("a loader serves the training split, or the one that is named", function()
    for _, data in ipairs { whole, md.dataset(whole) } do
      assert.are.same({ "train", { 11, 12, 13, 14, 15 } }, served(data))
      assert.are.same({ "val", { 201, 202, 203 } }, served(data, "val"))
      assert.are.same({ "all", { 11, 12, 13, 14, 15, 101, 102, 201, 202, 203 } }, served(data, "all"))
      support.assert_fails(function() served(data, "vall") end, 'no split "vall"', "test, train, val")
    end
    assert.are.same({ "val", { 201, 202, 203 } }, served(md.dataset(whole, { split = "val" })))
  end)

  it("bench refuses a batch past a limit", function()
    local status, output = support.moondog { "bench", "classify", whole, "--batch-size", "1000000" }
    assert.are.equal(1, status)
    assert.is_truthy(output:find("a batch of 1000000 times .*tensor_bytes"), output)
  end)

  it("a loader without a training split asks which to serve", function()
    support.assert_fails(function() served(write_splits("held_out", { "test", "val" })) end, "test, val", '"all"')
  end)

  it("a loader's state belongs to its split, whether that was named or not", function()
    local same = "return function(image) return image end"
    local state = open(whole, same):state_dict()
    open(whole, same, { split = "train" }):load_state_dict(state)
    support.assert_fails(function() open(whole, same, { split = "val" }):load_state_dict(state) end, ", split or")
  end)

  it("bench and preview take the training split, and say so", function()
    local recipe = folder .. "/picky.lua"
    support.write(recipe, HEAD .. 'return function(image) assert(md.context().split == "train") return image end')
    for _, words in ipairs {
      { "bench", recipe, whole, "--seconds", "0.01" },
      { "preview", recipe, whole, "-o", folder .. "/sheet.png" },
    } do
      local status, output = support.moondog(words)
      assert.are.equal(0, status, output)
      assert.is_truthy(output:find('Using the split "train", 5 of 10 samples', 1, true), output)
    end
    local _, output = support.moondog { "bench", recipe, whole, "--seconds", "0.01", "--split", "all" }
    assert.is_truthy(output:find("assertion failed"), output)
  end)
end)
