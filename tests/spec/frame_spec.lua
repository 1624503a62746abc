-- Crops, pads, resizes and conversions, on values small enough to work out by hand.
local md = require "moondog"
local support = require "support"
local F = md.functional

local function row(values, dtype) return md.Image({ values }, { dtype = dtype or "uint8" }) end

describe("pad", function()
  local borders = {
    constant = { 0, 0, 0, 0, 1, 2, 3, 0, 0 },
    edge = { 1, 1, 1, 1, 1, 2, 3, 3, 3 },
    reflect = { 1, 2, 3, 2, 1, 2, 3, 2, 1 },
    symmetric = { 3, 3, 2, 1, 1, 2, 3, 3, 2 },
    wrap = { 3, 1, 2, 3, 1, 2, 3, 1, 2 },
  }
  for mode, expected in pairs(borders) do
    it("shows a border that is " .. mode, function()
      for _, dtype in ipairs { "uint8", "int64", "float16" } do
        local padded = F.pad(row({ 1, 2, 3 }, dtype), { 4, 0, 2, 0 }, { padding_mode = mode })
        support.assert_close(expected, padded)
        for x = 0, 8 do -- a later crop asks the step for only that part
          local part = F.crop(F.pad(row({ 1, 2, 3 }, dtype), { 4, 0, 2, 0 }, { padding_mode = mode }), 0, x, 1, 1)
          support.assert_close({ expected[x + 1] }, part)
        end
      end
    end)
  end

  it("refuses to mirror objects without their boxes", function()
    support.assert_fails(function() F.pad(support.boxes {}, 1, { padding_mode = "reflect" }) end, '"constant"')
  end)
end)

describe("crop", function()
  it("gives zeros of the size asked for outside the picture", function()
    support.assert_close({ 0, 1, 2, 0 }, F.crop(row { 1, 2 }, 0, -1, 1, 4))
    support.assert_close({ 0, 0, 0, 0 }, F.crop(row { 1, 2 }, -9, -9, 2, 2))
  end)

  it("rounds an odd margin around the centre to even", function()
    support.assert_close({ 1, 2, 3 }, F.center_crop(row { 1, 2, 3, 4 }, { 1, 3 }))
    support.assert_close({ 3 }, F.center_crop(row { 1, 2, 3, 4 }, 1))
    support.assert_close({ 0, 1, 0, 0 }, F.center_crop(row { 1 }, { 1, 4 }))
  end)
end)

describe("resize", function()
  it("samples masks where the picture is, and keeps large ids", function()
    local ids = md.Mask { { 0, 1, 2, 3, 4, 5, 6, (1 << 60) + 1, 8 } }
    assert.are.same({ { 1, 4, (1 << 60) + 1 } }, F.resize(ids, { 1, 3 }):tolist())
    assert.are.same({ { 0, 3, 6 } }, F.resize(ids, { 1, 3 }, "nearest"):tolist())
  end)

  it("widens the filter only when antialiasing", function()
    local steps = row({ 0, 0, 0, 70 }, "float32")
    support.assert_close({ 0, 30 }, F.resize(steps, { 1, 2 }), 1e-5)
    support.assert_close({ 0, 35 }, F.resize(steps, { 1, 2 }, { antialias = false }), 1e-5)
  end)

  it("gives OpenCV's values without antialiasing (tests/recorded/resize.py)", function()
    local picture = md.load("tests/recorded/pixels/image.npy"):narrow(1, 2, 1)
    local recorded, used = md.load("tests/recorded/resize.npy"), 0
    for _, interpolation in ipairs { "area", "lanczos4" } do
      for _, size in ipairs { { 7, 9 }, { 12, 16 }, { 53, 71 }, { 55, 11 }, { 1, 1 } } do
        local expected = recorded:narrow(1, used + 1, size[1] * size[2]):reshape { 1, size[1], size[2] }
        used = used + expected:numel()
        local options = { interpolation = interpolation, antialias = false }
        support.assert_close(expected, F.resize(picture:float(), size, options), 2e-3)
        if interpolation == "area" then support.assert_close(expected, F.resize(picture, size, options):float(), 1) end
      end
    end
    assert.are.equal(#recorded, used)
  end)

  it("takes the mean of the whole area when antialiasing, also if the other side grows", function()
    local steps = row({ 0, 0, 0, 80 }, "float32")
    support.assert_close({ 20, 20 }, F.resize(steps, { 2, 1 }, "area"), 1e-5)
  end)

  it("keeps a flat picture flat at any factor", function()
    for _, interpolation in ipairs { "bilinear", "bicubic", "lanczos", "lanczos4", "area" } do
      for _, width in ipairs { 1, 7, 333, 5000 } do
        local white = md.Image(md.full({ 1, 9, 3001 }, 255, { dtype = "uint8" }))
        local resized = F.resize(white, { 2, width }, interpolation)
        assert.are.equal(255, resized:min())
      end
    end
  end)

  it("takes one number for the shorter side", function()
    local image = support.image(10, 25)
    assert.are.same({ 3, 4, 10 }, F.resize(image, 4).shape)
    assert.are.same({ 3, 2, 6 }, F.resize(image, 4, { max_size = 6 }).shape)
  end)
end)

describe("to_dtype", function()
  it("gives every level back after a trip through any float", function()
    local levels = md.Image(md.arange(0, 256):reshape { 1, 256 }, { dtype = "uint8" })
    for _, dtype in ipairs { "uint16", "int32", "float32", "float64" } do
      support.assert_close(levels, F.to_dtype(F.to_dtype(levels, dtype, true), "uint8", true))
    end
  end)

  it("saturates floats outside 0 to 1, and white stays white", function()
    for _, dtype in ipairs { "float16", "bfloat16", "float32" } do
      support.assert_close({ 0, 0, 255, 255 }, F.to_dtype(row({ -1, 0 / 0, 1, 9 }, dtype), "uint8", true))
    end
  end)

  it("never scales masks", function()
    support.assert_close({ 255 }, F.to_dtype(md.Mask({ { 255 } }, { dtype = "uint8" }), "float32", true))
  end)
end)

describe("normalize", function()
  it("gives a plain tensor, also in place", function()
    local image = row({ 1, 3 }, "float32")
    local result = F.normalize(image, 1, 2, { inplace = true })
    assert.are.same({ "Tensor", "Image" }, { md.type(result), md.type(image) })
    support.assert_close({ 0, 1, 0, 1 }, { result:tolist(), image:tolist() })
  end)

  it("refuses labels and integers", function()
    support.assert_fails(function() F.normalize(support.boxes {}, 0, 1) end, "got BoundingBoxes")
    support.assert_fails(function() F.normalize(row { 1 }, 0, 1) end, "ToDtype")
  end)
end)
