-- The ready recipes, by name, under each command and under a loader.
local md = require "moondog"
local support = require "support"
local F = md.functional

local SHAPES, SIZE = "examples/shapes/annotations/instances.json", 48

--- Class folders, pictures with masks, and YOLO poses, all from the pictures of the shapes.
local function write_data(folder)
  local function write_image(image, path) md.write_image(image, support.write(folder .. path, "")) end
  for i, image, target in md.dataset(SHAPES):samples() do
    local classes = (F.polygons_to_masks(target.polygons) * target.labels:reshape { #target.labels, 1, 1 }):sum(1)
    write_image(image, ("/classes/%s/%d.jpg"):format(i % 2 == 0 and "even" or "odd", i))
    write_image(image, ("/masks/images/%d.jpg"):format(i))
    write_image(classes:unsqueeze(1):to("uint8"), ("/masks/masks/%d.png"):format(i))
    write_image(image, ("/poses/images/train/%d.jpg"):format(i))
    support.write(("%s/poses/labels/train/%d.txt"):format(folder, i), "0 0.5 0.5 0.4 0.4 0.4 0.5 2 0.6 0.5 1\n")
  end
  support.write(folder .. "/poses/data.yaml",
    "train: images/train\nkpt_shape: [2, 3]\nflip_idx: [1, 0]\nnames: [thing]\n")
end

describe("the ready recipe", function()
  local folder, remove = support.folder()
  local CLASSES, MASKS, POSES = folder .. "/classes", folder .. "/masks", folder .. "/poses/data.yaml"
  lazy_setup(function() write_data(folder) end)
  lazy_teardown(remove)

  local function first_batch(name, input, parameters)
    parameters.size = SIZE
    local loader <close> = md.loader(input, name, { batch_size = 8, workers = 1, parameters = parameters })
    return loader:next()
  end

  local function succeed(words)
    local status, output = support.moondog(words)
    assert.are.equal(0, status, output)
    return output
  end

  for i, case in ipairs {
    { "classify", CLASSES }, { "evaluate", CLASSES }, { "randaugment", CLASSES }, { "contrastive", CLASSES, views = 2 },
    { "ssd", SHAPES, result = "/annotations/instances.json" },
    { "yolo", SHAPES, result = "/annotations/instances.json", set = "mixup=0.5" },
    { "yolo", POSES, result = "/data.yaml" },
    { "lsj", SHAPES, result = "/annotations/instances.json", set = "copy_paste=0.5" },
    { "obb", SHAPES, result = "/annotations/instances.json" },
    { "semantic", MASKS }, { "pose", POSES, result = "/data.yaml" },
  } do
    local name, input = case[1], case[2]
    local function command(verb, ...)
      return succeed { verb, name, input, "--set", "size=" .. SIZE, "--set", case.set or "std={1, 1, 1}", ... }
    end

    it(("%s gives pictures of %s under run and preview"):format(name, input:match("[^/]*$")), function()
      local output = ("%s/run-%d"):format(folder, i)
      command("run", "-o", output)
      local written = md.dataset(output .. (case.result or ""))
      assert.are.same({ 8, {} }, { #written, written:problems() })
      assert.are.same({ 3, SIZE, SIZE * (case.views or 1) }, written:get(1).shape)
      command("preview", "-o", output .. ".png", "--samples", 1, "--size", 64)
      assert.is_true(md.read_image(output .. ".png").shape[3] > 4 * 64)
      assert.matches("images_per_second", command("bench", "--seconds", 0.01, "--batch-size", 2, "--json"))
    end)

    it(("%s gives normalized tensors of %s under a loader"):format(name, input:match("[^/]*$")), function()
      local scaled = first_batch(name, input, { mean = { 0, 0, 0 }, std = { 1, 1, 1 } })
      local normalized = first_batch(name, input, { mean = { 0.5, 0.5, 0.5 }, std = { 0.25, 0.25, 0.25 } })
      if case.views then scaled, normalized = scaled[case.views], normalized[case.views] end
      assert.are.same({ "float32", { 8, 3, SIZE, SIZE } }, { normalized.dtype, normalized.shape })
      assert.is_true(scaled:min() >= 0 and scaled:max() <= 1 and scaled:max() > 0.2)
      local erased = scaled:eq(0) & normalized:eq(0)
      assert.is_true((((scaled - 0.5) * 4 - normalized):abs():lt(1e-5) | erased):all())
    end)
  end

  it("lsj gives masks that fill their boxes", function()
    local _, targets = first_batch("lsj", SHAPES, { scale = { 1, 2 }, copy_paste = 1 })
    for i, masks in ipairs(targets.masks) do
      assert.are.same({ #targets.labels[i], SIZE, SIZE }, masks.shape)
      support.assert_close(targets.boxes[i], F.masks_to_boxes(masks), 2) -- boxes fit the polygons, tips and all
    end
  end)

  it("semantic pads masks with the ignored class", function()
    local _, masks = first_batch("semantic", MASKS, { scale = { 0.5, 0.5 }, ignore_index = 99 })
    assert.is_true(masks[{ {}, 1 }]:eq(99):all())
  end)

  it("pose swaps the joints that the data set pairs", function()
    local _, targets = first_batch("pose", POSES, { flip = 1, degrees = 0, translate = 0, scale = 0 })
    support.assert_close({ 0.4 * SIZE, SIZE / 2, 1, 0.6 * SIZE, SIZE / 2, 2 }, targets.keypoints[1], 1e-3)
  end)

  it("yolo keeps an outlined object down to 0.01 of its box, and a bare box down to 0.1", function()
    local source = support.read("lua/recipes/yolo.lua")
    local still = source:gsub(" mosaic = 1,", " mosaic = 0,"):gsub("translate = 0.1", "translate = 0")
    local recipe, canvas = assert(load((still:gsub("scale = 0.5", "scale = 0"))))(), { canvas_size = { 100, 100 } }
    local squares = {}
    for i, seen in ipairs { 5, 20, 40 } do -- 0.0025, 0.04 and 0.16 of each
      squares[i] = { { seen - 100, seen - 100, seen, seen - 100, seen, seen, seen - 100, seen } }
    end
    local polygons = md.Polygons(squares, canvas)
    local boxes = F.clamp_bounding_boxes(F.polygons_to_boxes(polygons))
    local function kept(target) return select(2, recipe(support.image(100, 100), target)).labels end
    assert.are.same({ 2, 3 }, kept { boxes = boxes, labels = { 1, 2, 3 }, polygons = F.crop(polygons, 0, 0, 100, 100) })
    assert.are.same({ 3 }, kept { boxes = boxes, labels = { 1, 2, 3 } })
  end)

  it("yolo stops its mosaics for the last epochs", function()
    local function most_objects(epochs)
      local _, targets = first_batch("yolo", POSES, { epochs = epochs, close_mosaic = 10 })
      local most = 0
      for _, labels in ipairs(targets.labels) do most = math.max(most, #labels) end
      return most
    end
    assert.is_true(most_objects(11) > 1)
    assert.are.equal(1, most_objects(10))
  end)

  it("contrastive refuses labels that its views would leave behind", function()
    support.assert_fails(function() first_batch("contrastive", SHAPES, {}) end, "give only the pictures")
  end)

  describe("with a function of the manual pasted in", function()
    local manual = support.read("docs/custom-transforms.md")

    local function run_with(step, name, input)
      local definition = manual:match("local function " .. step .. "%(.-\nend\n")
      local source = support.read("lua/recipes/" .. name .. ".lua")
        :gsub("local T = md.transforms\n", "%0local F = md.functional\n" .. definition)
        :gsub("\n  T.ToModelInput", "\n  " .. step .. ",%0")
      local loader <close> = md.loader(input, { recipe_source = source, workers = 1, parameters = { size = SIZE } })
      return loader:next()
    end

    it("works where the call fits", function()
      for name, input in pairs { ssd = SHAPES, yolo = SHAPES, lsj = SHAPES, pose = POSES } do
        local _, targets = run_with("drop_small", name, input)
        assert.is_true(F.box_area(targets.boxes[1]):ge(64):all())
      end
      assert.are.equal(2, #run_with("warm", "contrastive", CLASSES))
    end)

    it("says how it differs where it does not", function()
      for name, input in pairs { classify = CLASSES, semantic = MASKS, yolo = SHAPES } do
        support.assert_fails(function() run_with("warm", name, input) end,
          "has 1 parameter and is called with 2 values", 'T.Lambda(warm, "Image")')
      end
      support.assert_fails(function() run_with("drop_small", "contrastive", CLASSES) end,
        "has 2 parameters and is called with 1 value")
      support.assert_fails(function() run_with("drop_small", "classify", CLASSES) end, "drop_small", "a class label")
      support.assert_fails(function() run_with("drop_small", "semantic", MASKS) end, "drop_small", "a Mask")
    end)
  end)
end)
