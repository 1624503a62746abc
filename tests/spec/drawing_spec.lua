-- Shapes, text and smooth noise. graphs_spec.lua holds them to their bytes under eager runs and on each CPU level.
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms

local explain = support.internal "moondog.inspect.explain"

local function blank(height, width, dtype) return md.zeros({ height, width }, { dtype = dtype }) end

describe("shapes", function()
  it("cover their area, about their middle", function()
    local x, y = md.coordinates(blank(100, 120))
    for name, case in pairs {
      disc = { math.pi * 20.3 ^ 2, F.draw_circles(blank(100, 120), { 50.2, 40.7 }, 20.3) },
      ring = { 2 * math.pi * 20 * 3, F.draw_circles(blank(100, 120), { 50.2, 40.7 }, 20, { width = 3 }) },
      line = { 50 * 4 + math.pi * 4, F.draw_lines(blank(100, 120), { 30.2, 25.7, 70.2, 55.7 }, { width = 4 }) },
      hair = { 50 * 0.2, F.draw_lines(blank(100, 120), { 30.2, 25.7, 70.2, 55.7 }, { width = 0.2 }) },
      triangle = { 900, F.draw_polygons(blank(100, 120), { { 30.2, 25.7 }, { 70.2, 25.7 }, { 50.2, 70.7 } }) },
    } do
      local area, drawn = case[1], case[2]
      assert.near(1, drawn:sum() / area, 0.02, name)
      assert.near(50.2, (drawn * (x + 0.5)):sum() / drawn:sum(), 0.1, name)
      assert.near(40.7, (drawn * (y + 0.5)):sum() / drawn:sum(), 0.1, name)
    end
  end)

  it("fill exactly the pixels of a box, and share those that an edge halves", function()
    local drawn = F.draw_polygons(blank(3, 5), { { 1, 1 }, { 3.5, 1 }, { 3.5, 2 }, { 1, 2 } })
    assert.are.same({ { 0, 0, 0, 0, 0 }, { 0, 1, 1, 0.5, 0 }, { 0, 0, 0, 0, 0 } }, drawn:tolist())
  end)

  it("lie over those before them, each in its own colour, opacity and size", function()
    local drawn = F.draw_circles(md.zeros({ 3, 20, 40 }, { dtype = "uint8" }), { { 10, 10 }, { 18, 10 } }, { 9, 5 },
      { { 200, 0, 0 }, { 0, 100, 0 } }, { opacity = { 1, 0.5 } })
    assert.are.same({ { 200, 0, 0 }, { 100, 50, 0 }, { 0, 50, 0 } },
      { drawn[{ {}, 10, 5 }]:tolist(), drawn[{ {}, 10, 16 }]:tolist(), drawn[{ {}, 10, 22 }]:tolist() })
  end)

  it("paint a path, and the rings of one object, only once where they overlap", function()
    assert.are.equal(0.5, F.draw_lines(blank(40, 40), { { 5, 5 }, { 35, 35 }, { 35, 5 }, { 5, 35 } },
      { width = 5, opacity = 0.5 }):max())
    local object = md.Polygons({ { { 0, 0, 20, 0, 20, 10, 0, 10 }, { 10, 0, 30, 0, 30, 10, 10, 10 } } },
      { canvas_size = { 40, 40 } })
    assert.are.equal(150, F.draw_polygons(blank(40, 40), object, { opacity = 0.5 }):sum())
  end)

  it("take lists of paths of several lengths, and none", function()
    local first, second = { { 2, 2 }, { 9, 30 } }, { { 12, 2 }, { 30, 9 }, { 20, 30 }, { 14, 14 } }
    local one_by_one = F.draw_lines(F.draw_lines(blank(40, 40), first), second)
    assert.is_true(F.draw_lines(blank(40, 40), { first, md.tensor(second) }):equal(one_by_one))
    assert.is_false(F.draw_circles(F.draw_polygons(blank(9, 9), {}), md.zeros(0, 2), md.zeros(0)):any())
  end)

  it("are drawn alike in every dtype, on every frame and channel", function()
    local expected = F.draw_circles(blank(30, 30), { 14, 15 }, 9.5, 200, { opacity = 0.7 })
    for _, dtype in ipairs { "uint8", "uint16", "int32", "int64", "float16", "bfloat16", "float64" } do
      local drawn = F.draw_circles(md.zeros({ 2, 5, 30, 30 }, { dtype = dtype }), { 14, 15 }, 9.5, 200,
        { opacity = 0.7 })
      assert.are.equal(dtype, drawn.dtype)
      assert.is_true((drawn:double() - expected):abs():max() <= 0.51, dtype)
    end
  end)

  it("leave the bytes beside them, and replace those that they cover", function()
    assert.are.equal(math.maxinteger, F.draw_lines(md.full({ 9, 9 }, math.maxinteger), { 1, 1, 8, 8 }, 0)[{ 1, 4 }])
    assert.are.equal(1, F.draw_circles(md.full({ 9, 9 }, 0 / 0), { 4, 4 }, 3, 1)[{ 4, 4 }])
  end)

  it("mix no classes in a mask", function()
    local mask = F.draw_lines(md.Mask(blank(40, 40, "uint8") + 3), { { 2, 2, 30, 17 }, { 0, 30, 40, 30 } }, 9)
    assert.are.same({ "Mask", { 3, 9 } }, { md.type(mask), mask:unique():tolist() })
    assert.are.equal(40, mask[{ { 25, 40 } }]:eq(9):sum())
    assert.are.equal(12, F.draw_polygons(blank(9, 9, "bool"), { { 1.4, 1 }, { 5.4, 1 }, { 5.4, 4 }, { 1.4, 4 } }):sum())
    support.assert_fails(function() F.draw_circles(mask, { 4, 4 }, 3, { opacity = 0.5 }) end, "would mix the classes")
  end)

  it("take named colours in the picture's range, and leave alpha alone", function()
    local function middle(picture, color) return F.draw_circles(picture, { 4, 4 }, 3, color)[{ {}, 4, 4 }] end
    local image, means, deviations = support.image(8, 8), { 0.5, 0.4, 0.3 }, { 0.2, 0.3, 0.4 }
    local function normalized(picture) return F.normalize(F.to_dtype(picture, "float32", true), means, deviations) end
    assert.are.same({ 255, 128, 0 }, middle(image, "#FF8000"):tolist())
    support.assert_close(normalized(F.draw_circles(image, { 4, 4 }, 3, "#ff8000"))[{ {}, 4, 4 }],
      middle(normalized(image), "#ff8000"), 1e-5)
    local translucent = md.Image(md.full({ 4, 8, 8 }, 9, "uint8"), { alpha = true })
    assert.are.same({ 255, 255, 255, 9 }, middle(translucent):tolist())
    assert.are.same({ 1, 2, 3, 4 }, middle(translucent, { 1, 2, 3, 4 }):tolist())
  end)

  it("are precise when their ends are far away", function()
    support.assert_close(F.draw_lines(blank(50, 50), { -50, -47, 100, 103 }),
      F.draw_lines(blank(50, 50), md.tensor({ -1e8, 3 - 1e8, 1e8, 3 + 1e8 }, { dtype = "float64" })), 1e-4)
    assert.is_true(F.draw_polygons(blank(9, 9), { { -1e9, -1e9 }, { 1e9, -1e9 }, { 0, 1e9 } }):eq(1):all())
  end)

  it("are deferred, and skipped by a crop that misses them", function()
    local drawn = F.draw_circles(support.image(200, 200), { 150, 150 }, 20)
    local plan = explain(F.crop(drawn, 0, 0, 50, 50))
    assert.matches("draw +uint8 3x200x200 +nothing", plan)
  end)

  it("do not move the picture, whatever their points were made from", function()
    local function strike_out(image, boxes) return F.draw_lines(image, boxes:as_tensor()), boxes end
    local step = T.Compose { T.RandomHorizontalFlip(1), strike_out }
    assert.are.equal("Image", md.type((step(support.image(20, 30), support.boxes({ { 1, 2, 9, 9 } }, 20, 30)))))
  end)

  it("say what is wrong with their arguments", function()
    local image, two = support.image(8, 8), { { 1, 1 }, { 2, 2 } }
    support.assert_fails(function() F.draw_lines(image, { { 1, 2, 3 } }) end, "draw_lines: lines must be N x 4")
    support.assert_fails(function() F.draw_lines(image, md.tensor { 1, 2, 3, 0 / 0 }) end, "coordinates must be from")
    support.assert_fails(function() F.draw_circles(image, two, { 1, 2, 3 }) end,
      "radius must be one number, or one for each of the 2")
    support.assert_fails(function() F.draw_circles(image, two, -1) end, "radius must be from 0")
    support.assert_fails(function() F.draw_circles(image, two, 1, { 1, 2 }) end, "each of the 3 channels")
    support.assert_fails(function() F.draw_circles(image, two, 1, 256) end, "color must be from 0 to 255")
    support.assert_close(F.draw_circles(image, two, 1, "#f00"), F.draw_circles(image, two, 1, "Red"))
    support.assert_fails(function() F.draw_circles(image, two, 1, "rouge") end, '"#ff8000"')
    support.assert_fails(function() F.draw_circles(F.to_dtype(image, "float32", true), two, 1, 255) end,
      "far above white")
  end)
end)

describe("text", function()
  local function box_of(drawn) return F.masks_to_boxes(md.Mask(drawn:gt(0.5):unsqueeze(1)))[1]:tolist() end

  it("fills the size that md.text_size gives", function()
    local text = "Hé\nMoondog"
    local height, width = md.text_size(text, 27)
    assert.are.same({ 10, 5, 10 + width, 5 + height },
      box_of(F.draw_text(blank(90, 160), text, { 10, 5 }, { size = 27 })))
  end)

  it("turns anticlockwise about its corner", function()
    local upright = F.draw_text(blank(60, 60), "Fg", { 0, 0 }, { size = 30 })
    support.assert_close(F.rotate(upright, 90), F.draw_text(blank(60, 60), "Fg", { 0, 60 }, { size = 30, angle = 90 }),
      1e-4)
  end)

  it("has a glyph of its own for every character of ASCII", function()
    local seen = {}
    for code = 32, 126 do
      local drawn = F.draw_text(blank(9, 9, "uint8"), string.char(code), { 0, 0 }, { size = 9 })
      local pixels = table.concat(drawn:flatten():tolist(), " ")
      assert.is_nil(seen[pixels])
      seen[pixels] = code
    end
  end)
end)

describe("smooth noise", function()
  it("is smooth at its scale, has a mean of 0, and stays within -1 and 1", function()
    md.seed(1)
    local noise = md.smooth_noise({ 600, 600 }, { 10, 40 })
    local function roughness(a, b) return (noise[a] - noise[b]):std() / noise:std() end
    local down, across = roughness({ { 2, 600 } }, { { 1, 599 } }), roughness({ {}, { 2, 600 } }, { {}, { 1, 599 } })
    assert.near(0.07, across, 0.02)
    assert.near(4, down / across, 0.5)
    assert.near(0, noise:mean(), 0.03)
    assert.near(0.3, noise:std(), 0.02)
    assert.is_true(md.smooth_noise({ 8, 200, 200 }, 2):abs():max() <= 1)
    assert.is_true(md.smooth_noise({ 50, 20000 }, { 1 << 28, 1 }, 16):abs():max() <= 1)
  end)

  it("is one endless field for each seed and plane", function()
    local options = { octaves = 5, seed = 7 }
    local whole = md.smooth_noise({ 2, 6, 200, 300 }, 33.3, options):clone()
    assert.is_true(whole:isfinite():all())
    local part = F.crop(md.smooth_noise(whole.shape, 33.3, options), 71, 19, 50, 90)
    assert.is_true(part:equal(F.crop(whole, 71, 19, 50, 90)))
    options.top, options.left = -30, -50
    part = F.crop(md.smooth_noise({ 90, 90 }, 33.3, options), 30, 50, 60, 40)
    assert.is_true(part:equal(F.crop(whole[{ 1, 1 }], 0, 0, 60, 40)))
    assert.are.equal(12, #whole[{ {}, {}, 9, 9 }]:unique())
  end)

  it("draws from the sample's stream, and bends a picture with its labels", function()
    local wobble = T.Warp(function(x, y) return x + 4 * md.smooth_noise(x, 30), y end)
    local image, boxes = support.image(90, 120), support.boxes({ { 30, 30, 80, 60 } }, 90, 120)
    local trace = md.trace(T.Compose { wobble }, image, boxes)
    local bent, bent_boxes = trace:results()
    assert.is_true(trace:replay(image, boxes):equal(bent))
    assert.is_false(wobble(image):equal(bent))
    support.assert_close(boxes, bent_boxes, 4)
  end)
end)
