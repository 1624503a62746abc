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

local function shuffling(grid, seed)
  local function shuffle(leaf)
    md.seed(seed or 5)
    return A.RandomGridShuffle(grid, 1)(leaf)
  end
  -- The transform moves points by a shortcut, so they are given its maps.
  local by_maps = remapping(function(x, y) return shuffle(md.Image(md.stack { x, y })):unbind(1) end)
  return function(leaf) return (md.type(leaf) == "KeyPoints" and by_maps or shuffle)(leaf) end, shuffle
end

local function swapping(side, left, top, by)
  local function is_in(x, y, first) return x:ge(first) & x:lt(first + side) & y:ge(top) & y:lt(top + side) end
  return remapping(function(x, y)
    return md.where(is_in(x, y, left), x + by, md.where(is_in(x, y, left + by), x - by, x)), y
  end)
end

local function assert_boxes_follow(tear, height, width)
  md.seed(1)
  local rows, masks = {}, md.zeros({ 40, height, width }, { dtype = "uint8" })
  for i = 1, #masks do
    local left, top = math.random(0, width - 8), math.random(0, height - 8)
    if i == 1 and width == 512 then left, top = 204, 142 end -- on a small patch
    rows[i] = { left, top, left + math.random(2, 8), top + math.random(2, 8) }
    masks[{ i, { top + 1, rows[i][4] }, { left + 1, rows[i][3] } }] = 1
  end
  local moved = tear(md.BoundingBoxes(rows, { format = "XYXY", canvas_size = { height, width }, dtype = "float32" }))
  support.assert_close(F.masks_to_boxes(tear(md.Mask(masks))), moved, 1.01)
end

local TEARS = {
  { "a roll", remapping(function(x, y) return (x + 70) % 160, (y + 31) % 120 end) },
  { "bands that trade places", remapping(function(x, y) return md.where((x % 16):lt(8), x + 8, x - 8), y end) },
  { "a half that is mirrored in place", remapping(function(x, y) return md.where(x:lt(50), 49 - x, x), y end) },
  { "a slanted cut", remapping(function(x, y) return md.where((x % 80 + y / 2):lt(70), (x + 80) % 160, x), y end) },
  { "two patches that trade places", swapping(30, 21, 40, 77) },
  { "two small patches that trade places", swapping(5, 203, 141, 77), size = { 384, 512 }, every = 7 },
  { "shuffled tiles", (shuffling { 4, 5 }) },
  { "shuffled tiles of a line of text", shuffling { 3, 4 }, size = { 24, 360 } },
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
      assert_boxes_follow(tear, height, width)
    end)
  end
end)

describe("a moved strip that is thinner than the cells", function()
  it("takes its boxes along, as does a patch of three pixels, under F.elastic too", function()
    local canvas = { 512, 512 }
    local x, y = md.coordinates(md.zeros(canvas))
    for at = 100, 115 do
      local box = md.BoundingBoxes({ { 300, at, 303, at + 1 } }, { format = "XYXY", canvas_size = canvas })
      local patches = y:eq(at) & ((x - 261):abs():le(1) | (x - 301):abs():le(1))
      for _, shift in ipairs { y:eq(at) * 40, patches * md.where(x:lt(280), 40, -40) } do
        local displacement = md.stack({ shift / 256, x * 0 }, 3):unsqueeze(1)
        support.assert_close({ { 260, at, 263, at + 1 } }, F.remap(box, x + shift, y), 1e-3)
        support.assert_close({ { 260, at, 263, at + 1 } }, F.elastic(box, displacement), 1e-3)
      end
    end
  end)

  it("may be all of the picture", function()
    local roll = remapping(function(x, y) return (x + 70) % 160, y end)
    support.assert_close({ { 90.5, 0.5 } }, roll(md.KeyPoints({ { 0.5, 0.5 } }, { canvas_size = { 1, 160 } })), 1e-3)
  end)

  it("takes its key points along", function()
    for row = 100, 115 do
      local glitch = remapping(function(x, y) return md.where(y:eq(row), x + 40, x), y end)
      local points = md.KeyPoints({ { 300.25, row + 0.5 }, { 300.25, row + 1.5 } }, { canvas_size = { 512, 512 } })
      support.assert_close({ { 260.25, row + 0.5 }, { 300.25, row + 1.5 } }, glitch(points), 1e-3)
    end
  end)
end)

describe("tiles of any size", function()
  it("keep their boxes, and their maps move points as the shortcut does", function()
    -- Under the large seeds a cell's samples meet a tear exactly, or graze it.
    for _, seed in ipairs { 1, 2, 3, 4, 5, 6, 7, 8, 32, 425, 564, 712, 869, 1061, 1662, 1690, 2419 } do
      md.seed(seed)
      local height, width = math.random(8, seed % 2 == 0 and 40 or 400), math.random(8, 400)
      local grid = { math.random(math.min(6, height // 4)), math.random(math.min(6, width // 4)) }
      local points = md.stack({ md.randint(0, width, { 200 }), md.randint(0, height, { 200 }) }, 2):float() + 0.5
      points = md.KeyPoints(points, { canvas_size = { height, width } })
      local tear, shuffle = shuffling(grid, seed)
      support.assert_close(shuffle(points), tear(points), 1e-2)
      assert_boxes_follow(tear, height, width)
    end
  end)
end)
