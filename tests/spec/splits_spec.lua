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
    end]], { collate = "list" })
    assert.are.equal(10, #loader)
    for images, facts in loader:batches() do
      local split, levels = select(2, loader.dataset:path(loader.indices[1])), {}
      for i = 1, SIZES[split] do levels[LEVELS[split] + i] = true end
      assert.are.same({ split, images[1]:max() - LEVELS[split], SIZES[split], images[1]:max(), levels, false }, facts[1])
    end
  end)

  it("a mosaic in a run holds only its own split", function()
    support.write(folder .. "/mosaic.lua", HEAD .. "return T.Mosaic(8, { fill = 11 })")
    local status, output = support.moondog { "run", folder .. "/mosaic.lua", whole, "-o", folder .. "/out", "--copies", "4" }
    assert.are.equal(0, status, output)
    local written = md.dataset(folder .. "/out", { split = "train" })
    assert.are.equal(20, #written)
    for _, image in written:samples() do assert.is_true(image:max() <= LEVELS.train + SIZES.train) end
  end)

  it("a recipe draws from the training split while it loads", function()
    local loader <close> = open(whole, "local first = md.context().draw(1) return function() return first end")
    assert.are.equal(LEVELS.train + 1, loader:next():max())
  end)

  it("a batch recipe draws from its batch's split", function()
    local loader <close> = open(whole, "return function(image) return image end", {
      batch_recipe_source = HEAD .. "return function(images) return images:max() // 50, md.context().draw():max() // 50 end",
    })
    for own, drawn in loader:batches() do assert.are.equal(own, drawn) end
  end)

  it("a bad sample's substitute is of its split", function()
    local loader <close> = open(whole, "return function(image) assert(md.context().index == 2) return image end",
      { batch_size = 10, on_error = function() end })
    loader:next()
    assert.are.same({ 2, 2, 4, 4, 4, 4, 4, 9, 9, 9 }, loader.indices)
  end)
end)
