-- Dense maps and optical flow: how they move, and that they reach batches, previews, traces and files.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local T, F = md.transforms, md.functional
local close, fails = support.assert_close, support.assert_fails
local HEIGHT, WIDTH = 48, 64

local function last(...) return (select(select("#", ...), ...)) end

--- 2 x H x W: the centre of each pixel.
local function centres(height, width)
  local zero = md.zeros { height, width }
  return md.stack { zero + md.arange(width):unsqueeze(1) + 0.5, zero + md.arange(height):unsqueeze(2) + 0.5 }
end

local function uniform(x, y) return md.ones { 2, HEIGHT, WIDTH } * md.tensor({ x, y }):reshape { 2, 1, 1 } end
local function vector_at(flow, x, y) return flow[{ {}, math.floor(y) + 1, math.floor(x) + 1 }] end

local STEPS = {
  T.RandomHorizontalFlip(1), T.RandomVerticalFlip(1), T.Transpose { p = 1 }, T.D4(), T.RandomRotate90 { p = 1 },
  T.Resize { 96, 80 }, T.RandomResizedCrop({ 60, 50 }, { 0.8, 1 }), T.RandomCrop(40), T.Pad(5), T.LetterBox(96),
  T.RandomRotation(180), T.RandomRotation(90, { expand = true }), T.ShiftScaleRotate { p = 1 },
  T.RandomAffine(40, { scale = { 0.8, 1.4 }, shear = 15 }), T.RandomPerspective(0.4, 1),
  T.GridDistortion { p = 1 }, T.OpticalDistortion { p = 1, distort_limit = { 0.2, 0.3 } },
  T.Warp(function(x, y) return 63 - x + 2 * (y / 8):sin(), y end),
}

describe("optical flow", function()
  it("mirrors, turns and scales", function()
    local flow = md.OpticalFlow(uniform(3, 1))
    for expected, moved in pairs {
      [{ -3, 1 }] = F.horizontal_flip(flow), [{ 3, -1 }] = F.vertical_flip(flow), [{ 1, 3 }] = F.transpose(flow),
      [{ 1, -3 }] = F.rotate(flow, 90), [{ 1.5, 2 }] = F.resize(flow, { 96, 32 }),
      [{ 3, 1 }] = F.pad(flow, 30, { padding_mode = "edge" }),
    } do
      assert.are.equal("OpticalFlow", md.type(moved))
      close(expected, vector_at(moved, 25, 20), 1e-5)
    end
    close(uniform(3, 1), flow)
  end)

  it("leads from a key point to its partner after every geometric step", function()
    local field = uniform(5, -3) + centres(HEIGHT, WIDTH) * 0.02
    local points = md.KeyPoints({ { 30.5, 26.5 }, { 30.5 * 1.02 + 5, 26.5 * 1.02 - 3 } },
      { canvas_size = { HEIGHT, WIDTH } })
    for seed = 1, 4 do
      for _, step in ipairs(STEPS) do
        md.seed(seed)
        local _, flow, pair = step(support.image(), md.OpticalFlow(field), points)
        local miss = vector_at(flow, pair[{ 1, 1 }], pair[{ 1, 2 }]) - (pair[2] - pair[1])
        assert.is_true(miss:abs():max() < 0.3, ("%s misses by %s"):format(step, miss))
      end
    end
  end)

  it("still takes each pixel of one frame to its place in the next after an elastic warp", function()
    local displacement = F.gaussian_blur(md.randn { 2, HEIGHT, WIDTH }, 21, 6):permute(2, 3, 1):unsqueeze(1) * 0.5
    local where = F.elastic(md.DenseMap(centres(HEIGHT, WIDTH)), displacement)
    local ends = centres(HEIGHT, WIDTH) + F.elastic(md.OpticalFlow(uniform(4, -2)), displacement) - 0.5
    local moved = F.remap(where, ends[1], ends[2]) - where - uniform(4, -2)
    assert.is_true(moved[{ {}, { 12, 36 }, { 12, 52 } }]:abs():max() < 0.05)
  end)

  it("keeps its dtype, its frames, its holes and its fill", function()
    local clip = md.stack({ uniform(3, 1), uniform(0, math.huge) }):to("float16")
    local corners = { { 0, 0 }, { 64, 0 }, { 64, 48 }, { 0, 48 } }
    local inset = { { 10, 10 }, { 50, 4 }, { 60, 40 }, { 4, 44 } }
    for _, moved in ipairs {
      F.rotate(md.OpticalFlow(clip, { sparse = true }), 90, { fill = 7 }),
      F.perspective(md.OpticalFlow(clip, { sparse = true }), corners, inset, { fill = 7 }),
    } do
      assert.are.same({ "float16", true, { 2, 2, HEIGHT, WIDTH } }, { moved.dtype, moved.sparse, moved.shape })
      close({ 7, 7 }, vector_at(moved[1], 0, 0))
      assert.are.equal(math.huge, vector_at(moved[2], 32, 24):abs():max())
    end
  end)

  it("is refused where it would be wrong", function()
    fails(function() md.OpticalFlow(md.ones { 48, 64, 2 }) end, "[..., 2, H, W]")
    fails(function() md.OpticalFlow(uniform(1, 1):to("int32")) end, "a float dtype")
    fails(function() T.Pad(4, { padding_mode = "reflect" })(md.OpticalFlow(uniform(1, 1))) end, "the wrong way")
    local function draw() return support.image(), md.OpticalFlow(uniform(1, 1)) end
    fails(function() T.DetectionMixUp { draw = draw }(draw()) end, "two scenes")
  end)
end)

describe("a dense map", function()
  local image = md.Image(md.rand { 1, HEIGHT, WIDTH })

  it("moves as the picture's pixels do", function()
    for _, step in ipairs(STEPS) do
      local picture, map = step(image, md.DenseMap(image[1]))
      local shown = map:ne(0)
      assert.are.equal("DenseMap", md.type(map))
      close(picture[1][shown], map[shown], 1e-5)
    end
    local function draw() return image, md.DenseMap(image) end
    close(T.Mosaic(32, { draw = draw })(draw()))
  end)

  it("is never overshot, and not blended if it is sparse", function()
    local depth = md.rand({ HEIGHT, WIDTH }):gt(0.7) * 80.0
    for _, step in ipairs { T.Resize({ 70, 50 }, "bicubic"), T.RandomRotation(30, "bicubic") } do
      assert.is_true(step(md.DenseMap(depth)):min() >= 0)
      assert.is_true(#step(md.DenseMap(depth)):unique() > 2)
      close({ 0, 80 }, step(md.DenseMap(depth, { sparse = true })):unique())
      close({ 0, 80 }, last(step(support.image(), { depth = depth })).depth:unique())
    end
  end)

  it("is left alone by steps on colour, and by the picture's fill", function()
    local depth = md.DenseMap(md.rand { HEIGHT, WIDTH } * 50)
    local step = T.Compose { T.ColorJitter(0.5), T.CoarseDropout { p = 1 }, T.RandomErasing(1), T.ToModelInput() }
    close(depth, last(step(support.image(), depth)))
    assert.are.equal(0, last(T.Pad(1, 114)(support.image(), depth))[{ 1, 1 }])
    assert.are.equal(-1, last(T.Pad(1, { fill = { Image = 114, DenseMap = -1 } })(support.image(), depth))[{ 1, 1 }])
  end)

  it("keeps the frames that its video keeps", function()
    local clip, step = md.rand { 5, 2, 8, 8 }, T.UniformTemporalSubsample(2)
    local video, map, mask = step(md.Video(clip), md.DenseMap(clip), md.Mask(clip))
    close(video, map)
    close(video, mask)
    fails(function() step(md.Video(clip), md.OpticalFlow(clip)) end, "frames that are dropped")
  end)

  it("is known by its name", function()
    local target = { depth = image:as_tensor(), flow = uniform(3, 1) }
    local _, moved = T.Compose { T.RandomInvert(1), T.RandomHorizontalFlip(1) }(image:as_tensor(), target)
    close(image:flip(-1), moved.depth)
    close(uniform(-3, 1), moved.flow)
    assert.are.equal("Tensor", md.type(moved.flow))
    local unclear = { flow = md.ones { HEIGHT, WIDTH, 2 }, disparity = image[1], normals = md.ones { 3, 48, 64 } }
    for name, value in pairs(unclear) do
      fails(function() T.RandomHorizontalFlip(1)(image, { [name] = value }) end, "value 2." .. name, "would not move")
    end
  end)
end)

describe("maps and flow", function()
  local trees = require("datasets.trees")()
  local RECIPE = [[local md = require "moondog"; local T = md.transforms
    return function(image, label)
      local target = { label = label, depth = md.DenseMap(image[1] * 0.5) }
      target.flow = md.OpticalFlow(md.ones { 2, 48, 64 })
      image = md.functional.resize(image, { 48, 64 })
      target.depth = md.functional.resize(target.depth, { 48, 64 })
      return T.RandomHorizontalFlip(1)(image, target)
    end]]

  local function folder()
    return trees.make { ["a/1.png"] = files.picture("png"), ["b/2.png"] = files.picture("png") }
  end

  it("are stacked in batches, and move there", function()
    for _, collate in ipairs { "stack", "pad" } do
      local loader <close> = md.loader(folder(), {
        batch_size = 2, workers = 1, collate = collate, recipe_source = RECIPE,
        batch_recipe_source = 'return require("moondog").transforms.Resize { 96, 32 }',
      })
      local target = last(loader:next())
      assert.are.same({ { 2, 96, 32 }, { 2, 2, 96, 32 } }, { target.depth.shape, target.flow.shape })
      close({ -0.5, 2 }, vector_at(target.flow[2], 5, 5), 1e-5)
    end
  end)

  it("are written beside their pictures, in a data set that opens again", function()
    for format, stem in pairs { classes = "/a/1", webdataset = false } do
      local output = trees.path()
      local recipe = support.write(output .. ".lua", RECIPE)
      local status, text = support.moondog { "run", recipe, folder(), "-o", output, "--format", format }
      assert.are.equal(0, status, text)
      assert.is_nil(text:find("left out"), text)
      assert.are.equal(2, #md.dataset(output))
      if stem then
        close(uniform(-1, 1), md.load(output .. stem .. ".flow.npy"))
        assert.are.same({ 48, 64 }, md.load(output .. stem .. ".depth.npy").shape)
      else
        assert.is_truthy(support.read(output .. "/shard-000000.tar"):find("1.flow.npy", 1, true))
      end
    end
  end)

  it("get cells of their own in a preview", function()
    local scenes = support.internal("moondog.show.scenes").of(support.image(),
      { depth = md.DenseMap(centres(HEIGHT, WIDTH)[1]), flow = md.OpticalFlow(uniform(3, 0)) })
    assert.are.same({ 3, "depth 0.5 to 63.5", "flow up to 3 px" }, { #scenes, scenes[2].legend, scenes[3].legend })
    close({ 40, 25, 110, 250, 235, 80 }, { vector_at(scenes[2].picture, 0, 0), vector_at(scenes[2].picture, 63, 0) })
    close({ 255, 0, 0 }, vector_at(scenes[3].picture, 0, 0))
  end)

  it("are traced", function()
    local flow = md.OpticalFlow(uniform(3, 1))
    local trace = md.trace(T.Compose { T.RandomRotation(90), T.Resize(24) }, support.image(), flow)
    close(last(table.unpack(trace.output, 1, 2)), last(trace:replay(support.image(), flow)))
    close({ 3, 1 }, vector_at(trace:to_source(trace.output[2]), 32, 24), 1e-5)
  end)
end)
