local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local TURN = { 0.9, 0.35, -4.2, -0.3, 1.1, 9.6 }

local function filled(value, dtype, height, width)
  local plane = {}
  for y = 1, height do
    plane[y] = {}
    for x = 1, width do plane[y][x] = type(value) == "function" and value(x - 1, y - 1) or value end
  end
  return md.tensor(plane, { dtype = dtype })
end

describe("a warp", function()
  local image = support.image(21, 300)

  it("mixes the four pixels around each position", function()
    local ramp = md.Image(filled(function(x, y) return 3 * x + 5 * y end, "float32", 12, 12))
    local rows = F.warp(ramp, { 2, 0, -3, 0, 4, -5 }, 8):tolist()[1]
    for y = 0, 7 do
      for x = 0, 7 do
        assert.near(3 * ((x + 3.5) / 2 - 0.5) + 5 * ((y + 5.5) / 4 - 0.5), rows[y + 1][x + 1], 1e-4)
      end
    end
  end)

  it("agrees across dtypes and channel counts", function()
    for _, interpolation in ipairs { "nearest", "bilinear" } do
      for _, channels in ipairs { 1, 2, 3, 4, 5, 9 } do
        local picture = support.image(13, 37, channels)
        local options = { interpolation = interpolation, fill = 77 }
        local exact = F.warp(F.to_dtype(picture, "float64"), TURN, options)
        for dtype, tolerance in pairs {
          uint8 = 1.5, uint16 = 0.501, int32 = 0.501, int64 = 0.501, float16 = 0.07, bfloat16 = 0.51, float32 = 1e-3,
        } do
          assert_close(exact, F.warp(F.to_dtype(picture, dtype), TURN, options), tolerance)
        end
      end
    end
  end)

  it("blends the fill once, so white on white leaves no seam", function()
    local white = md.Image(filled(255, "uint8", 20, 20))
    for _, interpolation in ipairs { "bilinear", "bicubic" } do
      assert_close(white, F.rotate(white, 31, { interpolation = interpolation, fill = 255 }))
    end
  end)

  it("keeps a mask's ids, whatever their size and the interpolation", function()
    for dtype, id in pairs { uint8 = 254, uint16 = 65535, int32 = (1 << 31) - 1, int64 = (1 << 62) + 1 } do
      local mask = md.Mask(filled(function(x) return x < 10 and id or 3 end, dtype, 20, 20))
      local seen = {}
      for _, value in ipairs(support.flatten(F.rotate(mask, 20, "bicubic", { fill = 7 }))) do seen[value] = true end
      assert.are.same({ [id] = true, [3] = true, [7] = true }, seen)
    end
  end)

  it("gives the same bytes for a part as for the whole", function()
    for _, matrix in ipairs { TURN, { 1, 0.1, 0, 0, 1, 0.5, 0.002, 0.01, 1 }, { 1, 0, 0, 0, 1, 0, 0.01, 0, 0.5 } } do
      for _, interpolation in ipairs { "nearest", "bilinear", "bicubic" } do
        for _, padding_mode in ipairs { "constant", "edge", "reflect" } do
          local options = { interpolation = interpolation, padding_mode = padding_mode, fill = 9 }
          local whole = F.warp(image, matrix, options)
          whole:tolist()
          for _, part in ipairs { { 3, 20, 5, 17 }, { 0, 250, 21, 50 }, { 20, 0, 1, 1 } } do
            assert_close(F.crop(whole, table.unpack(part)), F.crop(F.warp(image, matrix, options), table.unpack(part)))
          end
        end
      end
    end
  end)

  it("has the borders of a pad", function()
    local small = support.image(4, 5)
    for _, mode in ipairs { "constant", "edge", "reflect", "symmetric", "wrap" } do
      for _, interpolation in ipairs { "nearest", "bilinear", "bicubic" } do
        local almost_whole = { 1, 0, 11.00001, 0, 1, 11 }
        assert_close(F.pad(small, 11, 50, mode), F.warp(small, almost_whole, { 26, 27 }, interpolation, 50, mode))
      end
    end
  end)

  it("moves whole pixels as it would sample them", function()
    local small = support.image(6, 9)
    for _, matrix in ipairs {
      { -1, 0, 7, 0, 1, 2 }, { 1, 0, -2, 0, -1, 5 }, { 0, 1, 1, 1, 0, -2 }, { 0, -1, 7, 1, 0, 1 },
      { 0, 1, -1, -1, 0, 6 }, { 0, -1, 4, -1, 0, 11 },
    } do
      local moved = F.warp(small, matrix, { 8, 7 }, { fill = { 1, 2, 3.6 } })
      matrix[3] = matrix[3] + 1e-5
      assert_close(F.warp(small, matrix, { 8, 7 }, { fill = { 1, 2, 3.6 } }), moved)
    end
  end)

  it("gives boxes the canvas of an expanded picture", function()
    for _, angle in ipairs { 0, 17, 90, -90, 133, 180, 450 } do
      local turned = F.rotate(image, angle, { expand = true })
      local boxes = F.rotate(support.boxes({}, 21, 300), angle, { expand = true })
      assert.are.same({ turned.shape[2], turned.shape[3] }, boxes.canvas_size)
    end
    assert.are.same({ 3, 300, 21 }, F.rotate(image, 90, { expand = true }).shape)
  end)

  it("shows only fill for a picture that is far away, and for maps that are not numbers", function()
    local nine = filled(9, "uint8", 3, 3)
    assert_close(nine, F.warp(support.image(5, 5, 1), { 1, 0, 1e30, 0, 1, -1e30 }, 3, { fill = 9 }))
    local nowhere = filled(0 / 0, "float32", 3, 3)
    assert_close(nine, F.remap(support.image(5, 5, 1), nowhere, nowhere, { fill = 9 }))
  end)

  it("refuses what has no inverse", function()
    assert_fails(function() F.warp(image, { 1, 2, 0, 2, 4, 0 }) end, "collapse")
    assert_fails(function() F.affine(image, 0, { 0, 0 }, 1, 90) end, "collapse")
    local square, line = { { 0, 0 }, { 9, 0 }, { 9, 9 }, { 0, 9 } }, { { 0, 0 }, { 4, 4 }, { 9, 9 }, { 0, 9 } }
    assert_fails(function() F.perspective(image, square, line) end, "one line")
  end)

  it("refuses a border that would show objects without their boxes", function()
    assert_fails(function() F.warp(support.boxes {}, TURN, { padding_mode = "reflect" }) end, "no boxes")
  end)

  it("leaves a picture that is too thin for a perspective as it is", function()
    local thin = support.image(1, 9)
    assert_close(thin, T.RandomPerspective { p = 1 }(thin))
  end)
end)

describe("F.remap", function()
  local function source_of(x, y) return 60 - 1.4 * x + 3 * math.sin(y / 6), 2 + y + 0.01 * x * x end
  local map_x = filled(function(x, y) return (source_of(x, y)) end, "float64", 30, 40)
  local map_y = filled(function(x, y) return select(2, source_of(x, y)) end, "float32", 30, 40)

  it("reads where the maps say", function()
    assert_close(map_x, F.remap(filled(function(x) return x end, "float32", 48, 64), map_x, map_y), 1e-4)
  end)

  it("repeats a side of 1", function()
    local image = support.image(4, 5)
    assert_close(F.crop(image, 1, 2, 2, 3), F.remap(image, md.tensor { { 2, 3, 4 } }, md.tensor { { 1 }, { 2 } }))
  end)

  it("takes a point to the pixel that shows it", function()
    for _, at in ipairs { { 0, 0 }, { 12.25, 7.5 }, { 39, 29 }, { 30.7, 3 } } do
      local x, y = source_of(at[1], at[2])
      local moved = F.remap(md.KeyPoints({ { x + 0.5, y + 0.5 } }, { canvas_size = { 48, 64 } }), map_x, map_y)
      assert_close({ at[1] + 0.5, at[2] + 0.5 }, moved, 0.02)
      assert.are.same({ 30, 40 }, moved.canvas_size)
    end
  end)

  it("refuses maps of two sizes", function()
    assert_fails(function() F.remap(support.image(), map_x, filled(0, "float32", 3, 3)) end, "30x40", "3x3")
  end)
end)
