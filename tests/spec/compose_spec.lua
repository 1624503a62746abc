local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_fails = support.assert_fails

local image = support.image(6, 8)

local function target()
  return { boxes = support.boxes({ { 1, 1, 3, 4 } }, 6, 8), labels = md.tensor { 7 } }
end

local function pass(...) return ... end

describe("the shape of a call", function()
  local containers = {
    Compose = T.Compose,
    RandomApply = function(steps) return T.RandomApply(steps, 1) end,
    RandomChoice = T.RandomChoice,
    RandomOrder = T.RandomOrder,
    nested = function(steps) return T.Compose { T.Compose(steps) } end,
  }
  for name, make in pairs(containers) do
    it("is kept by " .. name, function()
      local seen
      local pipeline = make { function(...) seen = table.pack(...) return ... end }
      assert.are.equal(2, select("#", pipeline(image, 3)))
      assert.are.same({ n = 2, image, 3 }, seen)
      local packed = { image, 3 }
      assert.are.equal(packed, pipeline(packed))
      assert.are.equal(1, seen.n)
      assert.are.same({ n = 4, [2] = image }, table.pack(pipeline(nil, image, nil, nil)))
    end)
  end

  it("may not lose a value", function()
    local function blur(picture) return picture end
    local pipeline = T.Compose { T.Identity(), blur }
    assert_fails(function() pipeline(image, target()) end, "compose_spec.lua:", "step 2 of Compose (blur, ",
      "2 values (Image uint8 3x6x8, table {boxes, labels})", "returned 1", 'T.Lambda(blur, "Image")', "has 1 parameter")
  end)

  it("may not gain one, other than trailing nils after unpacked values", function()
    local function two(picture, label) return picture, label end
    assert.are.equal(1, select("#", T.Compose { two }(image)))
    assert_fails(function() T.Compose { two }({ image, 3 }) end, "returned 2", "never unpacked")
    assert_fails(function() T.Compose { function(picture) return picture, 1 end }(image) end, "T.Restructure")
  end)

  it("changes where a step is marked", function()
    local pipeline = T.Compose { T.Restructure(function(picture, label) return { picture, label } end), T.Pad(1) }
    local packed, surplus = pipeline(image, 3)
    assert.are.same({ { 3, 8, 10 }, 3 }, { packed[1].shape, packed[2], surplus })
  end)
end)

describe("a step", function()
  it("is any callable", function()
    local doubler = setmetatable({}, { __call = function(_, value) return 2 * value end })
    assert.are.equal(12, T.Compose { doubler, math.abs, doubler }(-3))
  end)

  it("is checked where the container is written", function()
    assert_fails(function() T.Compose {} end, "compose_spec.lua:", "one or more steps")
    assert_fails(function() T.Compose { pass, nil, pass } end, "step 2 is nil")
    assert_fails(function() T.Compose { pass, 3 } end, "step 2 cannot be called")
    assert_fails(function() T.Compose { T.RandomHorizontalFlip } end, "T.RandomHorizontalFlip()")
    assert_fails(load('local T = ...\nreturn require("moondog").transforms.Compose {}', "=recipe.lua"), "recipe.lua:2:")
  end)

  it("is named when it fails", function()
    local pipeline = T.Compose { pass, T.Compose { function(picture, boxes) return picture, boxes.format end } }
    assert_fails(function() pipeline(image) end, "step 2 of Compose (Compose)", "step 1 of Compose (",
      "1 value (Image uint8 3x6x8)", "local 'boxes'", "has 2 parameters and is called with 1 value")
  end)

  it("may raise a table, which stays as it is", function()
    local problem = {}
    assert.are.equal(problem, select(2, pcall(T.Compose { function() error(problem) end }, image)))
  end)

  it("keeps its own line in the program's traceback", function()
    local _, output = support.moondog { "-e", [[local T = require("moondog").transforms
      local function deep() error("no") end
      T.Compose { T.Compose { function() deep() end } }(1)]] }
    assert.matches("traceback.*:2: in upvalue 'deep'", output)
  end)
end)

describe("random containers", function()
  local function adder(amount) return function(value) return value * 10 + amount end end

  local function count_results(pipeline)
    md.seed(1)
    local counts = {}
    for _ = 1, 2000 do
      local result = pipeline(0)
      counts[result] = (counts[result] or 0) + 1
    end
    return counts
  end

  it("draw as their weights say", function()
    local applied = count_results(T.RandomApply { adder(1), adder(2), p = 0.25 })
    assert.near(500, applied[12], 80)
    assert.are.equal(2000, applied[12] + applied[0])
    local chosen = count_results(T.RandomChoice { adder(1), adder(2), adder(3), p = { 3, 0, 1 } })
    assert.near(1500, chosen[1], 80)
    assert.is_nil(chosen[2])
    local ordered = count_results(T.RandomOrder { adder(1), adder(2), adder(3) })
    for _, order in ipairs { 123, 132, 213, 231, 312, 321 } do assert.near(333, ordered[order], 70) end
  end)

  it("give a skipped picture its own handle, and pass the rest", function()
    local given = target()
    local picture, result = T.RandomApply { T.Normalize(0, 1), p = 0 }(image, given)
    assert.are_not.equal(image, picture)
    assert.are_not.equal(given, result)
    assert.are.equal(given.boxes, result.boxes)
  end)
end)

describe("stale labels", function()
  local flip = T.RandomHorizontalFlip { p = 0 }

  it("are found by their canvas", function()
    local small = F.resize(image, { 3, 4 })
    assert_fails(function() flip(small, target()) end, "value 2.boxes", "canvas_size {6, 8}", "Image uint8 3x3x4")
  end)

  local function shift(picture, given)
    given.boxes = given.boxes + 1
    return picture, given
  end

  it("are found when a step took their type, however much later", function()
    local function again(picture, given) return picture, { boxes = given.boxes * 1 } end
    local pipeline = T.Compose { T.Compose { shift }, T.ToDtype("float32"), again, flip }
    assert_fails(function() pipeline(image, target()) end, "step 1 of Compose (shift, ",
      "BoundingBoxes in value 2.boxes",
      "md.wrap")
  end)

  it("are found when they also moved to another place", function()
    local move = T.Restructure(function(picture, given) return { picture, given.boxes:as_tensor() } end)
    assert_fails(function() T.Compose { move, flip }(image, target()) end, "md.wrap")
  end)

  it("are found in masks", function()
    local mask = md.Mask(support.pattern(1, 6, 8)[1])
    local pipeline = T.Compose { T.Lambda(function(ids) return ids:clamp(0, 1) end, "Mask"), flip }
    assert_fails(function() pipeline(image, mask) end, "the Mask in value 2")
  end)

  it("are no error after the last geometric step, or once wrapped again", function()
    assert.are.equal("Tensor", md.type(select(2, T.Compose { flip, shift }(image, target())).boxes))
    local function shift_and_wrap(picture, given) return picture, { boxes = md.wrap(given.boxes + 1, given.boxes) } end
    local _, result = T.Compose { shift_and_wrap, T.RandomHorizontalFlip(1) }(image, target())
    assert.are.same({ { 4, 2, 6, 5 } }, result.boxes:tolist())
  end)
end)
