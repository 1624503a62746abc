-- Tensors on a GPU, over the stand-in for the CUDA runtime.
local support = require "support"

local function run(code, settings)
  local head = 'local md = require "moondog"; local F = md.functional; local image = md.Image(md.rand { 3, 20, 30 }); '
  local status, output = support.moondog { "-e", head .. code, env = support.stand_in_gpu .. " " .. (settings or "") }
  assert.are.equal(0, status, output)
  return output
end

local function assert_says(words, code, settings)
  assert.is_truthy(run(code, settings):find(words, 1, true), words)
end

describe("a GPU", function()
  it("gives the CPU's results for each step, and for random pipelines", function()
    local status, output = support.moondog { "tests/cuda/compare.lua", env = support.stand_in_gpu }
    assert.are.equal(0, status, output)
    assert.is_true(tonumber(output:match("(%d+) passed")) > 400)
  end)

  it("leaves a step without a kernel to the CPU, and md.explain says so", function()
    assert_says("no CUDA kernel", 'md.explain(F.rotate(image:to("cuda"), 10, "bicubic"))')
  end)

  it("cannot be mixed with the CPU", function()
    assert_says("device", 'print(select(2, pcall(function() return image + image:to("cuda") end)))')
  end)

  it("may run out of memory, and then works again", function()
    assert_says("out of memory", [[
      print(select(2, pcall(function() return F.resize(image:to("cuda"), 2000):to("cpu"):sum() end)))
      assert(F.vertical_flip(image:to("cuda")):to("cpu"):equal(F.vertical_flip(image)))]], "STAND_IN_MEMORY=4000000")
  end)

  it("is not available without a device or without the library, and asking for it says why", function()
    local ask = 'assert(not md.cuda.is_available()); print(select(2, pcall(image.to, image, "cuda")))'
    assert_says("there is no usable GPU", ask, "STAND_IN_DEVICES=0")
    assert_says("CUDA library is not installed", ask, "MOONDOG_CUDA_LIBRARY=/nowhere.so")
  end)
end)
