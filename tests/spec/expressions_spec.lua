-- Elementwise work on pictures, which is deferred and fused into expression steps.
local eager = require "properties.eager"
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms

local explain = support.internal "moondog.inspect.explain"

local function night() return md.read_image("examples/shapes/images/night_1.jpg", { lazy = true }) end

local function steps_of(tensor) return tonumber(explain(tensor):match "(%d+) steps? %a+ pending") or 0 end

describe("random expressions", function()
  eager.compare("properties.expressions", 250)

  it("give what each operation gives for vectors", function()
    require("properties.expressions").check_operations(150, eager.SEED)
  end)
end)

describe("a formula", function()
  it("is one step, with its channels, fields and casts", function()
    local v = night() / 255
    local x, y = md.coordinates(v)
    local gray = (v[1] + v[2] + v[3]) / 3 + 0.1 * md.randn(x.shape)
    local result = md.stack { gray, md.where(x:lt(y), v[2]:sqrt(), 0), v[1] }:clamp(0, 1):mul(255):to("uint8")
    assert.are.equal(2, steps_of(result))
    assert.matches("arithmetic +#1 +uint8 3x240x320", explain(result))
  end)

  it("goes on through writes to its channels, which views see and copies do not", function()
    local v = night():float()
    local red, before = v[1], v:clone()
    v[1] = v[3] * 2
    v[2]:add_(1)
    v[3] = 7
    assert.are.equal(2, steps_of(v))
    assert.is_true(red:equal(before[3] * 2) and v[2]:equal(before[2] + 1) and v[3]:eq(7):all())
    assert.is_true(before:equal(night()))
    support.assert_fails(function() night()[1] = md.ones { 3, 3 } end, "3x3")
  end)

  it("goes on through writes under a mask, which give what a list of positions gives", function()
    local colour = md.tensor { { 10 }, { 20 }, { 30 } }
    local picture, flat = night(), night():flatten(2):clone()
    local green = picture[2]
    picture[picture:gt(200)] = 7
    picture[{ {}, picture[1]:lt(30) }] = colour
    green[green:eq(20)] = 21
    assert.are.equal(2, steps_of(picture))
    flat:flatten()[flat:flatten():gt(200)] = 7
    flat[{ {}, flat[1]:lt(30):nonzero(true) }] = colour
    flat[{ 2, flat[2]:eq(20) }] = 21
    assert.is_true(picture:flatten(2):equal(flat) and green:equal(picture[2]))

    local part = picture:narrow(3, 5, 100)
    part[part:ge(0)] = 0
    assert.are.equal(0, picture:narrow(3, 5, 100):max())
    assert.is_true(picture:narrow(3, 105, 216):equal(flat:reshape(picture.shape):narrow(3, 105, 216)))
    support.assert_fails(function() picture[{ {}, green:gt(9) }] = md.ones { 2, 1 } end, "2x1")
    support.assert_fails(function() picture[green:gt(9)] = 0 end, "do not match")
  end)

  it("is shown by md.explain, with each shared value once", function()
    local v = night()[1]:float() / 255
    local text = explain((v * v * (3 - 2 * (night()[2] + 1))):gt(v))
    assert.matches("v1 = float32(input1[1]) / 255", text, 1, true)
    assert.matches("result = ((v1 * v1) * float32(3 - (2 * (input2[2] + 1)))) > v1", text, 1, true)
  end)

  it("lets a crop reach its inputs", function()
    local result = F.crop(md.Image(night() * md.rand(240, 320)), 16, 32, 8, 8)
    assert.matches("decode +uint8 3x240x320 +8x8 at top 16, left 32", explain(result))
  end)

  it("leaves a costly curve of levels to a lookup table", function()
    local curve = (night() / 255) ^ 2.2
    assert.are.equal(2, steps_of(curve * 2 + 1))
    assert.are.equal(3, steps_of(curve * md.rand(240, 320)))
  end)

  it("divides all levels by each other", function()
    local a, b = md.arange(256):reshape { 1, 256 }, md.arange(1, 256):reshape { 255, 1 }
    assert.is_true((a:byte() // b:byte()):long():equal(a // b))
    assert.is_true((a:byte() % b:byte()):long():equal(a % b))
  end)

  it("is computed at once on small tensors", function()
    assert.are.equal(0, steps_of(md.ones { 5000, 4 } * 2 + md.ones { 4 }))
    assert.are.equal(0, steps_of(md.rand(3, 8, 8) + 1))
  end)

  it("has the values of its operands as they were at the call", function()
    local picture, gains = md.ones { 3, 40, 40 }, md.ones { 3, 1, 1 }
    local result = picture * gains + picture[1]
    picture:zero_()
    gains:zero_()
    assert.is_true(result:eq(2):all())
  end)

  it("is split where it is too long, or has too many inputs", function()
    local long, wide = md.zeros { 3, 40, 40 }, md.zeros { 3, 40, 40 }
    for i = 1, 5000 do long = (long + i) - (i - 1) end
    for i = 1, 100 do wide = wide + md.full({ 3, 40, 40 }, i) end
    assert.is_true(long:eq(5000):all())
    assert.is_true(wide:eq(5050):all())
  end)

  it("holds on to few pictures in a long sum", function()
    assert.are.same({ 0, "200.0\n" }, { support.moondog { "--sandbox", "--memory", "16", "-e", [[
      local md = require "moondog"
      local sum = md.zeros { 500, 500 }
      for _ = 1, 200 do sum = sum + md.ones { 500, 500 } end
      print(sum:max())]] } })
  end)

  it("stops at the sandbox's time limit, even within a row", function()
    local status, output = support.moondog { env = "timeout 20", "--sandbox", "--time-limit", "0.1", "-e", [[
      local md = require "moondog"
      local x = md.coordinates(md.zeros { 1, 1 }:expand { 1, 50000000 }):double()
      for _ = 1, 300 do x = x:cos() end
      x:to("uint8"):max()]] }
    assert.are.equal(1, status, output)
    assert.matches("past the time limit", output)
  end)

  it("runs on a GPU", function()
    local text = eager.run([[
      local md = require "moondog"
      local image = md.zeros({ 3, 40, 40 }, "uint8"):to("cuda")
      local x, y = md.coordinates(image)
      md.explain(md.where(x:gt(y), image[1] * (x / 9):sin(), md.randn_like(x)):to("uint8"))]], support.stand_in_gpu)
    assert.matches("arithmetic +#1 +uint8 1x40x40 +all +cuda", text)
    assert.is_nil(text:find "cpu")
  end)

  it("stays on a GPU when it holds more values than that has registers", function()
    local text = eager.run([[
      local md = require "moondog"
      local x = md.coordinates(md.zeros({ 40, 40 }):to("cuda"))
      local sum = x
      for k = 1, 100 do sum = (x + k) + sum end
      md.explain(sum)
      assert(sum:equal(101 * x + 5050))]], support.stand_in_gpu)
    assert.matches("cuda", text)
    assert.is_nil(text:find "cpu")
  end)
end)

describe("a reduction over channels", function()
  it("is part of the formula", function()
    local v = night() / 255
    local result = v:mean(1, true) + (v - v:max(1)) * v:amin(1) + v:sum(1) * v:gt(0.5):any(1) + v:argmax(1)
    assert.are.equal(2, steps_of(result))
  end)

  it("gives the bytes of a reduction over the rows of a matrix", function()
    md.seed(3)
    local values = md.cat { md.tensor { 0, -0.0, 0, -0.0, 1, 1, 255, 1 / 0, -1 / 0, 0 / 0, 1e20 }, md.randn(9) * 99 }
    local function assert_same(expected, got, what)
      got = got:reshape(expected.shape)
      local same = got:eq(expected) & (1 / got):eq(1 / expected) | got:isnan() & expected:isnan()
      assert.is_true(got.dtype == expected.dtype and same:all(), what)
    end
    for dtype in ("bool uint8 uint16 int32 int64 float16 bfloat16 float32 float64"):gmatch "%S+" do
      for channels = 1, 4 do
        local frames = values[md.randint(1, #values + 1, { 2, channels, 20, 70 })]:to(dtype)
        for name in ("sum mean amin amax min max argmin argmax any all"):gmatch "%S+" do
          local got = { frames[name](frames, 2) }
          assert.are.same({ 2, 20, 70 }, got[1].shape)
          for i, expected in ipairs { frames[name](frames[2]:flatten(2), 1) } do
            assert_same(expected, got[i][2], ("%s of %d channels of %s"):format(name, channels, dtype))
          end
        end
      end
    end
  end)

  it("keeps the range of the picture in a mean or an extreme", function()
    assert.are.same({ 0, 255 }, night():mean(1, true).range)
    assert.are.same({ 0, 1 }, (night() / 255):amax(1, true).range)
    assert.is_nil((night() / 255):sum(1, true).range)
  end)

  it("points to maximum and minimum where a number is no dimension", function()
    support.assert_fails(function() night():max(0.5) end, "t:maximum(0.5)")
    support.assert_fails(function() night():min(255) end, "t:minimum(255)")
  end)
end)

describe("float32 arithmetic", function()
  local SPECIAL = { 0, -0.0, 1, -1, 0.5, 255, 256, -300, 3e9, 1e19, -1e19, 1e-40, 1 / 0, -1 / 0, 0 / 0, 2 }

  --- Shows the sign of 0, and not that of NaN.
  local function shown(tensor)
    local words = {}
    for i, value in ipairs(tensor:flatten():narrow(1, 1, 256):tolist()) do
      words[i] = value ~= value and "nan" or tostring(value)
    end
    return table.concat(words, " ")
  end

  it("treats zeros, infinities and NaN in a picture as in a vector", function()
    local values = md.tensor(SPECIAL, "float32")
    local a, b = values:tile { 64 }, values:repeat_interleave(16):tile { 4 }
    local formulas = {
      function(x) return x:to("uint8") end,
      function(x) return x:clamp(0, 1) end,
      function(x) return x:clamp(-1, 0) end,
      function(x) return x:clamp(-1, 1) end,
      function(x) return x:clamp_min(-0.0) end,
      function(x) return x:clamp_max(0 / 0) end,
      function(x) return x:asin() + x:acos() end,
      function(x, y) return x * 2 - y * -0.0 + x * 3 end,
      function(x, y) return md.where(x:le(y), -x, y / x) end,
      function(x, y) return md.where(y:ge(0), 1, x:sqrt()) end,
    }
    for i, formula in ipairs(formulas) do
      assert.are.equal(shown(formula(a, b)), shown(formula(a:reshape { 8, 128 }, b:reshape { 8, 128 })), i)
    end
  end)

  it("divides each level by 255 exactly", function()
    local levels = md.arange(1024):to("uint8")
    assert.is_true((levels:reshape { 4, 256 } / 255 * md.ones { 4, 256 }):flatten():equal(levels / 255))
  end)

  it("gives functions to the last bit or its neighbour", function()
    md.seed(1)
    local x, y = md.randn(100, 200) * (md.randn(100, 200) * 3):exp(), md.randn(100, 200) * 4
    local names = "exp log log2 log10 log1p sin cos tan asin acos atan tanh sigmoid pow atan2 hypot fmod remainder"
    for name in names:gmatch "%S+" do
      local has_two = pcall(x[name], x, y)
      local got = has_two and x[name](x, y) or x[name](x)
      local want = (has_two and x[name](x:double(), y:double()) or x[name](x:double())):float()
      assert.is_true((got:isclose(want, 2 ^ -23, 1e-44) | got:isnan() & want:isnan()):all(), name)
    end
  end)
end)

describe("a fused picture's range", function()
  local x, y = md.coordinates(night())
  local fields = { (x / 320) * (y / 240), (x / 9):atan(), md.rand(3, 240, 320), md.linspace(0, 1, 320) + y * 0 }

  it("is stated by a clamp to a full scale", function()
    for _, field in ipairs(fields) do
      assert.are.same({ 0, 255 }, (night():float() * field):clamp(0, 255).range)
      assert.are.same({ 0, 255 }, (night() + 20 * field):clamp(0, 255).range)
    end
  end)

  it("passes for 0 to 1 under a gain or noise, before the picture is computed", function()
    local picture = md.Image(night() / 255 * (1 - 0.5 * (x / 320) ^ 2) + 0.05 * md.randn(3, 240, 320))
    assert.is_true(steps_of(T.ColorJitter(0.2)(F.normalize(picture, { 0.5 }, { 0.25 }))) > 3)
  end)
end)

describe("a random field", function()
  for _, name in ipairs { "rand", "randn" } do
    it("of md." .. name .. " has the values of a vector, and moves the stream as far", function()
      md.seed(5)
      local field, after = md[name](2, 6, 33, 47), math.random()
      md.seed(5)
      support.assert_close(md[name](field:numel()), field, name == "rand" and 0 or 5e-7)
      assert.are.equal(after, math.random())
    end)
  end
end)

describe("md.coordinates", function()
  it("gives each pixel's column and row", function()
    local x, y = md.coordinates(md.zeros { 4, 3, 2, 3 })
    assert.are.same({ { 0, 1, 2 }, { 0, 1, 2 } }, x:tolist())
    assert.are.same({ { 0, 0, 0 }, { 1, 1, 1 } }, y:tolist())
    assert.are.equal("float32", x.dtype)
  end)

  it("takes the canvas of labels", function()
    assert.are.same({ 48, 64 }, md.coordinates(support.boxes { { 1, 2, 3, 4 } }).shape)
  end)

  it("stores nothing", function()
    local x, y = md.coordinates(md.zeros { 1, 1 }:expand { 20000, 20000 })
    assert.are.same({ { 29000, 29001 } }, F.crop(x + y, 19000, 10000, 1, 2):tolist())
  end)

  it("needs a height and a width", function()
    support.assert_fails(function() md.coordinates(md.zeros { 5 }) end, "a height and a width")
  end)
end)
