-- What the values of masks stand for, and what objects' masks cost.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local F, T = md.functional, md.transforms
local same, fails = support.assert_close, support.assert_fails
local jpeg = files.picture()
local trees = require("datasets.trees")()

--- 20 x 40, with `value` in a square of 8 x 8.
local function square(value)
  local plane = md.zeros({ 1, 20, 40 }, { dtype = "uint8" })
  plane[{ 1, { 9, 16 }, { 9, 16 } }] = value
  return plane
end

local function encode(planes, format) return md.encode_image(md.Image(planes), format or "png") end

local function smoothed(planes) return F.gaussian_blur(md.Image(planes), 3, 0.6) end

local function with_mask(bytes, more)
  local contents = { ["images/a.jpg"] = jpeg, ["masks/a.png"] = bytes }
  for name, text in pairs(more or {}) do contents[name] = text end
  return trees.make(contents)
end

local function run(recipe, input, ...)
  local out = trees.path()
  if recipe:find(" ") then recipe = trees.make { ["r.lua"] = recipe } .. "/r.lua" end
  local status, output = support.moondog { "run", recipe, input, "-o", out, ... }
  assert.are.equal(0, status, output)
  return out
end

local SAME = "return function(...) return ... end"

describe("black-and-white masks", function()
  local white, black = square(255), square(0)

  it("are 0 and 1, however they are saved", function()
    for name, bytes in pairs {
      grey = encode(white), rgb = encode(md.cat({ white, white, white }, 1)), smoothed = encode(smoothed(white)),
      jpeg = encode(white, "jpeg"), alpha = encode(md.cat({ black, black, black, white }, 1)),
      ["16 bits"] = md.encode_image(md.Mask(white[1]:to("int32") * 257)),
      ["white with alpha"] = encode(md.cat({ black + 255, white }, 1)),
    } do
      local dataset = md.dataset(with_mask(bytes))
      assert.are.same({ "foreground" }, dataset.classes, name)
      assert.is_true(trees.second(dataset):eq(square(1)[1]):all(), name)
    end
  end)

  it("are 0 and 1 beside a second picture too", function()
    local root = trees.make { ["A/a.jpg"] = jpeg, ["B/a.jpg"] = jpeg, ["label/a.png"] = encode(white) }
    same(square(1)[1], trees.second(md.dataset(root, { kind = "pairs" })).mask)
  end)

  it("go by their colours where a palette has no others", function()
    local BLACK, WHITE = "\0\0\0\0", "\255\255\255\0"
    local function bmp(palette, inside, outside)
      local plain = outside:rep(40)
      local rows = plain:rep(4) .. (outside:rep(8) .. inside:rep(8) .. outside:rep(24)):rep(8) .. plain:rep(8)
      return "BM" .. ("<I4I4I4I4i4i4I2I2I4I4I4I4I4I4"):pack(862, 0, 62, 40, 40, 20, 1, 8, 0, 800, 0, 0, 2, 0)
        .. palette .. rows
    end
    for _, other in ipairs { bmp(WHITE .. BLACK, "\0", "\1"), encode(white) } do
      local dataset = md.dataset(with_mask(other,
        { ["images/b.jpg"] = jpeg, ["masks/b.bmp"] = bmp(BLACK .. WHITE, "\1", "\0") }))
      for i = 1, 2 do same(square(1)[1], trees.second(dataset, i)) end
    end
  end)

  it("are written as they came, padded with background, and become one class", function()
    local root = with_mask(encode(white))
    same(white[1], md.read_mask(run(SAME, root) .. "/masks/a.png"))
    local padded = { "--set", "size=80", "--set", "scale={0.25,0.25}", "--set", "flip=0" }
    assert.are.equal(64 * 255, md.read_mask(run("semantic", root, table.unpack(padded)) .. "/masks/a.png"):sum())
    local loader <close> = md.loader(root, "semantic", { parameters = { size = 128, scale = { 0.25, 0.25 } } })
    assert.are.same({ 0, 1 }, select(2, loader:next()):unique():tolist())
    for _, format in ipairs { "yolo", "coco" } do
      local dataset = md.dataset(run(SAME, root, "--format", format))
      trees.assert_objects({ { "foreground", 8, 8, 16, 16 } }, dataset)
      assert.is_nil(next(dataset.classes, (next(dataset.classes))))
    end
    same(square(1)[1], trees.second(md.dataset(run(SAME, root, "--format", "voc"))))
  end)

  it("are not such where any split has another value, or a list says so", function()
    local root = trees.make { ["train/images/a.jpg"] = jpeg, ["train/masks/a.png"] = encode(white),
      ["val/images/a.jpg"] = jpeg, ["val/masks/a.png"] = encode(square(1)) }
    for _, dataset in ipairs { md.dataset(root), md.dataset(root, { split = "train" }), md.dataset(root .. "/train"),
      md.dataset(with_mask(encode(white), { ["classes.txt"] = "a\nb\nc" })),
      md.dataset(with_mask(encode(white), { ["classes.txt"] = "255\tcrack" })) } do
      same(white[1], trees.second(dataset))
    end
  end)
end)

describe("masks of several classes", function()
  it("are refused with the remedy as JPEG, or with smoothed edges", function()
    fails(function() md.dataset(with_mask(encode(square(120), "jpeg"))):get(1) end, "a.png", "as PNG")
    local planes = md.zeros({ 1, 200, 400 }, { dtype = "uint8" })
    planes[{ 1, { 20, 90 }, { 20, 90 } }], planes[{ 1, { 120, 190 }, { 20, 90 } }] = 120, 255
    local blurred = F.rotate(md.Image(planes), 10, { interpolation = "bilinear" })
    fails(function() md.dataset(with_mask(encode(blurred))):get(1) end, "smoothed edges", "nearest")
  end)

  it("take colours from CamVid's tables, and transparency for black", function()
    local colored = encode(md.cat({ square(64), square(128), square(64), square(255) }, 1))
    for name, text in pairs { ["class_dict.csv"] = "name,r,g,b\r\nVoid, 0, 0, 0\r\nAnimal, 64, 128, 64\r\n",
      ["label_colors.txt"] = "0 0 0\tVoid\n64 128 64\tAnimal\n" } do
      local dataset = md.dataset(with_mask(colored, { [name] = text }))
      assert.are.same({ [0] = "Void", "Animal" }, dataset.classes)
      same(square(1)[1], trees.second(dataset))
    end
  end)

  it("have the background as 0, wherever it is listed", function()
    for _, root in ipairs {
      with_mask(encode(2 - square(2)), { ["classes.txt"] = "leaf\nstem\nBackground" }),
      trees.make { ["JPEGImages/a.jpg"] = jpeg, ["labelmap.txt"] = "leaf:48,112,32::\nbackground:0,0,0::\n",
        ["SegmentationClass/a.png"] = encode(md.cat({ square(48), square(112), square(32) }, 1)) },
    } do
      for _, dataset in ipairs { md.dataset(root), md.dataset(run(SAME, root)) } do
        assert.are.equal("leaf", dataset.classes[1])
        same(square(1)[1], trees.second(dataset))
      end
      trees.assert_objects({ { "leaf", 8, 8, 16, 16 } }, md.dataset(run(SAME, root, "--format", "coco")))
    end
  end)

  it("give an object for class 0 where that is no background", function()
    local root = with_mask(encode(square(1)), { ["classes.txt"] = "sky\ncat" })
    trees.assert_objects({ { "sky", 0, 0, 40, 20 }, { "cat", 8, 8, 16, 16 } },
      md.dataset(run(SAME, root, "--format", "coco")))
  end)
end)

describe("many small RLE objects", function()
  local SIDE, COUNT = 2000, 2200
  local function corner(i) return i % 50 * 39, i // 50 * 43 end

  local function make()
    local objects = { images = ('{"id": 1, "file_name": "a.png", "width": %d, "height": %d}'):format(SIDE, SIDE) }
    for i = 1, COUNT do
      local x, y = corner(i)
      local first = x * SIDE + y
      objects[i] = ('{"id": %d, "image_id": 1, "category_id": 1, "bbox": [%d, %d, 30, 30], "segmentation": '
        .. '{"size": [%d, %d], "counts": [%d, %s30, %d]}}'):format(i, x, y, SIDE, SIDE, first,
        ("30, %d, "):format(SIDE - 30):rep(29), SIDE * SIDE - first - 29 * SIDE - 30)
    end
    return trees.make { ["a.json"] = files.coco(objects),
      ["a.png"] = encode(md.zeros({ 1, SIDE, SIDE }, { dtype = "uint8" })) }
  end

  it("go through a recipe and every writer in 150 MB", function()
    local root = make()
    local flip = 'local T = require("moondog").transforms '
      .. "return T.Compose { T.RandomHorizontalFlip(1), T.SanitizeBoundingBoxes() }"
    local outputs = {}
    for _, format in ipairs { "coco", "yolo", "masks" } do
      outputs[format] = md.dataset(run(flip, root, "--format", format, "--memory", 150, "--workers", 1))
    end
    assert.are.equal(COUNT * 900, trees.second(outputs.masks):sum())
    local x, y = corner(COUNT)
    for _, format in ipairs { "coco", "yolo" } do
      local masks = trees.masks(trees.second(outputs[format]))
      same({ SIDE - x - 30, y, SIDE - x, y + 30 }, F.masks_to_boxes(masks)[COUNT])
    end
  end)

  it("give the pixels of dense masks under a warp", function()
    local masks = F.crop(trees.second(md.dataset(make())).masks, 1, 1, 100, 120)
    local dense = md.Mask(md.tensor(masks + 0))
    local warp = T.RandomAffine { degrees = { 20, 20 }, scale = { 1.3, 1.3 } }
    assert.is_true(dense:sum() > 5000 and warp(masks):eq(warp(dense)):all())
  end)
end)
