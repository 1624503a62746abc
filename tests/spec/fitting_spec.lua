-- The geometry that has Ultralytics' and Albumentations' names.
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local image = support.image(30, 64)

--- The size of the result, and where the picture is in it.
local function placed(step)
  local result, boxes = step(image, support.boxes({ 0, 0, 64, 30 }, 30, 64))
  return { { F.get_size(result) }, boxes:tolist()[1] }
end

describe("LetterBox", function()
  it("fits, and pads the rest", function()
    assert.are.same({ { 32, 32 }, { 0, 8, 32, 23 } }, placed(T.LetterBox(32)))
    assert.are.same({ { 32, 32 }, { 0, 0, 32, 15 } }, placed(T.LetterBox(32, { center = false })))
    assert.are.same({ { 64, 128 }, { 0, 2, 128, 62 } }, placed(T.LetterBox(128, { auto = true })))
    assert.are.same({ { 99, 128 }, { 32, 34, 96, 64 } }, placed(T.LetterBox { 99, 128, scaleup = false }))
    assert.are.same({ { 40, 32 }, { 0, 0, 32, 40 } }, placed(T.LetterBox { 40, 32, scale_fill = true }))
  end)

  it("pads pictures with grey and masks with 0", function()
    local picture, mask = T.LetterBox(32)(image, md.Mask(md.ones({ 30, 64 }, { dtype = "uint8" })))
    assert.are.same({ 114, 0, 1 }, { picture[1][1][1], mask[1][1], mask[16][1] })
  end)
end)

describe("LongestMaxSize", function()
  it("scales the longer side, or fits in a box", function()
    assert.are.same({ 47, 100 }, placed(T.LongestMaxSize(100))[1])
    assert.are.same({ 15, 32 }, placed(T.LongestMaxSize { max_size_hw = { 15, 100 } })[1])
    assert.are.same({ 60, 128 }, placed(T.LongestMaxSize { max_size_hw = { false, 128 } })[1])
  end)

  it("needs exactly one limit", function()
    assert_fails(function() T.LongestMaxSize() end, "either max_size")
    assert_fails(function() T.LongestMaxSize(9, { 9, 9 }) end, "either max_size")
  end)
end)

describe("PadIfNeeded", function()
  it("pads up to a size or a multiple", function()
    assert.are.same({ { 35, 64 }, { 0, 2, 64, 32 } }, placed(T.PadIfNeeded(35, 20)))
    assert.are.same({ { 35, 70 }, { 0, 5, 64, 35 } }, placed(T.PadIfNeeded(35, 70, { position = "bottom_left" })))
    assert.are.same({ { 32, 72 }, { 8, 0, 72, 30 } },
      placed(T.PadIfNeeded { pad_height_divisor = 32, pad_width_divisor = 9, position = "top_right" }))
    assert_fails(function() T.PadIfNeeded { min_height = 9, pad_height_divisor = 2 } end, "not both")
  end)

  it("keeps fill_mask out of the masks of objects", function()
    local classes, objects = T.PadIfNeeded(3, 1, { fill_mask = 255 })(md.Mask { { 1 } }, md.Mask { { { 1 } } })
    assert.are.same({ { 255 }, { 1 }, { 255 } }, classes:tolist())
    assert.are.same({ { { 0 }, { 1 }, { 0 } } }, objects:tolist())
  end)

  it("names borders as OpenCV does", function()
    local row = md.Mask({ { 1, 2, 3 } }, { dtype = "uint8" })
    for mode, expected in pairs {
      constant = { 9, 9, 1, 2, 3, 9, 9 }, replicate = { 1, 1, 1, 2, 3, 3, 3 },
      reflect = { 2, 1, 1, 2, 3, 3, 2 }, reflect_101 = { 3, 2, 1, 2, 3, 2, 1 }, wrap = { 2, 3, 1, 2, 3, 1, 2 },
    } do
      assert_close(expected, T.PadIfNeeded(1, 7, { border_mode = mode, fill = 5, fill_mask = 9 })(row))
    end
  end)
end)

describe("ShiftScaleRotate", function()
  it("turns as F.rotate does", function()
    assert_close(F.rotate(image, 20, "bilinear"), T.ShiftScaleRotate(0, 0, { 20, 20 }, { p = 1 })(image), 1)
  end)

  it("shifts by shares of the result, and gives its size even when skipped", function()
    local options = { shift_limit = 0, shift_limit_x = { 0.1, 0.1 }, scale_limit = { -0.5, -0.5 }, rotate_limit = 0,
      output_size = { 41, 100 }, p = 1 }
    assert.are.same({ { 41, 100 }, { 44, 13, 76, 28 } }, placed(T.ShiftScaleRotate(options)))
    options.p = 0
    assert.are.same({ { 41, 100 }, { 18, 5, 82, 35 } }, placed(T.ShiftScaleRotate(options)))
  end)

  it("shears and tilts as Ultralytics' RandomPerspective does", function()
    local points = md.KeyPoints({ { 5, 4 }, { 60, 10 }, { 20, 27 } }, { canvas_size = { 30, 64 } })
    -- Where the matrix of Ultralytics 8.4.190 takes them, with each of its draws at the upper limit.
    for options, expected in pairs {
      [{ shear = 15 }] = { 2.053, -3.235, 58.66, 17.503, 23.215, 23.785 },
      [{ perspective = 0.001 }] = { 3.933, 3.565, 59.37, 10.112, 20, 27 },
      [{ shear = 10, perspective = 0.0008, rotate_limit = 30, scale_limit = 0.2, shift_limit = 0.1,
        output_size = { 50, 80 } }] = { 13.121, 28.615, 69.818, 12.92, 46.198, 48.741 },
    } do
      local fixed = { shift_limit = 0, scale_limit = 0, rotate_limit = 0, p = 1 }
      for name, most in pairs(options) do fixed[name] = name == "output_size" and most or { most, most } end
      assert_close(expected, T.ShiftScaleRotate(fixed)(points), 0.001)
    end
  end)

  it("draws nothing for a shear and a perspective of 0", function()
    md.seed(5)
    T.ShiftScaleRotate { p = 1 }(image)
    local after = math.random()
    md.seed(5)
    for _ = 1, 5 do math.random() end -- the chance, the angle, the scale and two shifts
    assert.are.equal(math.random(), after)
  end)

  it("can turn a box as the ellipse in it", function()
    local turn = T.ShiftScaleRotate(0, 0, { 45, 45 }, { rotate_method = "ellipse", p = 1 })
    local boxes = turn(support.boxes { 22, 14, 42, 34 })
    assert_close({ 22, 14, 42, 34 }, boxes, 1e-4)
    assert.are.equal("largest_box", boxes.rotate_method)
  end)
end)

describe("the symmetries", function()
  local function outcomes(step)
    md.seed(3)
    local seen, count = {}, 0
    for _ = 1, 200 do
      local key = table.concat(support.flatten(step(md.Mask { { 1, 2 }, { 3, 4 } })))
      seen[key], count = true, count + (seen[key] and 0 or 1)
    end
    return count, seen
  end

  it("reach all of their group", function()
    assert.are.same({ 2, { ["1234"] = true, ["1324"] = true } }, { outcomes(T.Transpose()) })
    assert.are.same({ 4, { ["1234"] = true, ["2413"] = true, ["4321"] = true, ["3142"] = true } },
      { outcomes(T.RandomRotate90()) })
    assert.are.equal(8, (outcomes(T.D4())))
  end)

  it("swap left and right joints when they mirror", function()
    local pose = md.KeyPoints({ { { 1, 2 }, { 5, 7 } } }, { canvas_size = { 30, 64 }, flip_pairs = { { 1, 2 } } })
    assert_close({ 7, 5, 2, 1 }, T.Transpose { p = 1 }(pose))
  end)
end)

describe("the distortions", function()
  it("change nothing at a limit of 0", function()
    assert_close(image, T.GridDistortion { distort_limit = 0, p = 1 }(image))
    assert_close(image, T.OpticalDistortion { distort_limit = 0, p = 1 }(image))
  end)

  it("keep the edges of a normalized grid", function()
    md.seed(4)
    assert_close({ 0, 0, 64, 30 }, placed(T.GridDistortion { distort_limit = 0.8, p = 1 })[2], 0.01)
  end)

  it("move a point to where the pixels show its coordinates", function()
    local x, y = md.arange(90):unsqueeze(1) + 0.5, md.arange(70):unsqueeze(2) + 0.5
    local ramps = md.Image(md.stack { x + y * 0, y + x * 0 })
    local points = md.KeyPoints({ { 20.3, 17.9 }, { 71, 50.5 }, { 45, 35 } }, { canvas_size = { 70, 90 } })
    for seed, step in ipairs {
      T.GridDistortion { p = 1 }, T.OpticalDistortion { distort_limit = { 0.5, 0.5 }, p = 1 },
      T.OpticalDistortion { distort_limit = { -0.2, -0.2 }, mode = "fisheye", p = 1 },
    } do
      md.seed(seed)
      local bent, moved = step(ramps, points)
      local at = (moved - 0.5):permute(2, 1)
      assert.is_true((moved - points):abs():max() > 1)
      assert_close(points, F.remap(bent, at[{ { 1, 1 } }], at[{ { 2, 2 } }])[{ {}, 1 }]:permute(2, 1), 0.01)
    end
  end)

  it("has OpenCV's lens", function()
    local columns = md.Image(md.arange(90):unsqueeze(1) + md.zeros { 70, 1 })
    local bent = T.OpticalDistortion { distort_limit = { -0.3, -0.3 }, p = 1 }(columns)
    local radius_squared = (35 / 90) ^ 2 + (30 / 70) ^ 2
    assert.near(45 - 35 * (1 - 0.3 * radius_squared - 0.3 * radius_squared ^ 2), bent[1][6][11], 1e-4)
  end)
end)
