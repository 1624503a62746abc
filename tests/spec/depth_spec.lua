-- Pictures of more bits or bands than photographs have. tests/python/test_depth.py has other programs' files.
local md = require "moondog"
local files = require "images.files"
local support = require "support"
local F, T = md.functional, md.transforms
local fails = support.assert_fails
local trees = require("datasets.trees")()

local function noise(channels, dtype, white)
  md.seed(channels)
  return md.Image((md.rand { channels, 40, 48 } * white):to(dtype))
end

local function yolo(bytes, extension)
  local contents = { ["data.yaml"] = "train: images/train\nnames: [a]" }
  for _, name in ipairs { "a", "b", "c", "d" } do
    contents[("images/train/%s.%s"):format(name, extension)] = bytes
    contents[("labels/train/%s.txt"):format(name)] = "0 0.2 0.2 0.8 0.2 0.7 0.8"
  end
  return trees.make(contents)
end

local has_tiff = pcall(md.encode_image, noise(1, "uint8", 255), "tiff")
local with_tiff = has_tiff and it or function(name) pending(name .. ": this build has no TIFF") end

describe("a TIFF", function()
  with_tiff("keeps any dtype and number of bands", function()
    for _, dtype in ipairs { "uint8", "uint16", "int32", "int64", "float16", "float32", "float64" } do
      for _, channels in ipairs { 1, 2, 3, 4, 13 } do
        local image = noise(channels, dtype, 200)
        local back = md.decode_image(md.encode_image(image, "tiff"), { mode = "unchanged" })
        assert.is_true(back.dtype == dtype and back:equal(image) and not back.alpha)
      end
    end
    local rgba = md.Image(noise(4, "float32", 1), { alpha = true })
    assert.is_true(md.decode_image(md.encode_image(rgba, "tiff"), { mode = "unchanged" }).alpha)
    fails(function() return md.decode_image(md.encode_image(rgba, "tiff")) end, 'mode = "unchanged"')
  end)

  with_tiff("of packed 12 bits gives their values", function()
    local tags = { { 256, 2 }, { 257, 1 }, { 258, 12 }, { 262, 1 }, { 273, 8 }, { 279, 3 } }
    local file = files.tiff("\xab\xc1\x23\0", tags)
    assert.are.same({ { { 0xabc, 0x123 } } }, md.decode_image(file, { mode = "unchanged" }):tolist())
  end)

  with_tiff("is a mask only if it has one plane of whole numbers", function()
    local function read(image)
      return md.read_mask(trees.make { ["a.tif"] = md.encode_image(image, "tiff") } .. "/a.tif")
    end
    assert.is_true(read(noise(1, "int32", 1e6)):equal(noise(1, "int32", 1e6)[1]))
    fails(function() return read(noise(1, "float32", 9)) end, "whole class numbers")
    fails(function() return read(noise(5, "uint8", 9)) end, "one plane")
  end)
end)

describe("a picture file", function()
  it("is turned by EXIF that follows a PNG's pixels", function()
    local file = files.png(2, 8, 0, "\1\2")
    file = file:sub(1, -13) .. files.chunk("eXIf", files.exif(6, ">")) .. file:sub(-12)
    assert.are.same({ { { 1 }, { 2 } } }, md.decode_image(file, { mode = "GRAY" }):tolist())
  end)

  it("that is a Git LFS pointer says so, as annotations do", function()
    local pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    fails(function() return md.decode_image(pointer) end, "git lfs pull")
    fails(function() return md.dataset(trees.make { ["a.json"] = pointer } .. "/a.json") end, "git lfs pull")
  end)
end)

describe("bands", function()
  local bands = noise(5, "uint16", 65535)

  it("each change in tone as gray does, and have no hue", function()
    for _, step in ipairs {
      T.ColorJitter(0.4, 0.4, 0.4, 0.2), T.RandomAutocontrast(1), T.RandomAdjustSharpness(2, 1), T.RandomGrayscale(1),
    } do
      md.seed(3)
      local all = step(F.horizontal_flip(bands))
      md.seed(3)
      assert.is_true(all[4]:equal(step(F.horizontal_flip(md.Image(bands[4])))[1]), tostring(step))
    end
  end)

  it("take the mean of ImageNet's statistics, and ask for others", function()
    support.assert_close((bands:double() / 65535 - 0.449) / 0.226, T.ToModelInput()(bands), 1e-5)
    fails(function() return T.ToModelInput({ 0.1, 0.2, 0.3 }, 1)(bands) end, "Set `mean` and `std`")
  end)
end)

describe("ready recipes", function()
  local RECIPES = {
    "classify", "evaluate", "randaugment", "contrastive", "ssd", "yolo", "obb", "lsj", "semantic", "pose",
  }
  local UNLABELLED = { contrastive = true, randaugment = true }

  local function first_batch(root, recipe, range)
    local input = UNLABELLED[recipe] and root .. "/images/train/a.tif" or root
    local loader <close> = md.loader(input, recipe, { parameters = { size = 64 }, range = range, workers = 1 })
    local last
    for _ = 1, 4 do
      for images in loader:batches() do last = md.type(images) and images or images[1] end
    end
    return last
  end

  for name, image in pairs {
    ["16 bits"] = noise(1, "uint16", 65535), ["ten bands"] = noise(10, "uint8", 255),
    ["four bands of floats"] = noise(4, "float32", 1), alpha = md.Image(noise(4, "uint16", 65535), { alpha = true }),
  } do
    with_tiff("work on " .. name, function()
      local root = yolo(md.encode_image(image, "tiff"), "tif")
      for _, recipe in ipairs(RECIPES) do
        local batch = first_batch(root, recipe)
        assert.are.same({ 1, image.shape[1], 64, 64 }, { table.unpack(batch.shape) }, recipe)
        assert.is_true(batch:abs():max() < 3, recipe)
      end
    end)
  end

  with_tiff("ask for the range of measurements", function()
    for _, dtype in ipairs { "float32", "int32" } do
      local root = yolo(md.encode_image(noise(2, dtype, 3000), "tiff"), "tif")
      for _, recipe in ipairs(RECIPES) do
        fails(function() return first_batch(root, recipe) end, "--range")
        assert.is_true(first_batch(root, recipe, { 0, 3000 }):abs():max() < 3, recipe)
      end
    end
  end)

  it("warn where 12 bits are taken for 16", function()
    local root = yolo(md.encode_image(noise(1, "uint16", 4095), "png"), "png")
    local function said(...)
      return (select(2, support.moondog { "run", "yolo", root, "-q", "--set", "size=64", ... }))
    end
    assert.is_truthy(said("-o", trees.make {}):find("--range 0,4095", 1, true))
    assert.are.equal("", said("-o", trees.make {}, "--range", "0,4095"))
  end)
end)
