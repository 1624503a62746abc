local md = require "moondog"
local support = require "support"

local SHAPES = "examples/shapes/annotations/instances.json"
local HEAD = 'local md = require "moondog"; local T, F = md.transforms, md.functional\n'
local CROPS = HEAD .. "return T.Compose { T.RandomResizedCrop(8), T.RandomHorizontalFlip() }"
local COUNT = 23

local folder, remove

--- Class folders of small pictures, which are not all of one size.
local function write_classes(root)
  for i = 1, COUNT do
    support.write(("%s/class%d/%02d.jpg"):format(root, i % 3, i),
      md.encode_image(support.image(20 + i % 2, 30 + i), { format = "jpeg" }))
  end
  return root
end

local function open(options, path)
  options.recipe_source = options.recipe_source or not options.recipe and CROPS or nil
  options.workers = options.workers or 2
  return md.loader(path or folder .. "/good", options)
end

--- The batches of one loop, each with its `indices`.
local function epoch_of(loader)
  local batches = {}
  for images, labels in loader:batches() do
    batches[#batches + 1] = { images:tolist(), labels and labels:tolist(), indices = loader.indices }
  end
  return batches
end

local function indices_of(batches)
  local all = {}
  for _, batch in ipairs(batches) do table.move(batch.indices, 1, #batch.indices, #all + 1, all) end
  return all
end

describe("md.loader", function()
  setup(function()
    folder, remove = support.folder()
    write_classes(folder .. "/good")
    local bad = write_classes(folder .. "/bad")
    local whole = support.read(bad .. "/class0/03.jpg")
    support.write(bad .. "/class0/03.jpg", whole:sub(1, #whole - 100))
    support.write(bad .. "/class2/05.jpg", "not a picture")
  end)
  teardown(function() remove() end)

  it("stacks pictures and labels, and gives each sample once", function()
    local loader <close> = open { batch_size = 5, shuffle = true }
    assert.are.equal(5, #loader)
    local seen, sizes = {}, {}
    for images, labels in loader:batches() do
      assert.are.same({ "Image", "int64", 3, 8, 8 }, { md.type(images), labels.dtype, table.unpack(images.shape, 2) })
      sizes[#sizes + 1] = #images
      for row, index in ipairs(loader.indices) do
        assert.are.equal(select(2, loader.dataset:get(index)), labels[row])
        seen[index] = (seen[index] or 0) + 1
      end
    end
    assert.are.same({ 5, 5, 5, 5, 3 }, sizes)
    for index = 1, COUNT do assert.are.equal(1, seen[index]) end
    assert.are.equal(4, #epoch_of(open { batch_size = 5, drop_last = true }))
  end)

  it("puts into each row what the recipe makes of that sample", function()
    local dataset = md.dataset(folder .. "/good")
    local options = { recipe_source = HEAD .. "return T.Resize { 6, 7 }", batch_size = 4, shuffle = true }
    local loader <close> = open(options, dataset)
    local images = loader:next()
    for row, index in ipairs(loader.indices) do
      assert.are.same(md.functional.resize(dataset:get(index), { 6, 7 }):tolist(), images[row]:tolist())
    end
  end)

  it("gives the same batches when their first rows are made ahead of their turn", function()
    local views = HEAD .. "local crop = T.RandomResizedCrop(8); "
      .. "return function(image) return crop(image), crop(image) end"
    for _, size in ipairs { 8, 11, 20 } do
      local function epochs(prefetch)
        local loader <close> = open { recipe_source = views, batch_size = size, prefetch = prefetch }
        return { epoch_of(loader), epoch_of(loader) }
      end
      assert.are.same(epochs(2), epochs(nil))
    end
  end)

  it("does not depend on the workers, the prefetch or the cache", function()
    local alone = epoch_of(open { batch_size = 4, shuffle = true, workers = 1 })
    assert.are.same(alone, epoch_of(open { batch_size = 4, shuffle = true, workers = 5, prefetch = 1 }))
    for _, cache in ipairs { "1M", "20 KiB", 1 } do
      local loader <close> = open { batch_size = 4, shuffle = true, cache = cache }
      assert.are.same(alone, epoch_of(loader))
      loader:set_epoch(0)
      assert.are.same(alone, epoch_of(loader))
    end
  end)

  it("does not let a recipe write into its cache", function()
    local loader <close> = open { cache = "1M", batch_size = COUNT,
      recipe_source = HEAD .. "return function(image) image:add_(1) return F.resize(image, { 4, 4 }) end" }
    assert.are.same(epoch_of(loader), epoch_of(loader))
  end)

  it("does not read a cached picture again", function()
    local loader <close> = open({ cache = "1M", batch_size = 4 }, write_classes(folder .. "/passing"))
    local first = epoch_of(loader)
    support.shell("rm -r " .. support.quote(folder .. "/passing"))
    loader:set_epoch(0)
    assert.are.same(first, epoch_of(loader))
  end)

  it("decodes at a smaller scale only if it is asked to be fast", function()
    local function small(fast)
      return open({ recipe_source = HEAD .. "return T.Resize { 20, 20 }", fast = fast }, SHAPES):next():to("float32")
    end
    local errors = (small(true) - small(false)):abs()
    assert.is_true(errors:max() > 0 and errors:mean() < 2)
  end)

  it("gives each epoch an order and draws of its own", function()
    local loader <close> = open { batch_size = 4, shuffle = true }
    local first, second = epoch_of(loader), epoch_of(loader)
    assert.are_not.same(indices_of(first), indices_of(second))
    loader:set_epoch(1)
    assert.are.same(second, epoch_of(loader))
    local ordered <close> = open { batch_size = COUNT }
    first, second = epoch_of(ordered), epoch_of(ordered)
    assert.are.same(indices_of(first), indices_of(second))
    assert.are_not.same(first, second)
  end)

  it("gives ranks disjoint shares of equal length", function()
    local seen, count = {}, 0
    for rank = 0, 2 do
      local loader <close> = open { batch_size = 2, shuffle = true, rank = rank, world_size = 3 }
      local indices = indices_of(epoch_of(loader))
      assert.are.same({ 4, 7 }, { #loader, #indices })
      for _, index in ipairs(indices) do
        assert.is_nil(seen[index])
        seen[index], count = true, count + 1
      end
    end
    assert.are.equal(21, count)
  end)

  it("serves each sample once over ranks that do not shuffle", function()
    for _, case in ipairs { { 4, 5, { 2, 2, 2, 1 } }, { 2, 11, { 2, 1 } }, { 3, 100, { 1, 1, 1 } }, { 25, 2 } } do
      local world_size, batch_size, lengths = table.unpack(case)
      local seen = {}
      for rank = 0, world_size - 1 do
        local loader <close> = open { batch_size = batch_size, rank = rank, world_size = world_size }
        local batches = epoch_of(loader)
        local length = lengths and lengths[rank + 1] or rank < COUNT and 1 or 0
        assert.are.same({ length, length, 1 }, { #loader, #batches, loader:state_dict().epoch })
        assert.are.same(indices_of(batches), indices_of(epoch_of(loader)))
        for _, index in ipairs(indices_of(batches)) do seen[#seen + 1] = index end
      end
      table.sort(seen)
      assert.are.same(md.arange(1, COUNT + 1):tolist(), seen)
    end
    for rank = 0, 1 do
      assert.are.equal(1, #epoch_of(open { batch_size = 6, drop_last = true, rank = rank, world_size = 2 }))
    end
  end)

  it("resumes ranks of unequal lengths from any rank's state", function()
    local function after(steps, from, to, world_size)
      local saved <close> = open { batch_size = 11, rank = from, world_size = world_size }
      local resumed <close> = open { batch_size = 11, rank = to, world_size = world_size }
      saved:set_epoch(4)
      for _ = 1, steps do saved:next() end
      resumed:load_state_dict(saved:state_dict())
      return { indices_of(epoch_of(resumed)), resumed:state_dict().epoch }
    end
    assert.are.same({ { 23 }, 5 }, after(1, 1, 0, 2))
    assert.are.same({ {}, 5 }, after(1, 0, 1, 2))
    assert.are.same({ {}, 5 }, after(2, 0, 1, 2))
    assert.are.same({ {}, 5 }, after(1, 0, 24, 25))
    assert.are.same({ { 1 }, 5 }, after(0, 24, 0, 25))
  end)

  it("refuses a batch past the limit at its first sample, and skips nothing for it", function()
    local earlier = md.limits { tensor_bytes = 4000 }
    local loader <close> = open { batch_size = COUNT, workers = 1, on_error = error, recipe_source = HEAD .. [[
      return function(image)
        if md.context().index > 1 then os.exit(1) end
        return F.resize(image, { 8, 8 })
      end]], prefetch = 1 }
    md.limits(earlier)
    support.assert_fails(function() loader:next() end, "a batch of 23 times Image uint8 3x8x8", "tensor_bytes")
  end)

  it("refuses absurd sizes, and takes a batch larger than the data set", function()
    support.assert_fails(function() open { workers = 100000 } end, "workers must be an integer from 0")
    support.assert_fails(function() open { prefetch = 1 << 30 } end, "prefetch must be an integer from 1 to 4096")
    support.assert_fails(function() open { batch_size = 1 << 30 } end, "batch_size must be an integer from 1")
    support.assert_fails(function() open { workers = (1 << 32) + 1 } end, "workers must be")
    local loader <close> = open { batch_size = 1 << 20, prefetch = 4096 }
    assert.are.equal(COUNT, #loader:next())
  end)

  it("resumes after any batch, the last one too", function()
    local loader <close> = open { batch_size = 6, shuffle = true }
    loader:set_epoch(3)
    local states = {}
    for _ in loader:batches() do states[#states + 1] = loader:state_dict() end
    loader:set_epoch(3)
    local whole, following = epoch_of(loader), epoch_of(loader)
    for done, state in ipairs(states) do
      local resumed <close> = open { batch_size = 6, shuffle = true }
      resumed:load_state_dict(state)
      resumed:set_epoch(3)
      assert.are.same({ table.unpack(whole, done + 1) }, epoch_of(resumed))
      assert.are.same(following, epoch_of(resumed))
    end
    support.assert_fails(function() open({ batch_size = 6 }):load_state_dict(states[1]) end, "another data set, seed")
    support.assert_fails(function() loader:load_state_dict { epoch = 1 } end, "expected what state_dict gave")
    states[1].version = 3
    support.assert_fails(function() loader:load_state_dict(states[1]) end, "version 3")
  end)

  it("begins the next epoch after a loop that was left early", function()
    local loader <close> = open { batch_size = 4, shuffle = true }
    for _ in loader:batches() do break end -- luacheck: ignore 512
    assert.are.same({ 0, 1 }, { loader:state_dict().epoch, loader:state_dict().batch })
    local next_loop = epoch_of(loader)
    loader:set_epoch(1)
    assert.are.same(epoch_of(loader), next_loop)
  end)

  it("leaves its batches valid, and writable, when it is closed", function()
    local loader = open { batch_size = 4 }
    local images = loader:next()
    local before = images:tolist()
    epoch_of(loader)
    loader:close()
    loader:close()
    assert.are.same(before, images:tolist())
    assert.are.equal(0, images:zero_():sum())
    support.assert_fails(function() loader:next() end, "the loader is closed")
  end)

  it("has dropped batches collected", function()
    local loader <close> = open { recipe_source = HEAD .. "return T.Resize { 600, 600 }", batch_size = 8, cache = "1M" }
    local alive = setmetatable({}, { __mode = "k" })
    for _ = 1, 10 do
      for images in loader:batches() do alive[images] = true end
    end
    local count = 0
    for _ in pairs(alive) do count = count + 1 end
    assert.is_true(count < 15, count)
  end)

  describe("with bad samples", function()
    it("fails their batches, and goes on", function()
      local loader <close> = open({ batch_size = 4 }, folder .. "/bad")
      local problems = {}
      for _ = 1, #loader do
        local ok, problem = pcall(loader.next, loader)
        if not ok then problems[#problems + 1] = problem end
      end
      assert.is_nil(loader:next())
      assert.are.equal(2, #problems)
      assert.is_truthy(problems[1]:find("class0/03.jpg", 1, true) and problems[1]:find("truncated"), problems[1])
      assert.is_truthy(problems[2]:find("class2/05.jpg", 1, true), problems[2])
    end)

    it("puts others in their places, the same for any number of workers", function()
      local function skipping(workers)
        local messages = {}
        local function note(message) messages[#messages + 1] = message end
        return epoch_of(open({ batch_size = 4, workers = workers, on_error = note }, folder .. "/bad")), messages
      end
      local batches, messages = skipping(1)
      assert.are.equal(COUNT, #indices_of(batches))
      assert.is_truthy(messages[1]:find("03.jpg", 1, true) and messages[#messages]:find("0[35]%.jpg"))
      assert.are.same({ batches, messages }, { skipping(4) })
    end)

    it("prints what it skips", function()
      local code = 'require("moondog").loader(%q, "classify", { batch_size = 30, on_error = "skip" }):next()'
      local _, output = support.moondog { "-e", code:format(folder .. "/bad") }
      assert.is_truthy(output:find("skipped sample %d+: [^\n]*05%.jpg"), output)
    end)

    it("gives up when no sample is good", function()
      local loader <close> = open { recipe_source = 'return function() error("never") end', on_error = "skip" }
      support.assert_fails(function() loader:next() end, "never")
    end)
  end)

  describe("collation", function()
    -- Sample i keeps i % 3 objects at most, so some have none.
    local THINNED = HEAD .. [[
      local resize = T.Resize { 8, 8 }
      return function(image, target)
        local keep = md.arange(#target.labels):lt(md.context().index % 3)
        return resize(image, md.select_instances(target, keep))
      end]]

    local function first_batch(collate, source)
      return open({ recipe_source = source or THINNED, batch_size = 3, collate = collate }, SHAPES):next()
    end

    it("lists the fields of objects, empty ones too", function()
      local _, target = first_batch("stack")
      assert.are.same({ { 1, 4 }, { 2, 4 }, { 0, 4 } },
        { target.boxes[1].shape, target.boxes[2].shape, target.boxes[3].shape })
      assert.are.same({ "BoundingBoxes", 0 }, { md.type(target.boxes[3]), #target.labels[3] })
    end)

    it("pads them, and counts", function()
      local _, listed = first_batch("stack")
      local _, padded = first_batch("pad")
      assert.are.same({ 1, 2, 0 }, padded.counts:tolist())
      assert.are.same({ { listed.labels[1][1], -1 }, listed.labels[2]:tolist(), { -1, -1 } }, padded.labels:tolist())
      assert.are.same({ listed.boxes[1]:tolist()[1], { 0, 0, 0, 0 } }, padded.boxes[1]:tolist())
    end)

    it("pads a batch with no object at all", function()
      local _, padded = first_batch("pad", (THINNED:gsub("%% 3", "* 0")))
      assert.are.same({ { 3, 0, 4 }, { 0, 0, 0 } }, { padded.boxes.shape, padded.counts:tolist() })
    end)

    it("lists a field that only some samples have", function()
      local _, target = first_batch("pad", HEAD .. [[
        return function(image, target)
          local index = md.context().index
          target[index == 2 and "mask" or "void"] = md.Mask(md.full({ 2, 2 }, index))
          return T.Resize { 8, 8 } (image), md.on_purpose(target)
        end]])
      assert.are.same({ false, { { 2, 2 }, { 2, 2 } }, false },
        { target.mask[1], target.mask[2]:tolist(), target.mask[3] })
      assert.are.same({ 4, false, 12 }, { target.void[1]:sum(), target.void[2], target.void[3]:sum() })
      assert.are.equal(3, #target.counts)
    end)

    it("refuses lists of unequal lengths that are not per object", function()
      local source = HEAD .. 'return function() return { ("ab"):byte(md.context().index, 2) } end'
      support.assert_fails(function() first_batch("stack", source) end, "night_2.jpg",
        "value 1 is a table with 1 entries")
    end)

    it("gives whole samples in lists", function()
      local images, targets = first_batch("list")
      assert.are.same({ 3, { 3, 8, 8 }, { 2, 4 } }, { #images, images[3].shape, targets[2].boxes.shape })
    end)

    it("stacks each of several views", function()
      local views = open({ recipe = "contrastive", parameters = { size = 8, views = 18 }, batch_size = 2 }):next()
      assert.are.same({ 18, { 2, 3, 8, 8 } }, { #views, views[18].shape })
      assert.are_not.same(views[17]:tolist(), views[18]:tolist())
    end)

    it("names the sample that does not fit, and what to do", function()
      local loader <close> = open { recipe_source = "return function(...) return ... end", batch_size = 2 }
      support.assert_fails(function() loader:next() end,
        "class0/06.jpg", "value 1 is Image uint8 3x20x36", "T.Resize", '"list"')
    end)
  end)

  it("calls a batch recipe, with draws for each batch", function()
    local function mixed(workers)
      return epoch_of(open { batch_size = 4, workers = workers, shuffle = true, batch_parameters = { classes = 3 },
        batch_recipe_source = HEAD .. "return T.MixUp { num_classes = md.parameters { classes = 2 }.classes }" })
    end
    local batches = mixed(1)
    assert.are.same(batches, mixed(3))
    local labels = md.tensor(batches[1][2])
    assert.are.same({ 4, 3 }, labels.shape)
    support.assert_close({ 1, 1, 1, 1 }, labels:sum(2), 1e-6)
    assert.are_not.same(batches[1][1], epoch_of(open { batch_size = 4, shuffle = true })[1][1])
  end)

  it("refuses wrong arguments where they are written", function()
    local function refuses(words, ...)
      local given = table.pack(...)
      support.assert_fails(function() md.loader(SHAPES, table.unpack(given, 1, given.n)) end, "loader_spec.lua", words)
    end
    refuses("recipe is missing")
    refuses("each worker loads it by itself", md.transforms.Resize(8))
    refuses('Did you mean "batch_size"', "ssd", { batchsize = 2 })
    refuses("a size such as 512M", "ssd", { cache = "much" })
    refuses("shuffle must be true or false", "ssd", { shuffle = 1 })
    refuses('Did you mean "pad"', "ssd", { collate = "pat" })
    refuses("rank must be from 0 to 1", "ssd", { rank = 2, world_size = 2 })
    refuses('Did you mean "size"', "ssd", { parameters = { sise = 2 } })
    refuses("exclude each other", "ssd", { cache = "1M", fast = true })
    refuses("without a batch recipe", "ssd", { batch_parameters = { size = 2 } })
  end)

  it("tells the limit that a large epoch is past", function()
    local loader <close> = open { batch_size = 4.0, cache = "1.5 GiB", prefetch = false }
    support.assert_fails(function() loader:set_epoch(1 << 32) end, "an integer from 0 to 2147483647")
  end)

  it("is closed to the sandbox", function()
    local code = ("require('moondog').loader(%q, 'ssd')"):format(SHAPES)
    local status, output = support.moondog { "--sandbox", "-e", code }
    assert.are.equal(1, status)
    assert.is_truthy(output:find("not available in the sandbox"), output)
  end)
end)

describe("a loader's own order", function()
  local function open_ssd(options)
    options.batch_size, options.parameters = 2, { size = 16 }
    return md.loader(SHAPES, "ssd", options)
  end
  local function order(loader)
    local all = {}
    for _ in loader:batches() do table.move(loader.indices, 1, #loader.indices, #all + 1, all) end
    return all
  end

  it("comes from a list, or from a function of the epoch", function()
    local fixed <close> = open_ssd { sampler = md.tensor { 8, 1, 8 } }
    local growing <close> = open_ssd { sampler = function(epoch) return md.arange(1, epoch + 2) end }
    assert.are.same({ 2, { 8, 1, 8 }, { 8, 1, 8 } }, { #fixed, order(fixed), order(fixed) })
    assert.are.same({ { 1 }, { 1, 2 }, { 1, 2, 3 } }, { order(growing), order(growing), order(growing) })
    local fold <close> = open_ssd { sampler = { 2, 3, 2 }, batch_size = 1 }
    local other <close> = open_ssd { sampler = { 4, 5 }, batch_size = 1 }
    fold:next()
    support.assert_fails(function() other:load_state_dict(fold:state_dict()) end, "does not have the sample 2")
    for words, sampler in pairs { ["before the first"] = { 0 }, ["past the last"] = { 9 }, ["from 1"] = { 1.5 } } do
      support.assert_fails(function() order(open_ssd { sampler = sampler }) end, words)
    end
  end)

  it("is kept in a state", function()
    local function shuffled() return md.randperm(8) end
    local first <close>, second = open_ssd { sampler = shuffled }, open_ssd { sampler = shuffled }
    first:next()
    second:load_state_dict(first:state_dict())
    assert.are.same(order(first), order(second))
    second:close()
  end)

  it("is drawn by weights, and by the classes of objects", function()
    local weighted <close> = open_ssd { weights = { 0, 0, 1, 0, 0, 0, 0, 0 } }
    assert.are.same({ 3, 3, 3, 3, 3, 3, 3, 3 }, order(weighted))

    local path = support.write(folder .. "/set.lua", ([[
      local function of(...)
        local objects = {}
        for i, label in ipairs { ... } do objects[i] = { label = label, box = { 1, 1, 9, 9 } } end
        return { image = %q, objects = objects }
      end
      return { of("rare"), of("common", "common", "common"), of("common"), of() }]]):format(
      require("lfs").currentdir() .. "/examples/shapes/images/night_1.jpg"))
    local balanced <close> = md.loader(path, {
      balanced = true, batch_size = 4, collate = "list", recipe_source = "return function() return 1 end",
    })
    local shares = { 0, 0, 0, 0 }
    for _ = 1, 400 do
      for _, index in ipairs(order(balanced)) do shares[index] = shares[index] + 1 / 1600 end
    end
    support.assert_close({ 0.375, 0.1875, 0.1875, 0.25 }, shares, 0.04)
  end)
end)

describe("a padded batch", function()
  local SOURCE = [[local T = require("moondog").transforms
    return T.Compose { T.RandomRotate90(), T.RandomResize(250, 300), T.ToMasks() }]]

  for _, channels_last in ipairs { false, true } do
    it("has a pixel mask, and takes its labels back to their source", function()
      local loader <close> = md.loader(SHAPES,
        { recipe_source = SOURCE, batch_size = 4, collate = "pad", channels_last = channels_last })
      support.assert_fails(function() loader:pixel_mask() end, "there has been none")
      local images, target = loader:next()
      assert.is_true(loader:pixel_mask():equal(images:amax(2):gt(0)))
      for row, index in ipairs(loader.indices) do
        local _, source = loader.dataset:get(index)
        local objects = { { 1, target.counts[row] } }
        local back = loader:to_source(row, {
          boxes = md.BoundingBoxes(target.boxes[row][objects], "XYXY", { md.functional.get_size(images) }),
          masks = md.Mask(target.masks[row][objects]),
        })
        support.assert_close(source.boxes, back.boxes, 0.02)
        assert.is_true(back.masks:ne(md.functional.polygons_to_masks(source.polygons)):float():mean() < 0.002)
      end
    end)
  end
end)
