local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional

local function target_of(rows, height, width)
  local labels = {}
  for i = 1, #rows do labels[i] = i end
  return { boxes = support.boxes(rows, height, width), labels = md.tensor(labels) }
end

local function column(trace, field)
  local values = {}
  for i, step in ipairs(trace.steps) do values[i] = step[field] or false end
  return values
end

local function jitter(image, ...) return F.adjust_brightness(image, 0.5 + math.random()), ... end

local function varied()
  return T.Compose {
    T.RandomPhotometricDistort(),
    T.RandomChoice { T.RandomRotation(20), T.RandomPerspective { p = 1 }, T.RandomZoomOut() },
    T.RandomOrder { T.RandomHorizontalFlip(), jitter, T.GaussianNoise() },
    T.RandomApply { T.ElasticTransform(), T.RandomErasing() },
    T.RandomResizedCrop(24),
  }
end

local function floats(height, width) return F.to_dtype(support.image(height, width), "float32", true) end

describe("md.trace", function()
  local image, target
  before_each(function()
    md.seed(1)
    image, target = support.image(), target_of { { 0, 0, 8, 8 }, { 24, 16, 40, 32 } }
  end)

  it("records nested steps, plain functions and the transforms that those call", function()
    local flip = T.RandomVerticalFlip(1)
    local function mine(...) return flip(...) end
    local trace = md.trace(T.Compose {
      T.RandomApply { T.CenterCrop(20), T.SanitizeBoundingBoxes(), p = 1 }, mine, T.RandomApply { T.Pad(1), p = 0 },
    }, image, target)
    local names = column(trace, "name")
    assert.matches("^mine, trace_spec.lua:%d+$", table.remove(names, 4))
    assert.are.same({ "RandomApply", "CenterCrop", "SanitizeBoundingBoxes", "RandomVerticalFlip", "RandomApply" },
      names)
    assert.are.same({ 1, 2, 2, 1, 2, 1 }, column(trace, "depth"))
    assert.are.same({ 1, 1, 0, 0, 0, 0 }, column(trace, "lost"))
    assert.are.same({ 0, 1, 0, 0, 0, 0 }, column(trace, "empty"))
    assert.are.same({ flip = true }, trace.steps[5].params)
    assert.is_true(trace.steps[1].seconds >= trace.steps[2].seconds and trace.steps[2].seconds > 0)
    assert.matches("\n2    CenterCrop +Image uint8 3x20x20 +1 %(%+1 empty%) +1 +%d", tostring(trace))
    assert.matches("flip = true\n6  RandomApply .* skipped$", tostring(trace))
  end)

  it("takes a lone transform or function as one step", function()
    assert.are.same({ "Resize" }, column(md.trace(T.Resize(8), image), "name"))
    assert.matches("^jitter, ", md.trace(jitter, image).steps[1].name)
    support.assert_fails(function() md.trace(T.Resize, image) end, "Call it: T.Resize()")
    support.assert_fails(function() md.trace(image) end, "expected a transform or a function")
    support.assert_fails(function() md.trace(jitter) end, "give it a sample")
  end)

  it("changes neither the results nor the random stream", function()
    for seed = 1, 12 do
      md.seed(seed)
      local expected, expected_target = varied()(floats(), target)
      local next_draw = math.random()
      md.seed(seed)
      local actual, actual_target = md.trace(varied(), floats(), target):results()
      assert.is_true(expected:equal(actual) and expected_target.boxes:equal(actual_target.boxes))
      assert.are.equal(next_draw, math.random())
    end
  end)

  it("keeps each step's values from a later step that writes to them", function()
    local function wipe(picture, labels)
      picture:zero_()
      labels.boxes = nil
      return picture, labels
    end
    local trace = md.trace(T.Compose { T.Identity(), wipe }, image, target)
    assert.is_true(trace.steps[1].values[1]:equal(support.image()))
    assert.are.equal(2, #trace.steps[1].values[2].boxes)
    assert.are.same({ 0, 2 }, column(trace, "lost"))
  end)

  it("ends at a step that fails, with the error of a plain call, and takes its hooks away", function()
    local pipeline = T.Compose { T.Resize(8), T.Compose { function(picture) return picture end }, T.Pad(1) }
    local steps = support.internal "moondog.pipeline.steps"
    local call, step_call = getmetatable(pipeline).__call, steps.call
    local trace = md.trace(pipeline, image, target)
    assert.are.equal(select(2, pcall(pipeline, image, target)), trace.error)
    assert.are.same({ false, true, true }, column(trace, "failed"))
    assert.matches("FAILED.*and returned 1", tostring(trace))
    support.assert_fails(function() trace:results() end, "the pipeline failed", "and returned 1")
    assert.are.equal(call, getmetatable(pipeline).__call)
    assert.are.equal(step_call, steps.call)
  end)

  describe("replay", function()
    it("does the same again, and leaves the caller's stream alone", function()
      for seed = 1, 12 do
        md.seed(seed)
        local trace = md.trace(varied(), floats())
        md.seed(99)
        local first_draw = math.random()
        md.seed(99)
        assert.is_true(trace:replay(floats()):equal(trace:results()))
        assert.are.equal(first_draw, math.random())
      end
    end)

    it("keeps a crop that was chosen by boxes, for a sample without them", function()
      local trace = md.trace(T.RandomIoUCrop { sampler_options = { 0.1 } }, image, target)
      assert.is_table(trace.steps[1].params)
      assert.is_true(trace:replay(md.Mask(image[1])):equal(trace:results()[1]))
    end)

    it("takes the same share of a picture of another size", function()
      local trace = md.trace(T.RandomResizedCrop(100, { scale = { 0.5, 0.6 } }), floats(100, 100),
        target_of({ { 45, 45, 55, 55 } }, 100, 100))
      local _, twice = trace:replay(floats(200, 200), target_of({ { 90, 90, 110, 110 } }, 200, 200))
      local function sides(labels) return labels.boxes[{ 1, { 3, 4 } }] - labels.boxes[{ 1, { 1, 2 } }] end
      support.assert_close(sides(select(2, trace:results())), sides(twice), 0.2)
    end)

    it("draws anew where the old parameters would leave labels behind", function()
      local mix = T.AugMix { severity = 10 }
      for seed = 1, 6 do
        md.seed(seed)
        local trace = md.trace(mix, image)
        md.seed(seed)
        assert.is_true(mix(image, target):equal((trace:replay(image, target))))
      end
    end)
  end)

  describe("to_source", function()
    local function points(rows, size) return md.KeyPoints(rows, { canvas_size = size }) end

    it("undoes a letterbox on predictions", function()
      local trace = md.trace(T.Compose { T.LetterBox(128), T.ToModelInput() }, image)
      local predicted = support.boxes({ { 8, 28, 60, 72 }, { 0, 0, 128, 128 } }, 128, 128)
      local back = trace:to_source { boxes = predicted, score = 1 }
      support.assert_close({ { 4, 6, 30, 28 }, { 0, 0, 64, 48 } }, back.boxes, 1e-4)
      assert.are.same({ 48, 64 }, back.boxes.canvas_size)
      assert.are.equal(1, back.score)
    end)

    it("undoes warps, and the geometry and arithmetic of plain functions", function()
      local function mine(picture, labels)
        return md.wrap(1 - F.vertical_flip(F.pad(picture, 3)):float() / 255, picture), F.vertical_flip(F.pad(labels, 3))
      end
      local source = points({ { 30, 20 }, { 36.5, 28 } }, { 48, 64 })
      for _ = 1, 10 do
        local trace = md.trace(T.Compose {
          T.RandomAffine(30, { scale = { 0.8, 1.2 }, shear = 10 }), mine, T.RandomPerspective(0.3, 1),
          T.RandomHorizontalFlip(), T.RandomResizedCrop(40), T.ColorJitter(0.2, 0.2), T.ToPureTensor(),
        }, image, source)
        support.assert_close(source, trace:to_source(points(select(2, trace:results()), { 40, 40 })), 1e-3)
      end
    end)

    it("undoes a tensor's slices, flips and transposes", function()
      local trace = md.trace(function(picture)
        return md.Image(picture[{ {}, { 5, 24 }, { 11, 40 } }]:flip(-1):permute(3, 2, 1):movedim(3, 1))
      end, image)
      support.assert_close({ { 38, 7 } }, trace:to_source(points({ { 3, 2 } }, { 30, 20 })), 1e-4)
    end)

    it("names the step that cannot be undone", function()
      local function assign_mirror(picture)
        picture[1] = F.horizontal_flip(picture)[1]
        return picture
      end
      for reason, step in pairs {
        ["(ElasticTransform) cannot be undone: elastic bends"] = T.ElasticTransform(),
        ["(Pad) cannot be undone: pad shows parts"] = T.Pad(2, { padding_mode = "reflect" }),
        ["(FiveCrop) cannot be undone: it gives several pictures"] = T.FiveCrop(8),
        ["roll wraps the picture"] = function(picture) return md.wrap(picture:roll(3, -1), picture) end,
        ["indexing picks pixels"] = function(picture) return md.Image(picture[{ {}, md.tensor { 2, 9, 4 } }]) end,
        ["it makes a new picture"] = function(picture) return md.Image(md.zeros(picture.shape)) end,
        ["arithmetic mixes pictures"] = function(picture) return md.Image(picture + F.horizontal_flip(picture)) end,
        ["paste makes one picture"] = function(picture) return F.paste(picture, support.image(8, 8), 0, 0) end,
        ["assignment mixes pictures"] = assign_mirror,
      } do
        local trace = md.trace(T.Compose { T.Identity(), step, T.Resize { 16, 16 } }, image)
        support.assert_fails(function() trace:to_source(points({ { 1, 1 } }, { 16, 16 })) end, "step 2 (", reason)
      end
    end)

    it("refuses labels that it would get wrong", function()
      local trace = md.trace(T.Resize { 16, 16 }, image)
      support.assert_fails(function() trace:to_source(target) end, "canvas_size {48, 64}", "output is 16x16")
      support.assert_fails(function() trace:to_source(md.tensor { { 1, 2, 3, 4 } }) end, "found no BoundingBoxes")
    end)
  end)

  describe("in a file", function()
    local path, remove
    before_each(function()
      path, remove = support.folder()
      path = path .. "/trace.json"
    end)
    after_each(function() remove() end)

    it("prints, replays and maps back as before", function()
      for seed = 1, 8 do
        md.seed(seed)
        local trace = md.trace(varied(), floats(), target)
        trace:save(path)
        local loaded = md.load_trace(path, varied())
        assert.are.equal(tostring(trace), tostring(loaded))
        assert.are.same(trace.geometry, loaded.geometry)
        assert.is_true(loaded:replay(floats(), target):equal((trace:results())))
      end
      support.assert_fails(function() md.load_trace(path):replay(image) end, "needs the pipeline")
      support.assert_fails(function() md.load_trace(path):results() end, "holds no tensors")
    end)

    it("replays a transform that draws both for its parameters and for each tensor", function()
      local pipeline = md.Transform {
        make_params = function() return { gain = math.random() } end,
        transform = function(_, leaf, params) return leaf * params.gain + math.random() end,
      }()
      local trace = md.trace(pipeline, image)
      trace:save(path)
      assert.is_true(md.load_trace(path, pipeline):replay(image):equal((trace:results())))
    end)

    it("is JSON whatever was drawn or raised", function()
      local Odd = md.Transform {
        name = 'Odd "one"\n',
        make_params = function() return { math.huge, noise = md.rand { 2 }, text = "\255" } end,
        transform = function() error("bad \255\1 \\") end,
      }
      md.trace(Odd(), image):save(path)
      assert.are.equal(0, (support.shell("python3 -m json.tool " .. support.quote(path))))
      assert.matches("bad %?\1 \\$", md.load_trace(path).error)
    end)

    it("refuses to replay another pipeline", function()
      md.trace(T.Compose { T.Resize(8), T.Pad(1) }, image):save(path)
      local function replay(...)
        local pipeline = T.Compose { ... }
        return function() md.load_trace(path, pipeline):replay(image) end
      end
      support.assert_fails(replay(T.Resize(8), T.CenterCrop(4)), "runs CenterCrop where the trace has Pad")
      support.assert_fails(replay(T.Resize(8)), "ends where the trace has Pad")
      support.assert_fails(replay(T.Resize(8), T.Pad(1), T.Pad(1)), "no more steps")
    end)

    it("refuses a newer version and damaged files", function()
      md.trace(T.RandomCrop(8), image):save(path)
      local text = support.read(path)
      for complaint, change in pairs {
        ["has version 3 of the format"] = { '"version": 1', '"version": 3' },
        ["is no trace of moondog"] = { "moondog%-trace", "other" },
        ['"stream" of step 1 is 5'] = { '"stream": "[^"]*"', '"stream": 5' },
        ["step 1 has the depth 3"] = { '"depth": 1', '"depth": 3' },
        ['"matrix" of the geometry'] = { '"matrix": %[', '"matrix": [1, ' },
        ["trace.json"] = { "%s*}%s*$", "" },
        ["nested"] = { '"version"', '"deep": ' .. ("["):rep(100) .. ("]"):rep(100) .. ', "version"' },
      } do
        support.write(path, (text:gsub(change[1], change[2])))
        support.assert_fails(function() md.load_trace(path) end, complaint)
      end
    end)
  end)
end)

describe("md.explain", function()
  local function explain(code, env)
    local status, output = support.moondog { "-e", [[
local md = require "moondog"
local F = md.functional
local image = md.read_image("examples/shapes/images/night_1.jpg", { lazy = true })
]] .. code, env = env }
    assert.are.equal(0, status, output)
    return output
  end

  it("lists the pending steps with the region that each computes, and computes nothing", function()
    local output = explain [[
local small = F.resize(F.crop(image, 10, 20, 100, 120), { 8, 8 })
md.explain(small)
md.explain(small)
small:sum()
md.explain(small)]]
    local first, second, last = output:match("^(Image.-)(Image.-)(Image.*)$")
    assert.matches("4 steps are pending\n.*decode +uint8 3x240x320 +100x120 at top 10, left 20 .*night_1.jpg\n"
      .. " +crop +uint8 3x100x120 +nothing.*resize_x.*resize_y +uint8 3x8x8 +all", first)
    assert.are.equal(first, second)
    assert.are.equal("Image uint8 3x8x8: computed, no steps are pending\n", last)
    support.assert_fails(function() md.explain {} end, "explain", "tensor")
  end)

  it("marks the steps that a GPU has no kernel for", function()
    local output = explain('md.explain(F.horizontal_flip(F.jpeg(F.invert(image:to("cuda")), 50)))',
      support.stand_in_gpu)
    assert.matches("decode[^\n]* cpu  [^\n]*\n[^\n]* cpu[^:\n]*\n"
      .. "[^\n]*jpeg[^\n]*cpu: no CUDA kernel[^\n]*\n[^\n]* cuda", output)
    assert.are.equal(1, select(2, output:gsub("no CUDA kernel", "")))
  end)
end)
