-- Labels under maps that cut a picture into pieces and move those apart. Each pixel holds its own number, so the
-- result tells exactly where every label belongs.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"

local F = md.functional

local function remapping(sources)
  return function(leaf)
    local zeros = md.zeros { F.get_size(leaf) }
    local x, y = sources(zeros + md.arange(zeros:size(2)):unsqueeze(1), zeros + md.arange(#zeros):unsqueeze(2))
    return F.remap(leaf, x, y, "nearest")
  end
end

local function shuffling(grid)
  return function(leaf)
    md.seed(5)
    return A.RandomGridShuffle(grid, 1)(leaf)
  end
end

local function swapping(side, left, top, by)
  local function is_in(x, y, first) return x:ge(first) & x:lt(first + side) & y:ge(top) & y:lt(top + side) end
  return remapping(function(x, y)
    return md.where(is_in(x, y, left), x + by, md.where(is_in(x, y, left + by), x - by, x)), y
  end)
end

local TEARS = {
  { "a roll", remapping(function(x, y) return (x + 70) % 160, (y + 31) % 120 end) },
  { "bands that trade places", remapping(function(x, y) return md.where((x % 16):lt(8), x + 8, x - 8), y end) },
  { "a half that is mirrored in place", remapping(function(x, y) return md.where(x:lt(50), 49 - x, x), y end) },
  { "a slanted cut", remapping(function(x, y) return (x + y * 2 + 5) % 160, y end) },
  { "two patches that trade places", swapping(30, 21, 40, 77) },
  { "two small patches that trade places", swapping(5, 203, 141, 77), size = { 384, 512 }, every = 7 },
  { "shuffled tiles", shuffling { 4, 5 } },
  { "a thousand shuffled tiles", shuffling { 32, 32 }, size = { 768, 1024 }, every = 101 },
}

describe("labels stay on their pixels through", function()
  for _, case in ipairs(TEARS) do
    local tear, canvas = case[2], case.size or { 120, 160 }
    local height, width = table.unpack(canvas)

    it(case[1] .. ": key points", function()
      local numbers = md.arange(height * width)
      local shown = tear(md.Mask(numbers:reshape(canvas):to "int32")):as_tensor():flatten()
      local picked = md.arange(0, height * width, case.every or 1)
      for _, within in ipairs { 0.1, 0.5, 0.9 } do
        local points = md.stack({ picked % width, picked // width }, 2):float() + within
        local x, y = tear(md.KeyPoints(points, { canvas_size = canvas })):floor():long():unbind(2)
        assert.is_true(x:min() >= 0 and x:max() < width and y:min() >= 0 and y:max() < height)
        assert.are.equal(0, shown[y * width + x + 1]:ne(picked):sum())
      end
    end)

    it(case[1] .. ": boxes", function()
      md.seed(1)
      local rows, masks = {}, md.zeros({ 40, height, width }, { dtype = "uint8" })
      for i = 1, #masks do
        local left, top = math.random(0, width - 12), math.random(0, height - 12)
        if i == 1 and width > 210 then left, top = 204, 142 end
        rows[i] = { left, top, left + math.random(2, 12), top + math.random(2, 12) }
        masks[{ i, { top + 1, rows[i][4] }, { left + 1, rows[i][3] } }] = 1
      end
      local moved = tear(md.BoundingBoxes(rows, { format = "XYXY", canvas_size = canvas, dtype = "float32" }))
      support.assert_close(F.masks_to_boxes(tear(md.Mask(masks))), moved, case[1]:find "slanted" and 2.5 or 1.01)
    end)
  end
end)

describe("a moved strip that is thinner than the cells", function()
  it("takes its key points along", function()
    for row = 100, 115 do
      local glitch = remapping(function(x, y) return md.where(y:eq(row), x + 40, x), y end)
      local points = md.KeyPoints({ { 300.25, row + 0.5 }, { 300.25, row + 1.5 } }, { canvas_size = { 512, 512 } })
      support.assert_close({ { 260.25, row + 0.5 }, { 300.25, row + 1.5 } }, glitch(points), 1e-3)
    end
  end)
end)
