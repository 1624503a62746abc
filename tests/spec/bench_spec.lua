local support = require "support"

local SHAPES = "examples/shapes/annotations/instances.json"

--- Gives the fields of the JSON.
local function bench(recipe, input, ...)
  local status, output = support.moondog { "bench", recipe, input, "--seconds", "0.05", "--json", ... }
  assert.are.equal(0, status, output)
  local fields = {}
  for name, value in output:match("{.*}"):gmatch('"([%a_]+)": "?([%w.]+)') do
    fields[name] = tonumber(value) or value
  end
  return fields
end

describe("moondog bench", function()
  local folder, remove
  before_each(function() folder, remove = support.folder() end)
  after_each(function() remove() end)

  it("reports whole batches over the time that they took", function()
    local got = bench("ssd", SHAPES, "--workers", "1", "--batch-size", "5", "--set", "size=32", "--cache", "8M")
    assert.are.same({ 1, 5, "stack", 0 }, { got.workers, got.batch_size, got.collate, got.images % 5 })
    assert.is_true(got.seconds >= 0.05 and got.images > 0)
    assert.is_near(got.images / got.seconds, got.images_per_second, got.images_per_second / 50)
  end)

  it("counts nothing that was made before the clock started", function()
    local recipe = support.write(folder .. "/slow.lua", [[
      return function() local began = os.clock() repeat until os.clock() > began + 0.01 return 1 end]])
    assert.is_true(bench(recipe, SHAPES, "--workers", "1", "--batch-size", "2").images_per_second <= 101)
  end)

  it("takes results of unequal sizes, and a single picture", function()
    local recipe = support.write(folder .. "/sizes.lua", 'return require("moondog").transforms.RandomResize(8, 64)')
    assert.are.equal("list", bench(recipe, "examples/shapes/images/night_1.jpg", "--fast").collate)
  end)

  it("computes the pixels, and so meets a damaged file", function()
    local whole = support.read("examples/shapes/images/night_1.jpg")
    support.write(folder .. "/whole.jpg", whole)
    support.write(folder .. "/cut.jpg", whole:sub(1, #whole // 2))
    local status, output = support.moondog { "bench", "evaluate", folder, "--seconds", "0.05" }
    assert.are.equal(1, status)
    assert.is_truthy(output:find("cut.jpg", 1, true) and output:find("moondog repl", 1, true), output)
    assert.is_true(bench("evaluate", folder, "--on-error", "skip").skipped > 0)
  end)
end)
