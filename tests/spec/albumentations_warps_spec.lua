-- What the recordings cannot hold of the warps of `A`: labels, odd pictures and errors.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_close, assert_fails = support.assert_close, support.assert_fails

local ON_CANVAS = { canvas_size = { 48, 64 } }
local image = support.image()

local WARPS = {
  { "Affine", { scale = { 0.6, 1.2 }, rotate = { -30, 30 }, shear = { -10, 10 }, translate_px = { -5, 5 } } },
  { "Affine", { scale = { x = -1 }, rotate = 20, fit_output = true } },
  { "ShiftScaleRotate", {} }, { "Rotate", {} }, { "Rotate", { crop_border = true } }, { "SafeRotate", {} },
  { "Perspective", { keep_size = false } }, { "Perspective", { fit_output = true } },
  { "ElasticTransform", { alpha = 150, sigma = 8 } }, { "ElasticTransform", { alpha = 20, sigma = 3 } },
  { "GridDistortion", { normalized = false } }, { "OpticalDistortion", { distort_limit = 0.8 } },
  { "GridElasticDeform", { num_grid_xy = { 3, 2 }, magnitude = 5 } },
  { "PiecewiseAffine", {} }, { "ThinPlateSpline", { scale_range = { 0.05, 0.1 } } },
}

local function make(warp, border_mode)
  local options = { p = 1, border_mode = warp[1] ~= "GridElasticDeform" and border_mode or nil }
  for name, value in pairs(warp[2]) do options[name] = value end
  return A[warp[1]](options)
end

local function objects()
  local polygons = md.Polygons({ { { 3, 4, 25, 4, 25, 20, 3, 20 } }, { { 34, 22, 58, 26, 44, 44 } } }, ON_CANVAS)
  return {
    boxes = F.polygons_to_boxes(polygons), polygons = polygons, masks = F.polygons_to_masks(polygons),
    keypoints = md.KeyPoints({ { { 20, 16, 2 } }, { { 42, 30, 2 } } }, ON_CANVAS), labels = md.tensor { 1, 2 },
  }
end

local function matrix_of(step) return md.trace(step, image).steps[1].params.matrix end

for number, warp in ipairs(WARPS) do
  describe(("warp %d, %s,"):format(number, warp[1]), function()
    before_each(function() md.seed(number) end)

    it("keeps labels on their pixels", function()
      local mask = md.Mask(objects().masks[1] + objects().masks[2] * 2)
      for _, border_mode in ipairs { A.BORDER_CONSTANT, A.BORDER_REFLECT_101 } do
        local step = make(warp, border_mode)
        assert.are.same({}, md.audit(T.Compose { function(...) return step(...) end }, image, objects()).findings)
        local _, target, classes = step(image, objects(), mask)
        local painted = (target.masks * target.labels:reshape(-1, 1, 1)):amax(1)
        assert.is_true(painted:ne(classes):sum() <= 2)
        assert.is_true(F.polygons_to_masks(target.polygons):ne(target.masks):sum() <= 0.06 * target.masks:sum())
      end
    end)

    it("moves a point to where the pixels show its coordinates", function()
      local x, y = md.coordinates(image)
      local points = objects().keypoints:as_tensor()[{ {}, 1, { 1, 2 } }]
      local bent, moved = make(warp)(md.Image(md.stack { x + 0 * y, y + 0 * x } + 0.5), md.KeyPoints(points, ON_CANVAS))
      local at = (moved - 0.5):t()
      assert_close(points, F.remap(bent, at[{ { 1, 1 } }], at[{ { 2, 2 } }])[{ {}, 1 }]:t(), 0.25)
    end)

    it("gives two pictures and the frames of a clip one draw", function()
      local first, second, clip = make(warp)(image, image, md.Video(md.stack { image, image }))
      assert.is_true(first:equal(second) and clip[1]:equal(first) and clip[2]:equal(first))
    end)

    it("takes any dtype, channels and size", function()
      local step = make(warp, A.BORDER_WRAP)
      for _, picture in ipairs {
        support.image(1, 1), support.image(2, 3, 1), support.image(1, 40, 5), support.image(300, 2),
        F.to_dtype(image, "uint16", { scale = true }), F.normalize(image:float(), { 128 }, { 64 }),
      } do
        local result = step(picture)
        assert.are.same({ picture.dtype, #picture }, { result.dtype, #result })
        assert.is_true(result:min() >= picture:min() - 1e-4 and result:max() <= picture:max() + 1e-4)
      end
    end)
  end)
end

describe("Affine", function()
  it("leaves an axis alone that a table leaves out", function()
    assert_close({ 1, -1, 24, 0, 1, 0, 0, 0, 1 }, matrix_of(A.Affine { shear = { x = 45 }, p = 1 }), 1e-9)
  end)

  it("keeps a balanced scale within its range", function()
    md.seed(1)
    local step = A.Affine { scale = { 1.2, 1.3 }, balanced_scale = true, p = 1 }
    for _ = 1, 20 do assert.near(1.25, matrix_of(step)[1], 0.05) end
  end)

  it("fills class masks with fill_mask, and turns boxes by rotate_method", function()
    local turn = A.Affine { rotate = 45, rotate_method = "ellipse", fill_mask = 255, p = 1 }
    local mask, boxes = turn(md.Mask(md.ones({ 48, 64 }, { dtype = "uint8" })), support.boxes { 22, 14, 42, 34 })
    assert.are.same({ 255, 1 }, { mask[1][1], mask[24][32] })
    assert_close({ 22, 14, 42, 34 }, boxes, 1e-4)
  end)

  it("refuses arguments that contradict each other", function()
    assert_fails(function() A.Affine { translate_px = 1, translate_percent = 0.1 } end, "not both")
    assert_fails(function() A.Affine { scale = { x = 1, y = 2 }, keep_ratio = true } end, "one range")
    assert_fails(function() A.Affine { scale = { z = 2 } } end, "under x and y")
    assert_fails(function() A.Affine { scale = 0 } end, "leaves nothing")
  end)
end)

describe("ShiftScaleRotate", function()
  it("scales the axes apart under A, and alike under T", function()
    md.seed(1)
    local apart = matrix_of(A.ShiftScaleRotate(0, 0.5, 0, { p = 1 }))
    local alike = matrix_of(T.ShiftScaleRotate(0, 0.5, 0, { p = 1 }))
    assert.is_true(apart[1] ~= apart[5] and alike[1] == alike[5])
  end)
end)

describe("Perspective", function()
  it("shows all of the picture with fit_output, on a canvas of bounded size", function()
    md.seed(1)
    local step = A.Perspective { scale = { 1, 1 }, fit_output = true, keep_size = false, p = 1 }
    for _ = 1, 100 do
      local boxes = step(support.boxes { 0, 0, 64, 48 })
      assert.is_true(F.box_visibility(boxes)[1] > 0.97 and boxes.canvas_size[2] <= 8 * 64)
    end
  end)
end)

describe("GridElasticDeform", function()
  it("counts cells across and then down, keeps the edge, and moves no pixel by more than its magnitude", function()
    md.seed(1)
    local x = md.arange(61):unsqueeze(1) + md.zeros { 41, 1 }
    local shift = A.GridElasticDeform({ 3, 2 }, 6)(md.Image(x))[1] - x
    assert.is_true(shift:abs():max() > 1 and shift:abs():max() <= 6.001)
    assert.near(0, shift[1]:abs():max() + shift[{ {}, -1 }]:abs():max(), 1e-4)
    assert.near((shift[21][21] + shift[21][41]) / 2, shift[21][31], 1e-4)
    assert.near(shift[21][21] / 2, shift[11][21], 1e-4)
  end)
end)

describe("the bends", function()
  it("blur a tiny picture's noise by any sigma", function()
    local dot = support.image(1, 1)
    assert_close(dot, A.ElasticTransform { sigma = 1e4, border_mode = A.BORDER_REPLICATE, p = 1 }(dot))
  end)

  it("refuse absurd parameters at once", function()
    assert_fails(function() A.ElasticTransform { sigma = 1e9 } end, "sigma")
    assert_fails(function() A.PiecewiseAffine { nb_rows = 1000 } end, "nb_rows")
    assert_fails(function() A.ThinPlateSpline { num_control_points = 1000 } end, "num_control_points")
  end)
end)
