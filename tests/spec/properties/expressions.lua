-- Random elementwise formulas over pictures, rows, columns and fields of every dtype.
local md = require "moondog"
local F = md.functional

local explain = require("support").internal "moondog.inspect.explain"

local expressions = {}

local random = math.random

local function pick(list) return list[random(#list)] end

local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do list[#list + 1] = word end
  return list
end

-- What users write most is listed most often.
local DTYPES = words "float32 float32 float32 float32 uint8 uint8 bool uint16 int32 int64 float16 bfloat16 float64"
local NUMBERS = { 0, 1, 2, 3, 255, 300, -1, 0.5, -0.25, 1e-3, 2.2, 255.0, -0.0, 1e30, 1 / 0, 0 / 0 }
local UNARY = words [[neg abs sign square floor ceil round trunc frac sqrt sqrt rsqrt reciprocal exp expm1 log log2
  log10 log1p sin cos tan asin acos atan tanh sigmoid erf deg2rad rad2deg logical_not bitwise_not isnan isinf isfinite
  nan_to_num]]
local BINARY = words [[add add add add sub sub sub mul mul mul mul div div pow minimum maximum clamp_min clamp_max fmod
  remainder floor_divide atan2 hypot eq ne lt le gt ge logical_and logical_or logical_xor bitwise_and bitwise_or
  bitwise_xor bitwise_left_shift bitwise_right_shift]]

local function noise(shape)
  local dtype = pick(DTYPES)
  if dtype == "bool" then return md.rand(shape):gt(0.5) end
  return (dtype:find "float" and md.randn(shape) * pick { 1, 100 } or md.rand(shape) * 256):to(dtype)
end

--- Each gives a tensor that broadcasts to the frames `f`, channels `c`, height `h` and width `w`.
local SOURCES = {
  function(f, c, h, w) return noise(f and { f, c, h, w } or { c, h, w }) end,
  function(_, c, h, w) return md.randint(0, 256, { c, h, w }, "uint8") end,
  function(_, c, h, w) return noise { h, w, c }:permute(3, 1, 2) end,
  function(_, c, h, w) return F.horizontal_flip(md.randint(0, 256, { c, h, w }, "uint8")) end,
  function(_, _, h, w) return F.resize(md.rand { 1, 9, 9 }, { h, w }) end,
  function(_, _, h, w) return noise { h, w } end,
  function(_, _, h, w) return (select(random(2), md.coordinates(md.zeros { h, w }))) end,
  function(_, _, _, w) return noise { w } end,
  function(_, _, h) return noise { h, 1 } end,
  function(_, c, h, w) return noise { c, 1, w }:expand { c, h, w } end,
  function(_, c) return noise { c, 1, 1 } end,
  function(f) return noise(f and { f, 1, 1, 1 } or {}) end,
}

--- An operation, and which of the earlier `nodes` or which numbers it takes.
local function draw_operation(nodes)
  local function node() return nodes[random(2) == 1 and #nodes or random(#nodes)] end
  local function operand() return random(3) == 1 and pick(NUMBERS) or node() end
  local choice, a, b, c = random(20), node(), operand(), operand()
  if choice <= 9 then return a[pick(BINARY)], a, b end
  if choice <= 12 then return a[pick(UNARY)], a end
  if choice == 13 then return pick { function(x, y) return y - x end, function(x, y) return y / x end }, a, b end
  if choice == 14 then return pick { a.clamp, a.lerp }, a, b, c end
  if choice == 15 then return a.clamp, a, 0, pick { 1, 255 } end
  if choice == 16 then return function(x, y, z) return md.where(x:gt(0.5), y, z) end, a, b, c end
  local dtype = pick(DTYPES)
  if choice == 17 and a.ndim >= 3 then return function(x) return F.to_dtype(x, dtype):as_tensor() end, a end
  return function(x) return x:to(dtype) end, a
end

local function pick_channel(node)
  return node.ndim >= 3 and node:narrow(-3, random(node.shape[node.ndim - 2]), 1) or node
end

local function stack_channels(nodes, f, c, h, w)
  local planes = {}
  for i = 1, c do planes[i] = pick_channel(pick(nodes)):expand(f and { f, 1, h, w } or { 1, h, w }) end
  return md.cat(planes, -3)
end

local function write_channel(nodes)
  local picture = pick(nodes) * 1
  pcall(picture.copy_, pick_channel(picture), pick_channel(pick(nodes))) -- which may be too large
  return picture
end

local function write_masked(nodes)
  local picture = pick(nodes) * 1
  pcall(function() picture[picture:gt(pick(nodes))] = 1 end) -- whose mask may be too large
  return picture
end

local function reduce_channels(nodes)
  local node = pick(nodes)
  return node.ndim >= 3 and node[pick(words "sum mean amin amax argmin argmax any all")](node, -3, true) or node
end

--- The same operation on vectors, which are computed at once by other code than an expression's.
local function on_vectors(result, operation, ...)
  local operands = { ... }
  for i, operand in ipairs(operands) do
    if md.type(operand) and operand.ndim > 0 then operands[i] = operand:expand(result.shape):flatten() end
  end
  return operation(table.unpack(operands))
end

--- NaNs differ in their sign and payload by the order of operands, which compilers are free to choose.
local function with_plain_nans(result)
  result = result:to("cpu")
  result:sum() -- computes it as it was written
  return result:is_floating_point() and result:masked_fill(result:isnan(), 0 / 0) or result
end

--- Gives a few results of one formula. With `check`, each operation is held to its result on vectors.
local function build(device, check)
  local f, c = random(6) == 1 and 2 or nil, pick { 1, 3, 3, 3, 4, 6 }
  local w = pick { 16, 63, 64, 100, 320, 333, 700, 1100 }
  local h = 1024 // w + random(12)
  local nodes = {}
  for i = 1, pick { 1, 2, 3, 4, 12 } do nodes[i] = SOURCES[random(i == 1 and 7 or #SOURCES)](f, c, h, w):to(device) end
  for _ = 1, random(25) == 1 and 400 or random(25) do
    local choice = random(20)
    if choice == 1 then
      nodes[#nodes + 1] = pick_channel(pick(nodes))
    elseif choice <= 4 then
      nodes[#nodes + 1] = pick { stack_channels, write_channel, write_masked, reduce_channels }(nodes, f, c, h, w)
    else
      local call = { draw_operation(nodes) }
      local is_defined, result = pcall(table.unpack(call)) -- not, for one, the bits of floats
      if is_defined and check and result.ndim > 0 then
        local expected, actual = on_vectors(result, table.unpack(call)), result:flatten()
        local agrees = (actual:eq(expected) | actual:isnan() & expected:isnan()):all()
        if not agrees or actual.dtype ~= expected.dtype then error(explain(call[1](table.unpack(call, 2)))) end
      end
      if is_defined then nodes[#nodes + 1] = result end
    end
  end
  local results = { nodes[#nodes], pick(nodes), nodes[1] + nodes[#nodes]:float() }
  local part = results[3]
  local rows, columns = random(h), random(w)
  results[3] = F.crop(part, random(0, h - rows), random(0, w - columns), rows, columns)
  return results
end

function expressions.check_operations(count, seed)
  for round = 1, count do
    md.seed(seed + round)
    local ok, message = pcall(build, "cpu", true)
    assert(ok, ("seed %d: %s"):format(seed + round, message))
  end
end

--- Saves the results of `count` formulas in `folder`, and prints the name of each file.
function expressions.save(folder, count, seed, device)
  for round = 1, count do
    md.seed(seed + round)
    local results = build(device)
    for i = #results, 1, -1 do
      local name = ("%d-%d.npy"):format(seed + round, i)
      md.save(with_plain_nans(results[i]), folder .. "/" .. name)
      print(name)
    end
  end
end

return expressions
