local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms
local close, fails = support.assert_close, support.assert_fails

local function polygons(objects, height, width)
  return md.Polygons(objects, { canvas_size = { height or 100, width or 100 } })
end

local function drawn(mask)
  local rows = {}
  for y, row in ipairs(mask:tolist()) do rows[y] = table.concat(row):gsub("0", "."):gsub("1", "#") end
  return table.concat(rows, " ")
end

local SQUARE = { { 10, 10 }, { 30, 10 }, { 30, 30 }, { 10, 30 } }

describe("Polygons", function()
  it("hold rings by object, from lists, flat lists and tensors", function()
    local made = polygons { { SQUARE, { 1, 2, 3, 4, 5, 0.1 } }, {}, { md.tensor(SQUARE) } }
    assert.are.equal("Polygons", md.type(made))
    assert.are.equal(3, #made)
    assert.are.same({ { SQUARE, { { 1, 2 }, { 3, 4 }, { 5, 0.1 } } }, {}, { SQUARE } }, made:tolist())
    assert.are.equal(0, #polygons {})
  end)

  it("refuse what is no list of rings", function()
    fails(function() polygons { SQUARE } end, "object 1 must be a list of rings")
    fails(function() polygons { { SQUARE }, 3 } end, "object 2")
    fails(function() polygons { { { 0, 0, 1, 1, 2, 0 / 0 } } } end, "not finite")
    fails(function() md.Polygons { { SQUARE } } end, "canvas_size")
  end)

  it("take new vertices by md.wrap, but not another number of them", function()
    local square = polygons { { SQUARE } }
    close({ 20, 20, 60, 60 }, F.polygons_to_boxes(md.wrap(square * 2, square)))
    fails(function() F.horizontal_flip(md.wrap(md.zeros { 3, 2 }, square)) end, "4x2")
  end)

  it("are rasterised as pycocotools 2.0 does", function()
    for _, case in ipairs {
      {
        rings = { { 1.3, 0.7, 8.9, 2.1, 6.5, 5.5, 4.1, 2.9, 0.5, 5.9 } },
        rows = ".......... .####..... .########. .###.###.. .#....#... ..........",
      },
      {
        rings = { { -3.2, -1.5, 12, 3.3, 2.5, 9 } },
        rows = "###....... ######.... #########. ########## ########## .#######..",
      },
      {
        rings = { { 0, 0, 9, 5, 9, 0, 0, 5 } },
        rows = "#.......#. ###...###. ####.####. ###...###. #.......#. ..........",
      },
      {
        rings = { { 0, 0, 4, 0, 4, 4 }, { 2, 1, 9.5, 1, 9.5, 2.5, 2, 2.5 } },
        rows = ".###...... ..######## ..######## .......... .......... ..........",
      },
    } do
      assert.are.equal(case.rows, drawn(F.polygons_to_masks(polygons({ case.rings }, 6, 10))[1]))
    end
    fails(function() F.polygons_to_masks(polygons { { { 0, 0, 1e30, 0, 5, 5 } } }) end, "cannot be rasterised")
  end)

  it("become the field masks", function()
    local target = T.ToMasks() { polygons = polygons { { SQUARE }, {} } }
    assert.is_nil(target.polygons)
    assert.are.same({ "Mask", "uint8", { 2, 100, 100 } },
      { md.type(target.masks), target.masks.dtype, target.masks.shape })
    close({ 400, 0 }, target.masks:sum { 2, 3 })
  end)

  it("are clipped to the canvas, and keep their slot when nothing is left", function()
    close({ 0, 0, 10, 15 }, F.polygons_to_boxes(F.crop(polygons { { SQUARE } }, 15, 20, 50, 50)))
    assert.are.same({ {} }, F.crop(polygons { { SQUARE } }, 30, 30, 50, 50):tolist())
  end)

  it("fall into separate rings where a cut parts them", function()
    local arch = { 10, 10, 50, 10, 50, 60, 40, 60, 40, 20, 20, 20, 20, 60, 10, 60 }
    assert.are.equal(2, #F.crop(polygons { { arch } }, 30, 0, 50, 100):tolist()[1])
    assert.are.same({ {} }, F.crop(polygons { { arch } }, 30, 25, 20, 10):tolist())
  end)

  it("keep a hole whose slit is cut", function()
    local ring = { 10, 10, 30, 10, 30, 30, 20, 30, 20, 40, 40, 40, 40, 30, 30, 30, 30, 10, 50, 10, 50, 50, 10, 50 }
    assert.are.equal(40 * 30 - 20 * 10, F.polygons_to_masks(F.crop(polygons { { ring } }, 20, 0, 50, 100)):sum())
  end)

  it("cover after a crop what their mask does, however they wind", function()
    md.seed(3)
    for _ = 1, 500 do
      local ring = {}
      for i = 1, 2 * math.random(3, 12) do ring[i] = math.random() * 200 end
      local shape, top, left = polygons({ { ring } }, 200, 200), math.random(0, 100), math.random(0, 100)
      local expected = F.crop(F.polygons_to_masks(shape), top, left, 80, 80)
      assert.is_true(F.polygons_to_masks(F.crop(shape, top, left, 80, 80)):ne(expected):sum() < 60)
    end
  end)

  it("follow a bend between their vertices", function()
    local x, y = md.arange(0, 100):reshape { 1, 100 }, md.arange(0, 100):reshape { 100, 1 }
    local map_x, map_y = x + (y / 10):sin() * 6, y + x * 0.0
    local tall = polygons { { { 30, 5, 60, 5, 60, 95, 30, 95 } } }
    local expected = F.remap(F.polygons_to_masks(tall), map_x, map_y)
    assert.is_true(F.polygons_to_masks(F.remap(tall, map_x, map_y)):ne(expected):sum() < 40)
    close(F.masks_to_boxes(expected), F.remap(F.polygons_to_boxes(tall), map_x, map_y), 0.6)
  end)
end)
