-- Reductions of every dtype and layout in memory, against plain loops.
local md = require "moondog"
local support = require "support"

local DTYPES = { "bool", "uint8", "uint16", "int32", "int64", "float16", "float32", "float32", "float64" }

local function sum(values, term)
  local total = 0
  for _, value in ipairs(values) do total = total + (term and term(value) or value) end
  return total
end

local function nonzeros(values) return sum(values, function(value) return value ~= 0 and 1 or 0 end) end

local function first_extreme(values, sign)
  local best = 1
  for i, value in ipairs(values) do
    if value ~= value then return i end
    if sign * value > sign * values[best] then best = i end
  end
  return best
end

local LOOPS = {
  sum = sum,
  mean = function(values) return sum(values) / #values end,
  var = function(values)
    local mean = sum(values) / #values
    return sum(values, function(value) return (value - mean) ^ 2 end) / (#values - 1)
  end,
  count_nonzero = nonzeros,
  any = function(values) return math.min(nonzeros(values), 1) end,
  all = function(values) return nonzeros(values) // #values end,
  amax = function(values) return values[first_extreme(values, 1)] end,
  amin = function(values) return values[first_extreme(values, -1)] end,
  argmax = function(values) return first_extreme(values, 1) end,
  argmin = function(values) return first_extreme(values, -1) end,
}

--- Three dimensions of which one may be long, as a view that is perhaps permuted and cut.
local function random_tensor()
  local long = ({ 1, 9, 70, 1100, 4200 })[math.random(5)]
  local most = long > 70 and 2 or 10
  local shape = { math.random(most), math.random(most), math.random(most) }
  shape[math.random(3)] = long
  local dtype = DTYPES[math.random(#DTYPES)]
  local values = md.randint(dtype:find "^[ub]" and 0 or -2, ({ 1, 3, 200 })[math.random(3)], shape)
  local tensor = values:to(dtype)
  if tensor:is_floating_point() and math.random(3) == 1 then tensor[{ -1, 1, math.random(shape[3]) }] = 0 / 0 end
  local cut = math.random(3)
  if math.random(2) == 1 and shape[cut] > 1 then tensor = tensor:narrow(cut, 2, shape[cut] - 1) end
  return math.random(2) == 1 and tensor or tensor:permute(md.randperm(3):tolist())
end

local function assert_same_number(expected, got, tolerance, what, seed)
  local agrees = expected ~= expected and got ~= got or math.abs(expected - got) <= tolerance * math.abs(expected)
  if not agrees then error(("%s, seed %d: expected %s, got %s"):format(what, seed, expected, got)) end
end

describe("reductions", function()
  it("give what loops give", function()
    for seed = 1, 80 do
      md.seed(seed)
      local tensor, dim = random_tensor(), math.random(3)
      local lanes = tensor:to("float64"):movedim(dim, -1):reshape(-1, tensor.shape[dim]):tolist()
      for name, loop in pairs(LOOPS) do
        local result = tensor[name](tensor, dim)
        local is_rounded = name == "mean" or name == "var"
        if tensor.dtype ~= "float16" or not (is_rounded or name == "sum") then
          for i, got in ipairs(result:to("float64"):flatten():tolist()) do
            assert_same_number(loop(lanes[i]), got, is_rounded and 1e-6 or 0, name, seed)
          end
        end
      end
      local greatest, positions = tensor:max(dim)
      assert.is_true(positions:equal(tensor:argmax(dim)))
      assert.is_true((greatest:eq(tensor:amax(dim)) | greatest:ne(greatest)):all())
      if tensor.dtype ~= "float16" then
        local running = tensor:cumsum(dim):to("float64"):movedim(dim, -1):reshape(-1, tensor.shape[dim])
        for i, lane in ipairs(lanes) do assert_same_number(sum(lane), running[{ i, -1 }], 0, "cumsum", seed) end
      end
      assert.are.equal(first_extreme(support.flatten(tensor:to("float64")), 1), tensor:argmax())
    end
  end)

  it("add floats in an order that the layout in memory does not change", function()
    md.seed(1)
    local tensor = md.randn({ 300, 200 }, { dtype = "float64" })
    local turned = tensor:transpose(1, 2):contiguous():transpose(1, 2)
    for dim = 1, 2 do assert.is_true(tensor:sum(dim):equal(turned:sum(dim))) end
    assert.are.equal(tensor:std(), turned:std())
  end)

  it("take several dimensions, and tensors without elements", function()
    local tensor = md.arange(24):reshape(2, 3, 4)
    assert.are.same({ 60, 92, 124 }, tensor:sum { 1, 3 }:tolist())
    assert.are.same({ 20, 21, 22, 23 }, tensor:amax { 1, 2 }:tolist())
    assert.are.same({ { 0, 0 }, { true, true }, { 1, 1 } },
      { md.zeros(0, 2):sum(1):tolist(), md.zeros(2, 0):all(2):tolist(), md.zeros(0, 2):prod(1):tolist() })
    assert.are.equal(2.0 ^ 62, md.full({ 4 }, 1 << 62):mean())
  end)
end)
