-- What traces and audits find, and what they leave alone.
local md = require "moondog"
local support = require "support"

local T, F = md.transforms, md.functional

local HEIGHT, WIDTH = 72, 96

--- A noisy picture with a few triangles as objects.
local function random_sample()
  local rows, rings, points, mask = {}, {}, {}, md.zeros({ HEIGHT, WIDTH }, { dtype = "uint8" })
  for i = 1, math.random(4) do
    local w, h = math.random(10, 28), math.random(10, 24)
    local x, y = math.random(0, WIDTH - w), math.random(0, HEIGHT - h)
    rows[i], rings[i] = { x + 0.0, y, x + w, y + h }, { { { x, y }, { x + w, y + h // 2 }, { x + 3, y + h } } }
    points[i] = { { x + 2.0, y + 2, 2 }, { x + w - 2, y + h // 2, 2 } }
    mask[{ { y + 1, y + h }, { x + 1, x + w } }] = i
  end
  local canvas = { canvas_size = { HEIGHT, WIDTH } }
  return md.Image(md.randint(0, 256, { 3, HEIGHT, WIDTH }):byte()), {
    boxes = support.boxes(rows, HEIGHT, WIDTH), polygons = md.Polygons(rings, canvas),
    keypoints = md.KeyPoints(points, canvas), mask = md.Mask(mask), labels = md.arange(0, #rows),
  }
end

local function with_fields(...)
  local image, all = random_sample()
  local target = { labels = all.labels }
  for _, name in ipairs { ... } do target[name] = all[name] end
  return image, target
end

local function with_boxes() return with_fields "boxes" end

--- The same pixels, without the record of where they stand.
local function untracked(image) return md.Image(md.decode_image(md.encode_image(image, "png")):clone()) end

--- New boxes for `image`, from a function of the old numbers.
local function by_hand(image, target, move)
  local rows = {}
  for i, row in ipairs(target.boxes:tolist()) do rows[i] = { move(table.unpack(row)) } end
  target.boxes = support.boxes(rows, F.get_size(image))
  return image, target
end

local function summary(trace)
  assert(not trace.error, trace.error)
  local parts = {}
  for i, finding in ipairs(trace.findings) do parts[i] = finding.step .. " " .. finding.kind end
  return table.concat(parts, ", ")
end

--- For how many of the seeds the findings are the expected ones. They must be those, or none.
local function count_found(tracer, pipeline, make_sample, expected, seeds)
  local found = 0
  for seed = 1, seeds do
    md.seed(seed + 100000 * tonumber(os.getenv("MOONDOG_TEST_SEED") or "0"))
    local trace = tracer(pipeline, make_sample())
    assert(summary(trace) == "" or summary(trace) == expected, ("seed %d:\n%s"):format(seed, trace))
    found = found + (trace.findings[1] and 1 or 0)
  end
  return found
end

-- Each moves a picture by `F`, and gives the right and a wrong arithmetic for its boxes.
local MOVES = {
  mirror = function(image)
    return F.horizontal_flip(image),
      function(x1, y1, x2, y2) return WIDTH - x2, y1, WIDTH - x1, y2 end,
      function(x1, y1, x2, y2) return HEIGHT - x2, y1, HEIGHT - x1, y2 end
  end,
  crop = function(image)
    local top, left = math.random(0, 4), math.random(12, 20)
    return F.crop(image, top, left, 64, 72),
      function(x1, y1, x2, y2) return x1 - left, y1 - top, x2 - left, y2 - top end,
      function(x1, y1, x2, y2) return x1 - top, y1 - left, x2 - top, y2 - left end
  end,
  resize = function(image)
    return F.resize(image, { 2 * HEIGHT, WIDTH // 2 }),
      function(x1, y1, x2, y2) return x1 // 2, y1 * 2, x2 // 2, y2 * 2 end,
      function(x1, y1, x2, y2) return x1 * 2, y1 / 2, x2 * 2, y2 / 2 end
  end,
  pad = function(image)
    return F.pad(image, 8),
      function(x1, y1, x2, y2) return x1 + 8, y1 + 8, x2 + 8, y2 + 8 end,
      function(...) return ... end
  end,
  turn = function(image)
    return F.rotate(image, 90, { expand = true }),
      function(x1, y1, x2, y2) return y1, WIDTH - x2, y2, WIDTH - x1 end,
      function(x1, y1, x2, y2) return HEIGHT - y2, x1, HEIGHT - y1, x2 end
  end,
}

local RECOLOURINGS = {
  T.Identity(), T.ColorJitter(0.8, 0.8, 0.8, 0.5), T.RandomEqualize(1), T.RandomAutocontrast(1), T.RandomInvert(1),
  T.RandomSolarize(128, 1), T.RandomPosterize(2, 1), T.Grayscale(3), T.GaussianBlur(9, { 1, 4 }), T.JPEG { 20, 60 },
  T.GaussianNoise(), T.RandomErasing { p = 1 }, T.RandomErasing { p = 1, value = "random" }, T.MotionBlur { p = 1 },
  T.CoarseDropout { p = 1 }, T.CLAHE { p = 1 },
}

local function recolour(image) return RECOLOURINGS[math.random(#RECOLOURINGS)](image) end

local function mover(move, is_right, finish)
  return function(image, target)
    local moved, right, wrong = move(image)
    return by_hand(finish and finish(moved) or moved, target, is_right and right or wrong)
  end
end

describe("arithmetic on boxes", function()
  local function disguise(image) return recolour(untracked(image)) end
  for name, move in pairs(MOVES) do
    it("is checked by the picture's mapping in any trace: " .. name, function()
      local function pipeline(is_right)
        return T.Compose { T.ColorJitter(0.5), mover(move, is_right), T.RandomVerticalFlip(), T.Resize(40) }
      end
      assert.are.equal(0, count_found(md.trace, pipeline(true), with_boxes, "", 20))
      assert.is_true(count_found(md.trace, pipeline(false), with_boxes, "2 labels parted", 20) >= 16)
    end)

    it("is checked by markers in an audit, whatever happens to the colours: " .. name, function()
      assert.are.equal(0, count_found(md.audit, mover(move, true, disguise), with_boxes, "", 60))
      assert.are.equal(0, count_found(md.trace, mover(move, false, disguise), with_boxes, "", 3))
      assert.is_true(count_found(md.audit, mover(move, false, disguise), with_boxes, "1 labels parted", 30) >= 18)
    end)
  end

  it("is found if it forgets the sides of XYWH", function()
    local function halve(image, target)
      return by_hand(F.resize(image, { HEIGHT // 2, WIDTH // 2 }), target, function(x1, y1, x2, y2)
        return x1 / 2, y1 / 2, x2 - x1 / 2, y2 - y1 / 2
      end)
    end
    assert.is_true(count_found(md.trace, halve, with_boxes, "1 labels parted", 20) >= 16)
  end)

  it("is found in the tiles of a mosaic that are drawn", function()
    local recipe = support.internal "moondog.recipe"
    local function pair(offset)
      return recipe.load(function()
        local draw = md.context().draw
        return function(image, target)
          local other, its = draw()
          local wide = md.Image(md.cat({ image, other }, -1))
          by_hand(wide, target, function(...) return ... end)
          by_hand(wide, its, function(x1, y1, x2, y2) return x1 + offset, y1, x2 + offset, y2 end)
          return wide, md.concat_instances { target, its }
        end
      end, "pair", nil, { draw = with_boxes })
    end
    assert.are.equal(0, count_found(md.audit, pair(WIDTH), with_boxes, "", 20))
    assert.is_true(count_found(md.audit, pair(HEIGHT), with_boxes, "1 labels parted", 20) >= 14)
  end)

  it("is blamed on the innermost step, and says where the object is", function()
    local inner = T.Compose { T.Identity(), mover(MOVES.pad, false) }
    local trace = md.audit(function(...) return inner(...) end, support.image(HEIGHT, WIDTH),
      { boxes = support.boxes({ { 10, 20, 30, 50 } }, HEIGHT, WIDTH) })
    assert.are.equal("4 labels parted", summary(trace))
    assert.are.same({ "error", "value 2.boxes" }, { trace.findings[1].severity, trace.findings[1].field })
    assert.matches("error: step 4 %(.*at 18, 28 to 38, 58, and the nearest label is 8 pixels off", tostring(trace))
  end)
end)

describe("labels that stay while a picture without a mapping moves", function()
  local function mirror(image, target) return untracked(F.horizontal_flip(image)), target end
  for _, field in ipairs { "boxes", "polygons", "keypoints", "mask", "masks" } do
    local function make_sample()
      if field ~= "masks" then return with_fields(field) end
      return T.ToMasks()(with_fields "polygons")
    end
    it("are found: " .. field, function()
      assert.is_true(count_found(md.audit, mirror, make_sample, "1 labels parted", 20) >= 14)
    end)
  end

  it("pass if they are marked as meant", function()
    local function meant(image, target) return mirror(image), md.on_purpose(target) end
    assert.are.equal(0, count_found(md.audit, meant, with_boxes, "", 5))
  end)
end)

describe("objects that are reordered", function()
  local image, order = support.image(HEIGHT, WIDTH), md.tensor { 2, 1 }
  local function traced(labels, step)
    local boxes = support.boxes({ { 4, 4, 20, 20 }, { 50, 30, 80, 60 } }, HEIGHT, WIDTH)
    return md.trace(step, image, { boxes = boxes, labels = labels })
  end
  local function only_boxes(picture, target)
    target.boxes = F.horizontal_flip(md.wrap(target.boxes[order], target.boxes))
    return F.horizontal_flip(picture), target
  end

  it("are found if their classes stay", function()
    for _, labels in ipairs { md.tensor { 3, 7 }, { "cat", "dog" } } do
      assert.matches("objects of value 2.boxes, and leaves value 2.labels in the old order",
        traced(labels, only_boxes).findings[1].message)
    end
  end)

  it("pass with all their fields, or if they are of one class", function()
    local function all(picture, target) return picture, md.select_instances(target, order) end
    assert.are.equal("", summary(traced(md.tensor { 3, 7 }, all)))
    assert.are.equal("", summary(traced(md.tensor { 3, 3 }, only_boxes)))
  end)
end)

describe("an emptied box", function()
  it("is a dropped object, and no label that has strayed", function()
    local function roughen(image, target)
      target.boxes = md.wrap(target.boxes + md.tensor { { 3, 0, 0, 0 }, { 2, 0, 2, 0 } }, target.boxes)
      return image, target
    end
    local boxes = support.boxes({ { 4, 4, 7, 7 }, { 50, 30, 80, 60 } }, HEIGHT, WIDTH)
    assert.matches("at 50, 30 to 80, 60, and the nearest label is 2 pixels off",
      md.trace(roughen, support.image(HEIGHT, WIDTH), { boxes = boxes }).findings[1].message)
  end)
end)

describe("optical flow that is moved by hand", function()
  local function traced(move, move_flow)
    local x, y = md.coordinates(support.image(HEIGHT, WIDTH))
    local flow = md.OpticalFlow(md.stack { 3 + x / 50 + y * 0, x * 0 + y / 40 - 4 }:reshape(2, HEIGHT, WIDTH))
    local function step(picture, given) return move(picture), md.wrap(move_flow(given), given) end
    return summary(md.trace(step, support.image(HEIGHT, WIDTH), flow))
  end

  for name, move in pairs {
    mirror = F.horizontal_flip,
    turn = function(x) return F.rotate(x, 90, { expand = true }) end,
    zoom = function(x) return F.resize(x, { 2 * HEIGHT, 2 * WIDTH }) end,
  } do
    it("must have its vectors changed: " .. name, function()
      assert.are.equal("", traced(move, move))
      assert.are.equal("1 labels parted", traced(move, function(flow) return move(flow:as_tensor()) end))
    end)
  end

  it("passes with the right sign", function()
    local signs = md.tensor({ -1, 1 }):reshape(2, 1, 1)
    assert.are.equal("", traced(F.horizontal_flip, function(flow) return flow:flip(-1) * signs end))
  end)
end)

describe("right code raises no alarm", function()
  local function objects() return with_fields("boxes", "polygons", "keypoints") end

  it("when it calls random built-in transforms, and hides their mappings", function()
    local function pool(draw)
      return {
        T.RandomResizedCrop(64), T.RandomHorizontalFlip(), T.RandomAffine(40, { shear = 9 }), T.RandomIoUCrop(),
        T.RandomPerspective(0.4, 1), T.ElasticTransform(), T.RandomZoomOut { side_range = { 1, 2 } }, T.LetterBox(80),
        T.RandomCrop(48, { pad_if_needed = true }), T.D4(), T.GridDistortion { p = 1 }, T.OpticalDistortion { p = 1 },
        T.Mosaic(48, { draw = draw }), T.Mosaic(48, { draw = draw }),
      }
    end
    for make_sample, last in pairs {
      [objects] = T.Compose { T.DetectionMixUp { draw = objects, p = 0.3 }, T.RefitBoundingBoxes() },
      [with_boxes] = T.DetectionMixUp { draw = with_boxes, p = 0.3 },
      [function() return with_fields("boxes", "mask") end] = T.Identity(),
    } do
      local moves, sanitize = pool(make_sample), T.SanitizeBoundingBoxes { min_visibility = 0.3 }
      local function step(image, target)
        for _ = 1, 2 do image, target = moves[math.random(#moves)](image, target) end
        image, target = sanitize(last(image, target))
        return recolour(untracked(recolour(image))), target
      end
      assert.are.equal(0, count_found(md.audit, step, make_sample, "", 30))
    end
  end)

  for name, step in pairs {
    ["grows, rounds and reorders boxes"] = function(image, target)
      by_hand(image, target, function(x1, y1, x2, y2) return x1 - 5, y1 - 1.4, x2 + 9, y2 + 3 end)
      return image, md.select_instances(target, md.randperm(#target.boxes))
    end,
    ["keeps the upper third of each box"] = function(image, target)
      return by_hand(image, target, function(x1, y1, x2, y2) return x1, y1, x2, y1 + (y2 - y1) / 3 end)
    end,
    ["divides boxes by the sides"] = function(image, target)
      return by_hand(image, target, function(x1, y1, x2, y2)
        return x1 / WIDTH, y1 / HEIGHT, x2 / WIDTH, y2 / HEIGHT
      end)
    end,
    ["converts boxes to another format"] = function(image, target)
      local x1, y1, x2, y2 = target.boxes:unbind(2)
      local rows = md.stack({ (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1 }, 2)
      return image, { boxes = md.BoundingBoxes(rows, { format = "CXCYWH", canvas_size = { HEIGHT, WIDTH } }) }
    end,
    ["puts a sticker with a box in the place of an object"] = function(image, target)
      local sticker = md.randint(0, 256, { 3, 12, 12 }):byte()
      local rows = target.boxes:tolist()
      rows[1] = { 80.0, 4, 92, 16 }
      return F.paste(image, sticker, 4, 80), { boxes = support.boxes(rows, HEIGHT, WIDTH) }
    end,
    ["crops where the picture is brightest"] = function(image, target)
      local left = image:float():sum { 1, 2 }:argmax() // 4
      return by_hand(untracked(F.crop(image, 0, left, HEIGHT, 64)), target, function(x1, y1, x2, y2)
        return x1 - left, y1, x2 - left, y2
      end)
    end,
    ["clamps cropped boxes on one side, and drops them later"] = T.Compose {
      function(image, target)
        return by_hand(F.crop(image, 0, 50, HEIGHT, 30), target, function(x1, y1, x2, y2)
          return math.max(x1 - 50, 0), y1, math.min(x2 - 50, 30), y2
        end)
      end,
      T.SanitizeBoundingBoxes(),
    },
    ["moves the picture in one step and the boxes in the next"] = T.Compose {
      function(image, target) return untracked(F.horizontal_flip(image)), target end,
      function(image, target) return by_hand(image, target, select(2, MOVES.mirror(image))) end,
    },
  } do
    it("when it " .. name, function()
      assert.are.equal(0, count_found(md.audit, step, with_boxes, "", 25))
      assert.are.equal(0, count_found(md.trace, step, with_boxes, "", 25))
    end)
  end

  it("when it renames and merges classes", function()
    local function rename(image, target)
      local ids = md.tensor({ 0, 0, 1, 255, 3 }, { dtype = "uint8" })
      return untracked(image), { mask = md.Mask(md.tensor(ids[target.mask:long() + 1]:tolist(), { dtype = "uint8" })) }
    end
    assert.are.equal(0, count_found(md.audit, rename, function() return with_fields "mask" end, "", 25))
  end)
end)

describe("a trace's other findings", function()
  local function invert(image, target)
    return by_hand(F.horizontal_flip(image), target, function(x1, y1, x2, y2) return WIDTH - x1, y1, WIDTH - x2, y2 end)
  end

  it("blame inverted boxes on the step that made them, and not on the one that drops them", function()
    local trace = md.trace(T.Compose { invert, T.SanitizeBoundingBoxes() }, with_boxes())
    assert.are.equal("1 inverted boxes", summary(trace))
    assert.are.same({ trace.source.objects, 0 }, { trace.steps[1].lost, trace.steps[2].lost })
    assert.are.equal("", summary(md.trace(T.Compose { function(...) return ... end }, invert(with_boxes()))))
  end)

  it("have the step that made NaN, even if a later one hides it", function()
    local root = T.Lambda(function(x) return md.Image((x:float() - 100):sqrt()) end, "Image")
    local trace = md.trace(T.Compose { T.Resize(20), root, T.RandomHorizontalFlip(1) }, with_boxes())
    assert.are.same({ "2 NaN", "error" }, { summary(trace), trace.findings[1].severity })
    trace = md.trace(T.Compose { root, T.ToDtype "uint8" }, with_boxes())
    assert.are.same({ "1 NaN", "warning" }, { summary(trace), trace.findings[1].severity })
    assert.are.equal("", summary(md.trace(T.Lambda(function(x) return x * 2 end), root(support.image(8, 8)))))
  end)

  it("have boxes that stay far larger than their outlines", function()
    local function swell(image, target)
      return by_hand(image, target, function(x1, y1, x2, y2) return x1 - 12, y1 - 12, x2 + 12, y2 + 12 end)
    end
    local function sample()
      local canvas = { canvas_size = { HEIGHT, WIDTH } }
      return support.image(HEIGHT, WIDTH), { boxes = support.boxes({ { 30, 20, 50, 44 } }, HEIGHT, WIDTH),
        polygons = md.Polygons({ { { 30, 20, 50, 20, 40, 44 } } }, canvas) }
    end
    local trace = md.trace(T.Compose { T.Identity(), swell, T.Resize(100) }, sample())
    assert.are.same({ "2 loose boxes", "warning" }, { summary(trace), trace.findings[1].severity })
    assert.are.equal(44 * 48 / (20 * 24), trace.findings[1].size)
    assert.are.equal("", summary(md.trace(T.Compose { swell, T.RefitBoundingBoxes() }, sample())))
    assert.are.equal("", summary(md.trace(T.Resize(200), swell(sample()))))
  end)

  it("are none, and raise nothing, on unusual samples", function()
    local canvas = { canvas_size = { HEIGHT, WIDTH } }
    local function copied(value)
      if md.type(value) == "Polygons" or value:numel() == 0 then return value end
      return md.wrap(md.tensor(value:tolist(), { dtype = value.dtype }), value)
    end
    local step = T.Lambda(function(value) return copied(F.horizontal_flip(value)) end)
    local picture = support.image(HEIGHT, WIDTH)
    local pictures = {
      picture, md.Video(md.stack { picture, picture }), T.ToModelInput()(picture), md.Image(picture[1]:float() / 255),
      md.Image(picture:to("uint16")), md.Image(md.zeros(3, HEIGHT, WIDTH)), md.Image(picture:half() / 255),
      { left = picture, right = picture, small = F.resize(picture, 20) },
    }
    local labels = {
      support.boxes({}, HEIGHT, WIDTH),
      support.boxes({ { 5, 5, 5, 9 }, { -40, -9, 200, 30 }, { 0.2, 0.2, 0.4, 9 } }, HEIGHT, WIDTH),
      md.BoundingBoxes({ { 30, 30, 20, 10, 35.0 } }, { format = "CXCYWHR", canvas_size = { HEIGHT, WIDTH } }),
      md.BoundingBoxes({ { 10, 20, 30, 10 } }, { format = "XYWH", canvas_size = { HEIGHT, WIDTH } }),
      md.KeyPoints({ { 0, 0 }, { 20, 30 }, { -9, 300 } }, canvas),
      md.KeyPoints({ { { 0 / 0, 4, 0 }, { 9, 9, 1 } } }, canvas),
      md.Polygons({ {}, { { 4, 4, 30, 4, 9, 30 } } }, canvas), md.Mask(md.zeros(2, HEIGHT, WIDTH):bool()),
      md.Mask(md.zeros(0, HEIGHT, WIDTH):byte()), md.Mask(picture[1]:gt(200)), md.Mask(md.ones(9, 12):long()),
    }
    for i, given in ipairs(pictures) do
      for j = 1 + i % 2, #labels, 2 do
        assert.are.equal("", summary(md.audit(step, given, labels[j])), i .. ", " .. j)
      end
    end
  end)

  it("are saved with it", function()
    local folder, remove = support.folder()
    finally(remove)
    local trace = md.trace(invert, with_boxes())
    trace:save(folder .. "/trace.json")
    assert.are.same(trace.findings, md.load_trace(folder .. "/trace.json").findings)
  end)

  it("cost a trace no second call, and an audit neither results nor random numbers", function()
    local calls = 0
    local function step(image, target)
      calls = calls + 1
      return recolour(untracked(image)), target
    end
    local function outcome(tracer)
      md.seed(5)
      return tracer(step, with_boxes()):results():tolist(), math.random()
    end
    local traced = { outcome(md.trace) }
    assert.are.equal(1, calls)
    assert.are.same(traced, { outcome(md.audit) })
  end)
end)
