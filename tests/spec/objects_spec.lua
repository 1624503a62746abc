-- What steps make of an object's fields: fills, turned boxes, edges, areas and crowds.
local md = require "moondog"
local support = require "support"

local T, F, close = md.transforms, md.functional, support.assert_close
local CANVAS = { 100, 100 }
local image = md.Image(md.zeros({ 3, 100, 100 }, { dtype = "uint8" }))

local function boxes_of(rows, format)
  return md.BoundingBoxes(rows, { format = format or "XYXY", canvas_size = CANVAS })
end

--- A diamond, and an object with only a box, which it fills half of.
local function target()
  return {
    boxes = boxes_of { { 10, 10, 90, 90 }, { 40, 40, 60, 60 } },
    polygons = md.Polygons({ { { 10, 50, 50, 10, 90, 50, 50, 90 } }, {} }, { canvas_size = CANVAS }),
    labels = md.tensor { 1, 2 },
    area = md.tensor { 3200.0, 200.0 },
  }
end

local function after(step, given) return (select(2, step(image, given or target()))) end

describe("a fill", function()
  it("of T stays out of the masks of objects, and that of F does not", function()
    local fill, masks = { Image = 114, Mask = 255 }, T.ToMasks()(target()).masks
    for _, step in ipairs {
      T.Pad(4, { fill = fill }), T.Pad(4, { fill = { others = 7 } }), T.RandomRotation({ 30, 30 }, { fill = fill }),
      T.RandomZoomOut { fill = fill, p = 1 }, T.LetterBox({ 100, 140 }, { padding_value = fill }),
      T.OpticalDistortion { distort_limit = { 1, 1 }, fill = fill, p = 1 },
    } do
      assert.are.equal(1, after(step, { masks = masks }).masks:max())
    end
    assert.are.equal(255, F.pad(masks, 1, 255):max())
  end)
end)

describe("a box whose object has polygons", function()
  local turn = T.RandomRotation { 45, 45 }

  it("fits them after every step that turns, shears or warps", function()
    local function by_hand(picture, given)
      given.boxes, given.polygons = F.rotate(given.boxes, 45), F.rotate(given.polygons, 45)
      return F.rotate(picture, 45), given
    end
    for _, step in ipairs {
      turn, T.RandomAffine(0, { shear = { 20, 20 } }), T.RandomPerspective { p = 1 }, T.ShiftScaleRotate { p = 1 },
      T.OpticalDistortion { p = 1 }, T.GridDistortion { p = 1 }, T.ElasticTransform(), T.Compose { by_hand },
    } do
      local moved = after(step)
      close(F.polygons_to_boxes(moved.polygons)[1], moved.boxes[1], 1e-3)
    end
  end)

  it("comes back from eight turns as it was, and as visible", function()
    local moved = after(T.Compose { turn, turn, turn, turn, turn, turn, turn, turn })
    close({ 10, 10, 90, 90 }, moved.boxes[1], 1e-3)
    assert.are.equal(1, F.box_visibility(moved.boxes)[1])
  end)

  it("is left as it was annotated by steps that do not turn, and grows beside masks", function()
    local given = target()
    given.boxes[1] = md.tensor { 5, 5, 95, 95 }
    close({ 5, 5, 95, 95 }, after(T.Compose { T.RandomHorizontalFlip(1), T.Transpose(1) }, given).boxes[1], 1e-3)
    close({ 0, 0, 100, 100 }, after(T.Compose { T.ToMasks(), turn }).boxes[1], 1e-3)
  end)
end)

describe("a point on the far edge", function()
  it("is inside, so that mirrors lose none", function()
    local points = md.KeyPoints({ { { 0, 0 } }, { { -0.1, 20 } } }, { canvas_size = CANVAS })
    local kept = F.sanitize_keypoints(F.vertical_flip(F.horizontal_flip(points)))
    assert.are.same({ { { 100, 100 } } }, kept:tolist())
  end)
end)

describe("a rotated box", function()
  local boxes = boxes_of({ { 20, 50, 60, 10, 30 }, { -28, 50, 60, 10, 30 }, { -50, 50, 60, 10, 30 } }, "CXCYWHR")

  it("is judged by its visible part", function()
    local function valid(options) return select(2, F.sanitize_bounding_boxes(boxes, options)):tolist() end
    assert.are.same({ true, false, false }, valid { min_area = 1 })
    assert.are.same({ true, false, false }, valid { min_visibility = 0.85 })
    assert.are.same({ false, false, false }, valid { min_visibility = 0.9 })
    assert.are.same({ false, false, false }, valid { min_area = 550 })
  end)

  it("is as visible after either clamp", function()
    for _, mode in ipairs { "soft", "hard" } do
      close(F.box_visibility(boxes), F.box_visibility(F.clamp_bounding_boxes(boxes, { clamping_mode = mode })), 1e-4)
    end
  end)
end)

describe("area", function()
  local function doubled(picture, given)
    for _, name in ipairs { "boxes", "polygons" } do given[name] = F.resize(given[name], 200) end
    return F.resize(picture, 200), given
  end

  it("follows polygons, masks and bare boxes", function()
    close({ 12800, 800 }, after(T.Resize(200)).area, 0.01)
    close({ 1600, 100 }, after(T.Pad { -50, 0, 0, 0 }).area, 0.01)
    close({ 3200, 200 }, after(T.RandomHorizontalFlip(1)).area, 0.01)
    local masked = after(T.Compose { T.ToMasks(), T.Resize(200) })
    close({ masked.masks[1]:sum(), 800 }, masked.area, 0.01)
    assert.are.same({ 400 }, after(T.Resize(200), { boxes = boxes_of { { 0, 0, 10, 10 } }, area = { 100 } }).area)
  end)

  it("follows the parts of a collage", function()
    local mosaic = T.Mosaic(50, { center_range = { 1, 1 }, draw = function() return image, target() end })
    close({ 800, 50, 800, 50, 800, 50, 800, 50 }, after(mosaic).area, 0.01)
    local pasted = after(T.CopyPaste { draw = function() return T.Pad { 20, 0, -20, 0 } (image, target()) end })
    assert.are.equal(pasted.masks[1]:sum(), pasted.area[1])
  end)

  it("follows a user's step, unless that computes it", function()
    close({ 12800, 800 }, after(T.Compose { doubled }).area, 0.01)
    local function second(picture, given) return doubled(picture, md.select_instances(given, { 2 })) end
    close({ 800 }, after(T.Compose { second }).area, 0.01)
    local function own(picture, given)
      given.area = md.tensor { 1.0, 2.0 }
      return doubled(picture, given)
    end
    close({ 1, 2 }, after(T.Compose { own }).area, 0)
  end)
end)

describe("crowds", function()
  local files, trees = require "datasets.files", require("datasets.trees")()

  it("are left out by the ready recipes for training, and written by run with their mark", function()
    local root = trees.make { ["a.png"] = files.picture("png"), ["a.json"] = files.coco {
      images = '{"id": 1, "file_name": "a.png", "width": 40, "height": 20}',
      '{"id": 1, "image_id": 1, "category_id": 1, "bbox": [0, 0, 40, 20], "iscrowd": 1, '
        .. '"segmentation": [[0, 0, 40, 0, 40, 20, 0, 20]]}',
    } }
    for _, name in ipairs { "ssd", "yolo", "lsj", "pose" } do
      local loader <close> = md.loader(root, name, { workers = 1, parameters = { size = 64 } })
      assert.are.equal(0, #select(2, loader:next()).labels[1], name)
      local output = trees.path()
      assert.are.equal(0, (support.moondog { "run", name, root, "-o", output, "--set", "size=64" }))
      assert.are.equal(1, select(2, md.dataset(output):get(1)).iscrowd[1], name)
    end
  end)
end)
