local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local fails = support.assert_fails

local function grid() return md.arange(1, 13):reshape(3, 4) end

local function same(expected, tensor, dtype)
  assert.are.same(expected, tensor:tolist())
  if dtype then assert.are.equal(dtype, tensor.dtype) end
end

describe("making tensors", function()
  it("takes shapes as lists or bare numbers", function()
    same({ { 0, 0 } }, md.zeros { 1, 2 }, "float32")
    same({ { 1 }, { 1 } }, md.ones(2, 1, { dtype = "uint8" }), "uint8")
    same({ 7, 7 }, md.full({ 2 }, 7), "int64")
    same({ true }, md.full(1, true), "bool")
    same({ { 1, 0, 0 }, { 0, 1, 0 } }, md.eye(2, 3))
    assert.are.equal(0, md.zeros({}).ndim)
  end)

  it("counts as PyTorch does", function()
    same({ 0, 1, 2 }, md.arange(3), "int64")
    same({ 5, 3 }, md.arange(5, 1, -2))
    same({ 0, 0.25, 0.5 }, md.arange(0, 0.75, 0.25), "float32")
    same({ 0, 0.5, 1 }, md.linspace(0, 1, 3))
  end)

  it("draws from the seeded stream", function()
    md.seed(3)
    local first, normal = md.rand(5000, { dtype = "bfloat16" }), md.randn(20000)
    md.seed(3)
    assert.is_true(first:equal(md.rand(5000, { dtype = "bfloat16" })))
    assert.is_true(first:min() >= 0 and first:max() < 1)
    assert.is_near(0, normal:mean(), 0.03)
    assert.is_near(1, normal:std(), 0.03)
    same({ 2, 3, 4 }, md.randint(2, 5, { 200 }):unique())
    same({ 1, 2, 3, 4, 5 }, (md.randperm(5):sort()))
  end)

  it("refuses what makes no sense", function()
    fails(function() md.zeros(2, -1) end, "negative")
    fails(function() md.zeros(2 ^ 30, 2 ^ 30, 2 ^ 30) end, "tensor_bytes")
    fails(function() md.arange(0, 1, 0) end, "step")
    fails(function() md.arange(0, 1e300, 1e-300) end, "tensor_bytes")
    fails(function() md.full({ 1 }, 300, { dtype = "uint8" }) end, "300 does not fit uint8")
    fails(function() md.zeros({ 1 }, { dtype = "flaot32" }) end, 'Did you mean "float32"')
    fails(function() md.rand({ 1 }, { dtype = "int32" }) end, "md.randint")
  end)
end)

describe("indexing", function()
  it("counts from 1 and from the end, with inclusive ranges", function()
    local t = grid()
    same({ 5, 6, 7, 8 }, t[2])
    assert.are.equal(12, t[-1][-1])
    assert.are.equal(7, t[{ 2, 3 }])
    same({ { 1, 2 }, { 5, 6 }, { 9, 10 } }, t[{ {}, { 1, 2 } }])
    same({ 2, 4 }, t[{ 1, { 2, -1, 2 } }])
    assert.are.same({ 0, 4 }, t[{ { 4, 3 } }].shape)
  end)

  it("picks by bools and indices", function()
    local t = grid()
    same({ 10, 11, 12 }, t[t:gt(9)])
    same({ { 9, 10, 11, 12 }, { 1, 2, 3, 4 } }, t[md.tensor { -1, 1 }])
    same({ { 1, 4 }, { 5, 8 }, { 9, 12 } }, t[{ {}, md.tensor { true, false, false, true } }])
    same({ 2, 12 }, t[{ md.tensor { 1, 3 }, md.tensor { 2, 4 } }])
    assert.are.same({ 0, 4 }, t[md.tensor {}].shape)
  end)

  it("assigns through each, and reads before it writes", function()
    local t = grid()
    t[1] = 0
    t[{ {}, 4 }] = { -1, -2, -3 }
    t[t:gt(9)] = 9
    t[{ md.tensor { 2 }, { 1, 2 } }] = md.tensor { 50, 60 }
    same({ { 0, 0, 0, -1 }, { 50, 60, 7, -2 }, { 9, 9, 9, -3 } }, t)
    local row = md.arange(5)
    row[{ { 2, 5 } }] = row[{ { 1, 4 } }]
    same({ 0, 0, 1, 2, 3 }, row)
    row[md.tensor { 5, 4, 3, 2, 1 }] = row
    same({ 3, 2, 1, 0, 0 }, row)
  end)

  it("shares data for selections and permutations, and not for copies", function()
    local t = grid()
    local copies = { t:t():reshape(12), t:flip(1), t[md.tensor { 1 }], t:clone(), t:to("int64"), t + 0 }
    for _, copy in ipairs(copies) do
      copy:zero_()
    end
    assert.is_true(t:equal(grid()))
    t[1][1], t:permute(2, 1)[{ 2, 1 }], t:unbind(2)[2], t:as_tensor()[{ 3, 1 }] = 21, 22, 23, 24
    same({ { 21, 22 }, { 23, 6 }, { 24, 10 } }, t[{ {}, { 1, 2 } }])
  end)

  it("ends ipairs, but refuses an index out of range", function()
    local sums = {}
    for i, row in ipairs(grid()) do sums[i] = row:sum() end
    assert.are.same({ 10, 26, 42 }, sums)
    assert.are.equal(3, #grid())
    for key, piece in pairs {
      [0] = "count from 1", [4] = "outside dimension 1", [1.5] = "expected an integer",
      [{ 1, 5 }] = "outside dimension 2", [{ 1, 1, 1 }] = "too many", [{ { 3, 1 } }] = "forwards",
      [{ rows = 1 }] = "expected a list", [md.tensor { true }] = "do not match", [md.tensor { 0 }] = "count from 1",
      [md.tensor { 1.0 }] = "must be integers",
    } do
      fails(function() return grid()[key] end, piece)
    end
    fails(function() grid().shape = 1 end, "cannot be set")
    fails(function() grid():unsqeeze(1) end, 'Did you mean "unsqueeze"')
  end)

  it("gives the objects of Polygons", function()
    local ring = { { 1, 1 }, { 5, 1 }, { 5, 4 } }
    local polygons = md.Polygons({ { ring }, { ring, ring } }, { canvas_size = { 8, 8 } })
    assert.are.equal(2, #polygons)
    same(ring, polygons[2][2])
    fails(function() return polygons[md.tensor { true, false }] end, "md.select_instances")
  end)
end)

describe("arithmetic", function()
  local bytes = md.tensor({ 7, 250 }, { dtype = "uint8" })

  it("promotes as PyTorch does", function()
    same({ 17, 4 }, bytes + 10, "uint8")
    same({ 3.5, 125 }, bytes / 2, "float32")
    same({ 3.5, 125 }, 0.5 * bytes, "float32")
    same({ 8, 251 }, bytes + md.tensor(1), "uint8")
    same({ 8, 251 }, bytes + md.tensor { 1 }, "int64")
    assert.are.equal("float16", (bytes:half() * md.tensor(2.0, { dtype = "float64" })).dtype)
    assert.are.equal("float32", (bytes:half() + bytes:bfloat16()).dtype)
    same({ 2, 1 }, md.tensor { true, false } + 1, "int64")
  end)

  it("broadcasts, and divides with Lua's signs", function()
    same({ { 11, 21 }, { 12, 22 } }, md.tensor { { 1 }, { 2 } } + { 10, 20 })
    same({ -4, 3 }, md.tensor { -7, 7 } // 2)
    same({ 1, 1 }, md.tensor { -7, 7 } % 2)
    same({ math.mininteger }, md.tensor { math.mininteger } // -1)
    same({ 2, 8 }, 2 ^ md.tensor { 1, 3 })
    same({ false, true }, ~bytes:lt(100) & bytes:lt(300))
    same({ true }, md.tensor { 0.1 }:eq(0.1))
  end)

  it("says what is wrong", function()
    fails(function() return bytes + md.zeros(3) end, "operator +", "2 and 3 do not broadcast")
    fails(function() return bytes // md.tensor { 1, 0 } end, "division by zero")
    fails(function() return bytes < 3 end, "t:lt")
    fails(function() return bytes + "1" end, "expected a tensor or a number")
    fails(function() bytes:clone():mul_(0.5) end, "float32, which cannot be stored in Tensor uint8")
    fails(function() bytes:clamp(300) end, "300 does not fit uint8")
    fails(function() bytes.sum() end, "colon")
    fails(function() bytes:to("tpu") end, "tpu")
  end)

  it("maps through a function, rounding and saturating", function()
    same({ 11, 255 }, bytes:map(function(level) return level * 1.55 end), "uint8")
    same({ 1, 2 }, bytes:map(function(id) return ({ [7] = 1, [250] = 2 })[id] end))
    same({ 0.5, 1 }, md.tensor { 1, 2 }:map(function(x) return x / 2 end, { dtype = "float32" }))
    fails(function() bytes:map(function(id) return ({ [7] = 1 })[id] end) end, "gave nil for 250")
  end)
end)

describe("arithmetic on pictures", function()
  local gain = md.tensor { 0.5, 1, 1.7 }:reshape(3, 1, 1)
  local formulas = {
    function(t) return (t * 1.1 + 3):clamp(0, 255):to("uint8") end,
    function(t) return 255 - t end,
    function(t) return (t:float() / 255 - gain) / gain end,
    function(t) return t:half() * 0.1 + 0.1 end,
    function(t) return md.where(t:gt(100), gain, 0):sqrt() end,
    function(t) return t:long() << 40 end,
    function(t) return t:map(function(level) return level * level / 255 end) end,
    function(t) return t:clone():add_(9):floor_divide_(2) end,
  }

  it("gives a plan's pixels the bytes that narrow tensors get at once", function()
    for _, formula in ipairs(formulas) do
      local image = support.image(48, 128)
      local fused, strips = formula(F.horizontal_flip(image)), {}
      for i, strip in ipairs { image:flip(3):split(8, 3) } do strips[i] = formula(strip) end
      assert.are.equal(strips[1].dtype, fused.dtype)
      assert.is_true(md.cat(strips, 3):equal(fused))
    end
  end)

  it("takes the values as they were at the call", function()
    local image, factor = support.image(), gain:clone()
    local result, expected = image * factor, (image * factor):tolist()
    image:zero_()
    factor:zero_()
    same(expected, result)
  end)
end)

describe("reductions", function()
  it("give Lua values without a dimension", function()
    assert.are.equal("integer", math.type(grid():sum()))
    assert.are.same({ 78, 6.5, 13, 12, 1, 12 },
      { grid():sum(), grid():mean(), grid():var(), grid():max(), grid():argmin(), grid():argmax() })
    assert.is_false(grid():gt(12):any())
    assert.is_true(md.zeros(0):all())
    fails(function() md.zeros(0):max() end, "no elements")
  end)

  it("work along dimensions", function()
    same({ 15, 18, 21, 24 }, grid():sum(1))
    same({ { 2.5 }, { 6.5 }, { 10.5 } }, grid():mean(-1, true))
    same({ 33, 45 }, grid():reshape(3, 2, 2):sum { 1, 3 })
    same({ 1, 3, 6, 10 }, grid():cumsum(2)[1])
    local values, indices = md.tensor { { 1, 9, 9 }, { 7, 2, 3 } }:max(2)
    assert.are.same({ { 9, 7 }, { 2, 1 } }, { values:tolist(), indices:tolist() })
    fails(function() grid():sum(0) end, "count from 1")
    fails(function() grid():sum(3) end, "no dimension 3")
  end)

  it("sort stably, with NaN last", function()
    same({ 3, 1, 4, 2 }, md.tensor { 1, 0 / 0, -math.huge, 1 }:argsort())
    local values, indices = md.tensor { 5, 8, 5, 1 }:topk(3)
    assert.are.same({ { 8, 5, 5 }, { 2, 1, 3 } }, { values:tolist(), indices:tolist() })
    local distinct, inverse, counts = md.tensor { 5, 8, 5, 1 }:unique(true, true, true)
    assert.are.same({ { 1, 5, 8 }, { 2, 3, 2, 1 }, { 1, 2, 1 } },
      { distinct:tolist(), inverse:tolist(), counts:tolist() })
    local sorted = md.randn(1000):sort()
    assert.is_true(sorted[{ { 2, -1 } }]:ge(sorted[{ { 1, -2 } }]):all())
    same({ { 3, 3 }, { 3, 4 } }, grid():gt(10):nonzero())
  end)
end)

describe("shapes", function()
  it("join and split", function()
    local left, right = grid():split({ 1, 3 }, 2)
    assert.is_true(md.cat({ left, right }, 2):equal(grid()))
    assert.is_true(md.stack({ grid():unbind(2) }, 2):equal(grid()))
    same({ 1, 2.5 }, md.cat { md.tensor { 1 }, md.tensor { 2.5 } }, "float32")
    fails(function() md.cat { grid(), left } end, "tensor 2 has the shape 3x1")
    fails(function() grid():reshape(5, -1) end, "cannot take the shape")
  end)

  it("reorder and multiply", function()
    same({ 12, 11, 10, 9 }, grid():flip(1, 2)[1])
    same({ 4, 1, 2, 3 }, grid():roll(1, 2)[1])
    same({ { 1, 2, 1, 2 }, { 1, 2, 1, 2 } }, md.tensor { 1, 2 }:tile(2, 2))
    same({ 30, 70, 110 }, grid():matmul(grid()[1]))
    local wide = md.arange(0, 7 * 300):reshape(7, 300)
    same(wide:matmul(wide:t()):tolist(), wide:double():matmul(wide:t():double()))
    same(wide:t():matmul(wide):tolist(), wide:t():double():matmul(wide:double()))
  end)

  it("count bytes as they count other integers", function()
    for _, values in ipairs { md.tensor { 3, 0, 3 }, md.arange(0, 3 << 19) % 251, md.arange(0, 0) } do
      for _, bins in ipairs { 0, 6, 300 } do same(values:bincount(bins):tolist(), values:byte():bincount(bins)) end
    end
  end)
end)

describe("types", function()
  local function boxes() return support.boxes { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } } end

  it("come off in operations, and stay through clone and to", function()
    for _, result in ipairs { boxes() + 1, boxes()[1], boxes():sum(1), md.cat { boxes() } } do
      assert.are.equal("Tensor", md.type(result))
    end
    assert.are.same({ 48, 64 }, boxes():to("int32"):clone().canvas_size)
  end)

  it("stay on the receiver of an in-place operation", function()
    local receiver = boxes()
    local result = receiver:add_(1)
    result[{ 1, 1 }] = 0
    assert.are.same({ "BoundingBoxes", "Tensor" }, { md.type(receiver), md.type(result) })
    same({ 0, 3, 4, 5 }, receiver[1])
  end)

  it("stay under set_return_type, until its guard closes", function()
    fails(function()
      local _ <close> = md.set_return_type("typed")
      assert.are.equal("XYXY", (md.ones(4) * boxes()).format)
      assert.are.equal("BoundingBoxes scalar", md.type(boxes():sum()) .. (boxes():sum().ndim == 0 and " scalar" or ""))
      assert.is_false(boxes():lt(0):any())
      assert.are.equal("Tensor", md.type(T.Normalize({ 0 }, { 1 })(support.image():float())))
      F.horizontal_flip(boxes()[1])
    end, "does not suit its type")
    assert.are.equal("Tensor", md.type(boxes() + 1))
    fails(function() md.set_return_type("typd") end, "typed")
  end)
end)

describe("tostring", function()
  it("shows few values, and the range of many", function()
    assert.are.equal("Tensor int64 3 {0, 1, 2}", tostring(md.arange(3)))
    assert.are.equal("BoundingBoxes float32 2x4 XYXY on 48x64\n{{  1,   2,   3,   4},\n {0.5,   6,   7,  18}}",
      tostring(support.boxes { { 1, 2, 3, 4 }, { 0.5, 6, 7, 18 } }))
    assert.are.equal("Image uint8 3x20x20, 7 to 7, mean 7", tostring(md.Image(md.full({ 3, 20, 20 }, 7):byte())))
    assert.are.equal("Tensor float32 300, 0 to 1, mean 0.5, 2 not finite",
      tostring(md.cat { md.linspace(0, 1, 298), md.tensor { 0 / 0, 1 / 0 } }))
  end)
end)
