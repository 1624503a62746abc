-- Labels under warps that no matrix describes, against markers that are painted under them.
local md = require "moondog"
local support = require "support"

local T, F = md.transforms, md.functional
local HEIGHT, WIDTH = 120, 160
local CANVAS = { HEIGHT, WIDTH }

local function boxes_of(rows, options)
  options = options or {}
  options.format, options.canvas_size = options.format or "XYXY", CANVAS
  return md.BoundingBoxes(rows, options)
end

local function polygons_of(rows)
  local objects = {}
  for i, b in ipairs(rows) do objects[i] = { { b[1], b[2], b[3], b[2], b[3], b[4], b[1], b[4] } } end
  return md.Polygons(objects, { canvas_size = CANVAS })
end

--- A function of one leaf, from a function of the pixels' columns and rows.
local function remapping(sources)
  local zeros = md.zeros(CANVAS)
  local x, y = sources(zeros + md.arange(WIDTH):unsqueeze(1), zeros + md.arange(HEIGHT):unsqueeze(2))
  return function(leaf) return F.remap(leaf, x, y) end
end

local function seeded(transform)
  return function(leaf)
    md.seed(3)
    return transform(leaf)
  end
end

local function lens(k, mode) return seeded(T.OpticalDistortion { distort_limit = { k, k }, mode = mode, p = 1 }) end

local WARPS = {
  { "a cushion", lens(-0.25) },
  { "a cushion that folds", lens(-0.9) },
  { "a barrel", lens(0.6) },
  { "a fisheye that folds", lens(-0.6, "fisheye") },
  { "a grid that overshoots", seeded(T.GridDistortion { distort_limit = 0.9, normalized = false, p = 1 }) },
  { "a strong elastic field", seeded(T.ElasticTransform { alpha = 900, sigma = 12 }), slack = 3 },
  { "a ripple", remapping(function(x, y) return x + (y * (math.pi / 4)):sin() * 3, y end) },
  { "a swirl", remapping(function(x, y)
    x, y = x - 80, y - 60
    local angle = ((x * x + y * y) / -2500):exp() * 3
    return x * angle:cos() - y * angle:sin() + 80, x * angle:sin() + y * angle:cos() + 60
  end) },
  { "a half that is mirrored", remapping(function(x, y) return 79.5 - (x - 79.5):abs(), y end) },
  { "a roll, which tears", remapping(function(x, y) return (x + 70) % WIDTH, y end) },
  { "a hole of NaN", remapping(function(x, y) return md.where(x:lt(50), 0 / 0, x), y end) },
  { "a horizon across the picture", function(leaf)
    return F.warp(leaf, { 0.3, -1.6, 72, 0, -0.9, 46, 0, -0.02, 1.2 })
  end },
}

local ROWS = {
  { 0, 0, 30, 24 }, { 130, 96, 160, 120 }, { 60, 40, 100, 80 }, { 0, 50, 22, 70 }, { 100, 4, 140, 30 },
  { 30, 84, 56, 110 }, { 0, 0, 160, 120 }, { 154, 0, 160, 6 },
}

describe("labels follow their pixels through", function()
  for _, case in ipairs(WARPS) do
    local warp, slack = case[2], 1.5 + (case.slack or 0)

    it(case[1] .. ": boxes", function()
      local painted = warp(F.polygons_to_masks(polygons_of(ROWS)))
      local moved, seen = warp(boxes_of(ROWS)), F.masks_to_boxes(painted)
      for i = 1, #ROWS do
        if painted[i]:sum() > 0 then
          support.assert_close(seen[i], moved[i], slack + 1.5) -- a sharp tip covers no pixel's centre
        else
          assert.is_true(math.min(moved[i][3] - moved[i][1], moved[i][4] - moved[i][2]) < 1)
        end
      end
    end)

    it(case[1] .. ": polygons", function()
      local painted = warp(F.polygons_to_masks(polygons_of(ROWS)))
      local moved = F.polygons_to_masks(warp(polygons_of(ROWS)))
      for i = 1, #ROWS do assert.is_true(painted[i]:ne(moved[i]):sum() <= 10 + 0.04 * painted[i]:sum()) end
    end)

    it(case[1] .. ": key points", function()
      local rows, spots = {}, {}
      for x = 5, WIDTH, 25 do
        for y = 5, HEIGHT, 22 do
          rows[#rows + 1], spots[#spots + 1] = { x, y, 2 }, { x - 4, y - 4, x + 4, y + 4 }
        end
      end
      local painted = warp(F.polygons_to_masks(polygons_of(spots)))
      for i, point in ipairs(warp(md.KeyPoints(rows, { canvas_size = CANVAS })):tolist()) do
        local x, y = point[1], point[2]
        assert.are.equal(x >= 0 and x <= WIDTH and y >= 0 and y <= HEIGHT and 2 or 0, point[3])
        if point[3] > 0 then
          local reach = 1 + (case.slack or 0)
          assert.is_true(F.crop(painted[i], y // 1 - reach, x // 1 - reach, 2 * reach + 1, 2 * reach + 1):sum() > 0)
        else
          assert.is_true(math.abs(x) + math.abs(y) < 1e4)
        end
      end
    end)
  end
end)

describe("a bend", function()
  local shift = remapping(function(x, y) return x + 20, y end)

  it("notes the share of a box that it does not show", function()
    local moved = shift(boxes_of { { 10, 10, 50, 30 }, { 0, 0, 15, 30 }, { 40, 10, 50, 30 } })
    support.assert_close({ 0, 10, 30, 30 }, moved[1], 1e-3)
    support.assert_close({ 0.75, 0, 1 }, F.box_visibility(moved), 1e-3)
  end)

  it("lets boxes that are not clamped, and points, leave the canvas", function()
    local rows = { { 10, 10, 50, 30 }, { 0, 5, 15, 30 } }
    support.assert_close({ { -10, 10, 30, 30 }, { -20, 5, -5, 30 } }, shift(boxes_of(rows, { clamping_mode = false })),
      1e-3)
    support.assert_close({ { -15, 7, 0 }, { 0, 120, 1 } },
      shift(md.KeyPoints({ { 5, 7, 2 }, { 20, 120, 1 } }, { canvas_size = CANVAS })), 1e-3)
  end)

  it("turns a rotated box as the same matrix does", function()
    local boxes = boxes_of({ { 70, 60, 50, 14, 30 }, { 90, 50, 10, 40, -70 } }, { format = "CXCYWHR" })
    local mirror = remapping(function(x, y) return WIDTH - 1 - x, y end)
    support.assert_close(F.horizontal_flip(boxes), mirror(boxes), 0.01)
    local shear = remapping(function(x, y) return x + (y + 0.5) * 0.25, y end)
    support.assert_close(F.warp(boxes, { 1, -0.25, 0, 0, 1, 0 }), shear(boxes), 0.01)
  end)

  it("swaps the joints of the objects that it mirrors, and of no others", function()
    local partly = remapping(function(x, y) return md.where(x:lt(50), 49 - x, x), y end)
    local eyes = md.KeyPoints({ { { 10, 5 }, { 20, 6 } }, { { 100, 5 }, { 110, 6 } } },
      { canvas_size = CANVAS, flip_pairs = { { 1, 2 } } })
    support.assert_close({ { { 30, 6 }, { 40, 5 } }, { { 100, 5 }, { 110, 6 } } }, partly(eyes), 1e-3)
  end)
end)
