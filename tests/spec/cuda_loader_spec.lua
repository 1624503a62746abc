-- The loader's GPU path, over the stand-in for the CUDA runtime.
local support = require "support"

local STAND_IN = support.stand_in_gpu

local HEAD = [[
  local md = require "moondog"
  local function open(options)
    options.device, options.workers = options.device or "cuda", options.workers or 2
    options.recipe, options.kind = options.recipe or "classify", "images"
    if not options.recipe_source then options.parameters = options.parameters or { size = 16 } end
    return md.loader("examples/shapes/images", options)
  end
]]

--- Runs Lua code, which must succeed and give all memory back. Gives the stand-in's counts, and the output.
local function run(code, settings)
  local env = STAND_IN .. " STAND_IN_REPORT=1 " .. (settings or "")
  local status, output = support.moondog { "-e", HEAD .. code, env = env }
  assert.are.equal(0, status, output)
  local counts = {}
  for name, count in output:match("launches .*"):gmatch("(%a+) (%d+)") do counts[name] = tonumber(count) end
  assert.are.equal(0, counts.left)
  return counts, output
end

describe("a loader on a GPU", function()
  it("gives the batches of the CPU", function()
    local status, output = support.moondog { "tests/cuda/batches.lua", "--small", env = STAND_IN }
    assert.are.equal(0, status, output)
    assert.is_truthy(output:find("CutMix"))
  end)

  it("runs a whole batch in a few launches", function()
    -- With a prefetch of 1, at most one more batch is made than is taken.
    local code = 'open { recipe = "%s", batch_size = 8, prefetch = 1, collate = "%s" }:next()'
    for recipe, most in pairs { classify = 2, contrastive = 7 } do
      for _, collate in ipairs { "stack", "list" } do
        local launches = run(code:format(recipe, collate)).launches
        assert.is_true(launches >= 1 and launches <= 2 * most, recipe .. ": " .. launches)
      end
    end
  end)

  it("uploads only the bytes under a crop", function()
    local counts = run [[
      open { recipe_source = 'local T = require("moondog").transforms '
        .. 'return T.Compose { T.CenterCrop(64), T.ToModelInput() }', batch_size = 8, prefetch = 1 }:next()]]
    local as_floats = 8 * 3 * 64 * 64 * 4
    assert.is_true(counts.uploaded < as_floats, counts.uploaded)
  end)

  it("mixes a batch without bringing it back", function()
    local code = [[
      local loader = open { batch_size = 8, prefetch = 1, workers = 1, batch_recipe_source = %s, recipe_source = [=[
        local T = require("moondog").transforms
        local prepare = T.Compose { T.CenterCrop(64), T.ToModelInput() }
        return function(image) return prepare(image), 1 end]=] }
      for _ = 1, 10 do for images in loader:batches() do assert(images.device == "cuda") end end]]
    local plain = run(code:format("nil")).uploaded
    for _, name in ipairs { "CutMix", "MixUp" } do
      local mixed = run(code:format(("'return require(%q).transforms.%s { num_classes = 2 }'"):format("moondog", name)))
      assert.is_true(mixed.uploaded < 1.5 * plain, name)
    end
  end)

  it("stops allocating once its pools are full, though nobody waits for the GPU", function()
    local code = [[
      local loader = open { recipe = "evaluate", batch_size = 4 }
      for _ = 1, %d do for _ in loader:batches() do collectgarbage() end end]]
    local early, late = run(code:format(5)).allocations, run(code:format(30)).allocations
    assert.is_true(late <= early + 16, ("%d, and then %d"):format(early, late))
  end)

  it("survives running out of device memory", function()
    local _, output = run([[
      local loader = open { recipe_source = 'return require("moondog").transforms.CenterCrop(128)', batch_size = 4,
        on_error = "skip" }
      local held, ok, problem = {}, true, nil
      while ok do
        ok, problem = pcall(function() held[#held + 1] = loader:next() end)
      end
      print(problem)
      local first = held[1]:to("cpu"):sum()
      held = nil
      collectgarbage()
      loader:set_epoch(0)
      assert(loader:next():to("cpu"):sum() == first)]], "STAND_IN_MEMORY=2500000")
    assert.is_truthy(output:find("cuda:0 could not allocate memory: out of memory", 1, true))
    assert.is_falsy(output:find("skipped"))
  end)

  it("reports whichever call fails, and goes on", function()
    for call = 1, 60, 3 do
      run([[
        local function sum(loader) return loader:next():to("cpu"):sum() end
        local options = { recipe_source = 'return require("moondog").transforms.CenterCrop(8)', batch_size = 2 }
        local ok, got = pcall(function() return sum(open(options)) end)
        if not ok then
          assert(got:find("unknown error"), got)
          got = sum(open(options))
        end
        options.device = "cpu"
        assert(got == sum(open(options)))]], "STAND_IN_FAIL=" .. call)
    end
  end)

  it("works while its host captures a CUDA graph", function()
    run('for images in open { batch_size = 2 }:batches() do images:to("cpu"):sum() end', "STAND_IN_CAPTURING=1")
  end)

  it("uses the GPU that is named", function()
    run 'assert(open { device = "cuda:1" }:next().device == "cuda:1")'
  end)

  it("says clearly when there is no such GPU", function()
    local function fails(device, settings, words)
      local status, output = support.moondog { "bench", "classify", "examples/shapes/images", "--device", device,
        env = settings }
      assert.are.equal(1, status)
      assert.is_truthy(output:find(words, 1, true), output)
    end
    fails("cuda", STAND_IN .. " STAND_IN_DEVICES=0", "there is no usable GPU")
    fails("cuda", "MOONDOG_CUDA_LIBRARY=/nowhere.so", "CUDA library is not installed")
    fails("cuda:5", STAND_IN, "there is no cuda:5 among 2 GPUs")
    fails("tpu", STAND_IN, 'unknown device "tpu"')
  end)
end)
