local md = require "moondog"
local support = require "support"
local F = md.functional

local DTYPES = { "bool", "uint8", "uint16", "int32", "int64", "float16", "bfloat16", "float32", "float64" }

--- The extreme of shifted copies, in float64.
local function by_shifts(input, cells, erodes)
  local height, width = F.get_size(input)
  local values, result = input:to("float64"), nil
  for y, row in ipairs(cells) do
    for x, cell in ipairs(row) do
      if cell ~= 0 then
        local top, left = #cells // 2 + 1 - y, #row // 2 + 1 - x
        local shifted = F.paste(md.full(values.shape, erodes and 1e9 or -1e9, "float64"), values, top, left)
        result = result and (erodes and result:minimum(shifted) or result:maximum(shifted)) or shifted
      end
    end
  end
  return F.crop(result, 0, 0, height, width)
end

describe("morphology", function()
  it("gives OpenCV's bytes (tests/recorded/morphology.py)", function()
    local picture = md.load("tests/recorded/pixels/image.npy")[2]
    local recorded, plane = md.load("tests/recorded/morphology.npy"), 0
    for _, window in ipairs {
      {}, { kernel = { 6, 2 }, iterations = 2 }, { kernel = { 11, 8 }, shape = "ellipse" },
      { kernel = { 4, 5 }, shape = "cross", iterations = 2 }, { kernel = { { 1, 0, 0, 1, 1 }, { 0, 1, 0, 0, 0 } } },
    } do
      for _, name in ipairs { "erode", "dilate", "open", "close", "gradient", "top_hat", "black_hat" } do
        plane = plane + 1
        assert.is_true(F.morphology(picture, name, window):equal(recorded[plane]), name .. ", plane " .. plane)
      end
    end
    assert.are.equal(#recorded, plane)
  end)

  it("gives the extreme of shifted copies, in any dtype and for any crop", function()
    for seed = 1, 150 do
      md.seed(seed)
      local dtype = DTYPES[math.random(#DTYPES)]
      local height, width = math.random(60), math.random(seed % 5 > 0 and 40 or 900)
      local input = md.randint(dtype:find "^[ub]" and 0 or -99, dtype == "bool" and 2 or 200,
        { 2, 2, height, width }):to(dtype)
      local cells = md.rand(math.random(12), math.random(9)):lt(seed % 2 == 0 and 2 or 0.6):int():tolist()
      cells[#cells // 2 + 1][#cells[1] // 2 + 1] = 1
      local erodes = math.random(2) == 1
      local filter, expected = erodes and F.erode or F.dilate, by_shifts(input, cells, erodes)
      local part = { math.random(height) - 1, math.random(width) - 1 }
      part[3], part[4] = math.random(height - part[1]), math.random(width - part[2])
      assert.are.equal(dtype, filter(input, cells).dtype)
      assert.is_true(filter(input, cells):to("float64"):equal(expected), "seed " .. seed)
      local cropped = F.crop(filter(input, cells), table.unpack(part))
      assert.is_true(cropped:to("float64"):equal(F.crop(expected, table.unpack(part))), "a crop, seed " .. seed)
    end
  end)

  it("takes rectangles of any size", function()
    local mask = md.zeros({ 500, 700 }, { dtype = "uint8" })
    mask[{ 200, 300 }] = 7
    local grown = F.dilate(md.Mask(mask), { 401, 101 })
    assert.are.same({ "Mask", 7 * 401 * 101 }, { md.type(grown), grown:sum() })
    assert.are.same({ { 99, 149, 500, 250 } }, F.masks_to_boxes(md.Mask(grown:unsqueeze(1))):tolist())
    assert.is_true(F.erode(grown, { 401, 101 }):equal(mask))
    assert.is_true(F.dilate(mask, 1000000, { iterations = 10000 }):eq(7):all())
  end)

  it("grows each object's mask, and leaves boxes beside it aligned", function()
    local masks = md.zeros({ 3, 90, 120 }, { dtype = "bool" })
    masks[{ 1, 1, 1 }], masks[{ 3, 40, 60 }] = true, true
    local step = md.transforms.Compose { function(image, labels) return image, F.dilate(labels, 5, "cross") end }
    assert.are.same({ 5, 0, 9 }, select(2, step(support.image(90, 120), md.Mask(masks))):sum { 2, 3 }:tolist())
    assert.are.same({ 3, 0, 8 }, F.morphology(md.Mask(masks), "gradient"):ne(masks):sum { 2, 3 }:tolist())
  end)

  it("spreads NaN", function()
    assert.are.same({ { true, true, false } }, F.erode(md.tensor { { 0 / 0, 1, 2 } }):isnan():tolist())
  end)

  it("says what is wrong with a window", function()
    local image = support.image(8, 8)
    support.assert_fails(function() F.erode(image, 0) end, "erode: kernel must be a size")
    support.assert_fails(function() F.erode(image, { { 0, 0 } }) end, "kernel is all 0")
    support.assert_fails(function() F.dilate(image, 2000, "ellipse") end, "only a rectangle")
    support.assert_fails(function() F.morphology(image, "opening") end, '"open"')
  end)
end)
