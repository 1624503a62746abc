-- Holds F to results of torchvision, which tests/recorded/record.py wrote down.
local md = require "moondog"

local folder = os.getenv("MOONDOG_RECORDED") or "tests/recorded"
local recording = dofile(folder .. "/calls.lua")
local arrays = { uint8 = md.load(folder .. "/uint8.npy"), float32 = md.load(folder .. "/float32.npy") }

-- For integer pixels: the `most` levels of difference, except in a `share` of the values, and the `mean` of them.
local TOLERANCES = {
  exact = { most = 0 },
  converted = { most = 1, mean = 0.01 },
  filtered = { most = 1, share = 0.01, mean = 0.25 },
  ties = { most = 0, share = 0.01 }, -- positions halfway between two pixels
  resized_ties = { most = 0, share = 0.15 }, -- there a tie takes a whole row or column
  jpeg = { most = 255, mean = 2.5 },
}
local PIXELS, HALF_PIXELS, COORDINATES = 1e-4, 1e-3, 0.01

local function values_of(record)
  local array = record.uint8 and "uint8" or "float32"
  local count = 1
  for _, side in ipairs(record.shape) do count = count * side end
  if count == 0 then return md.zeros(record.shape) end
  return arrays[array][{ { record[array], record[array] + count - 1 } }]:reshape(record.shape)
end

local inputs = {}
for i, record in ipairs(recording.inputs) do
  inputs[i] = values_of(record):to(record.dtype):clone()
  if record.type ~= "Tensor" then
    inputs[i] = md[record.type](inputs[i], { format = record.format, canvas_size = record.canvas_size })
  end
end

local function assert_matches(record, result, tolerance)
  assert.are.same({ record.type, record.dtype, record.shape }, { md.type(result), result.dtype, result.shape })
  if record.canvas_size then assert.are.same(record.canvas_size, result.canvas_size) end
  if record.format then assert.are.equal(record.format, result.format) end
  if result:numel() == 0 then return end

  if record.canvas_size then
    tolerance = { most = COORDINATES }
  elseif record.dtype:find("float") then
    tolerance = { most = record.dtype == "float16" and HALF_PIXELS or PIXELS }
  end
  local difference = (result:to("float64") - values_of(record)):abs()
  local beyond = 1 - difference:le(tolerance.most):sum() / difference:numel()
  if beyond > (tolerance.share or 0) or difference:mean() > (tolerance.mean or math.huge) then
    error(("%.2f%% of the values differ by more than %g; the most is %g and the mean %g"):format(100 * beyond,
      tolerance.most, difference:max(), difference:mean()))
  end
end

describe("as torchvision does,", function()
  it("the recording has the version that this spec reads", function() assert.are.equal(1, recording.version) end)

  for _, call in ipairs(recording.calls) do
    it(call[1], function()
      local results = { load("return " .. call[1], "=call", "t", { F = md.functional, input = inputs })() }
      local expected = { table.unpack(call, 3) }
      if type(expected[1]) == "table" and not expected[1].type then expected = expected[1] end -- sizes come as values
      assert.are.equal(#expected, #results)
      for i, record in ipairs(expected) do
        if type(record) == "table" then
          assert_matches(record, results[i], TOLERANCES[call[2]])
        else
          assert.are.equal(record, results[i])
        end
      end
    end)
  end
end)
