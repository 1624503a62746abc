-- T.Warp and F.warp_by: geometry that a user writes as a function of the coordinates.
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms

local HEIGHT, WIDTH = 120, 160
local CANVAS = { canvas_size = { HEIGHT, WIDTH } }

local function picture() return support.image(HEIGHT, WIDTH) end

local function lens(x, y, height, width)
  local dx, dy = x - (width - 1) / 2, y - (height - 1) / 2
  local zoom = 0.6 + (dx * dx + dy * dy) * (3 / (width ^ 2 + height ^ 2))
  return dx * zoom + (width - 1) / 2, dy * zoom + (height - 1) / 2
end

local function swirl(x, y, height, width)
  local dx, dy = x - width / 2, y - height / 2
  local angle = 2 * (-(dx * dx + dy * dy) / 1500):exp()
  return dx * angle:cos() - dy * angle:sin() + width / 2, dx * angle:sin() + dy * angle:cos() + height / 2
end

local function random_ripple(x, y) return x + 4 * (y / 9 + 6 * math.random()):sin(), y end

local WARPS = {
  lens = lens,
  swirl = swirl,
  ripple = random_ripple,
  -- The left half is shown twice, and the right half not at all.
  fold = function(x, y, _, width) return (width - 1) / 2 - (x - (width - 1) / 2):abs(), y + 0 * x end,
  -- NaN outside a circle.
  ball = function(x, y, height, width)
    local dx, dy = x - width / 2, y - height / 2
    local zoom = 1.5 - 0.7 * (1 - (dx * dx + dy * dy) / 55 ^ 2):sqrt()
    return dx * zoom + width / 2, dy * zoom + height / 2
  end,
}

local function assert_near(expected, got, tolerance, what)
  local off = (expected:as_tensor():to("float64") - got:as_tensor():to("float64")):abs():max()
  assert.is_true(off <= tolerance, ("%s: %s is not %s"):format(what, got, expected))
end

describe("T.Warp", function()
  it("reads each pixel where the function says", function()
    local image = picture()
    assert.is_true(T.Warp(function(x, y) return x + 5, y - 3 end)(image):equal(F.crop(image, -3, 5, HEIGHT, WIDTH)))
    assert.is_true(F.warp_by(image, function(x, y, _, width) return width - 1 - x, y end):equal(F.hflip(image)))
    assert.is_true(T.Warp(function(x, y) return y, x end, { size = { WIDTH, HEIGHT } })(image)
      :equal(image:transpose(2, 3)))
  end)

  it("takes numbers, and maps that depend on one coordinate", function()
    local image = picture()
    assert.is_true(F.warp_by(image, function() return 7, 2 end):eq(F.crop(image, 2, 7, 1, 1)):all())
    local stripes = F.warp_by(image, function(x) return x, 2 end)
    assert.are.same(image.shape, stripes.shape)
    assert.is_true(stripes:eq(F.crop(image, 2, 0, 1, WIDTH)):all())
  end)

  for _, name in ipairs { "lens", "swirl", "ripple", "fold", "ball" } do
    it("keeps boxes, polygons and points on the pixels of a mask, through a " .. name, function()
      md.seed(1)
      local mask = md.zeros({ 1, HEIGHT, WIDTH }, { dtype = "uint8" })
      mask[{ 1, { 41, 80 }, { 46, 75 } }] = 1
      local columns = md.arange(WIDTH):to("float32"):expand { HEIGHT, WIDTH }
      local rows = md.arange(HEIGHT):to("float32"):unsqueeze(2):expand { HEIGHT, WIDTH }
      local places, target = T.Warp(WARPS[name])(md.Image(md.stack { columns, rows } + 0.5), {
        masks = md.Mask(mask),
        boxes = md.BoundingBoxes({ { 45, 40, 75, 80 } }, { format = "XYXY", canvas_size = CANVAS.canvas_size }),
        polygons = md.Polygons({ { { { 45, 40 }, { 75, 40 }, { 75, 80 }, { 45, 80 } } } }, CANVAS),
        keypoints = md.KeyPoints({ { { 60, 55, 2 } } }, CANVAS),
      })
      assert_near(F.masks_to_boxes(target.masks), target.boxes, 1.3, "the box")
      local drawn, moved = F.polygons_to_masks(target.polygons):ne(0), target.masks:ne(0)
      assert.is_true((drawn & moved):sum() > 0.93 * (drawn | moved):sum())
      local x, y, visibility = table.unpack(target.keypoints:tolist()[1][1])
      assert.are.equal(2, visibility)
      local shown = F.remap(places, md.tensor { { x - 0.5 } }, md.tensor { { y - 0.5 } })
      assert_near(md.tensor { 60, 55 }, shown:flatten(), 0.05, "the pixel under the point")
    end)
  end

  it("stores no map, whatever reads them", function()
    local boxes = md.BoundingBoxes({ { 45, 40, 75, 80 } }, { format = "XYXY", canvas_size = CANVAS.canvas_size })
    local image, mask = T.Warp(swirl)(picture(), md.Mask(picture()[1]), boxes)
    mask:sum()
    local plan = support.internal "moondog.inspect.explain"(image)
    assert.are.equal(1, select(2, plan:gsub(" arithmetic ", "")), plan)
  end)

  it("computes what the two maps share once", function()
    local plan = support.internal "moondog.inspect.explain"(T.Warp(swirl)(picture()))
    assert.are.equal(1, select(2, plan:gsub("exp%(", "")), plan)
  end)

  it("empties the labels that the result does not show", function()
    local _, boxes, points = T.Warp(WARPS.fold)(picture(),
      md.BoundingBoxes({ { 100, 40, 130, 80 } }, { format = "XYXY", canvas_size = CANVAS.canvas_size }),
      md.KeyPoints({ { { 110, 50, 2 } } }, CANVAS))
    assert.are.equal(0, F.box_area(boxes):sum())
    assert.are.equal(0, points[{ 1, 1, 3 }])
  end)

  it("turns rotated boxes", function()
    local boxes = md.BoundingBoxes({ { 80, 60, 40, 20, 10 } }, { format = "CXCYWHR", canvas_size = CANVAS.canvas_size })
    local function turn(x, y)
      local dx, dy, c, s = x - 79.5, y - 59.5, math.cos(math.rad(30)), math.sin(math.rad(30))
      return dx * c - dy * s + 79.5, dx * s + dy * c + 59.5
    end
    assert_near(F.rotate(boxes, 30), F.warp_by(boxes, turn), 0.05, "the box")
  end)

  it("says what is wrong with the function's results", function()
    local function fails(source, ...) support.assert_fails(function() T.Warp(source)(picture()) end, "Warp", ...) end
    fails(function(x) return x end, "must return source_x and source_y", "source_y is nil")
    fails(function(x, y) return { x, y } end, "source_x is")
    fails(function(_, y) return md.zeros { 3, 3 }, y end, "does not broadcast to the result's 120x160")
  end)

  it("is replayed with the same draws, from a file too", function()
    local folder, remove = support.folder()
    finally(remove)
    local pipeline, image = T.Compose { T.Warp(random_ripple) }, picture()
    local trace = md.trace(pipeline, image)
    trace:save(folder .. "/trace.json")
    assert.is_false(pipeline(image):equal(trace:results()))
    assert.is_true(trace:replay(image):equal(trace:results()))
    assert.is_true(md.load_trace(folder .. "/trace.json", pipeline):replay(image):equal(trace:results()))
    local boxes = md.BoundingBoxes({ { 1, 1, 9, 9 } }, { format = "XYXY", canvas_size = CANVAS.canvas_size })
    support.assert_fails(function() trace:to_source(boxes) end, "Warp", "bends")
  end)

  local SCRIPT = [[
local md = require "moondog"
local lens = md.transforms.Warp(function(x, y)
  local zoom = 1 + ((x - 99) ^ 2 + (y - 99) ^ 2) * (1e-5 * math.random())
  return (x - 99) * zoom + 99, (y - 99) * zoom + 99
end)
md.seed(1)
local image, boxes = lens(md.Image((md.rand { 3, 200, 200 } * 256):to("uint8")):to(%q),
  md.BoundingBoxes({ { 20, 30, 90, 70 } }, { format = "XYXY", canvas_size = { 200, 200 } }))
print((image:to("cpu") * md.rand { 3, 200, 200 }):sum(), table.unpack(boxes:tolist()[1]))]]

  it("gives the same step by step, in the sandbox and on a GPU", function()
    local function output(device, env, ...)
      local words = { ... }
      table.move({ "-e", SCRIPT:format(device) }, 1, 2, #words + 1, words)
      words.env = env
      local status, text = support.moondog(words)
      assert.are.equal(0, status, text)
      return text
    end
    local usual = output("cpu")
    assert.are.equal(usual, output("cpu", "MOONDOG_EAGER=1"))
    assert.are.equal(usual, output("cpu", nil, "--sandbox"))
    assert.are.equal(usual, output("cuda", support.stand_in_gpu))
  end)
end)
