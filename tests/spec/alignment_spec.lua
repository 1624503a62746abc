-- Labels follow the pixels in a user's own code, or it is an error.
local md = require "moondog"
local support = require "support"

local T, F = md.transforms, md.functional
local HEIGHT, WIDTH = 40, 56
local image = support.image(HEIGHT, WIDTH)
local flip = F.horizontal_flip

local function new_target()
  local canvas = { canvas_size = { HEIGHT, WIDTH } }
  return {
    boxes = support.boxes({ { 4, 6, 30, 28 }, { 20, 10, 50, 36 } }, HEIGHT, WIDTH),
    keypoints = md.KeyPoints({ { { 9, 9 } }, { { 30, 20 } } }, canvas),
    polygons = md.Polygons({ { { 4, 6, 30, 6, 17, 28 } }, { { 20, 10, 50, 10, 35, 36 } } }, canvas),
    mask = md.Mask(image[1] // 64),
    labels = md.tensor { 1, 2 },
  }
end

local function draw() return image, new_target() end

local SPATIAL = { "boxes", "keypoints", "mask", "polygons" }

local function move_all(move, target)
  for _, name in ipairs(SPATIAL) do target[name] = move(target[name]) end
  return target
end

local function run(step) return T.Compose { T.Identity(), step } (image:clone(), new_target()) end

local function on_picture(change)
  return function(picture, target) return md.wrap(change(picture), picture), target end
end

describe("boxes and points in plain lists", function()
  local function step(move, target) return T.Compose { function(x, t) return move(x, t), t end } (image, target) end
  local function mirror(x) return flip(x) end
  local function halve(x) return F.resize(x, { HEIGHT // 2, WIDTH // 2 }) end

  it("may not stay behind", function()
    for name, list in pairs {
      boxes = { { 4, 6, 12, 28 }, { 2, 10, 9, 36 } }, bbox = { 4, 6, 12, 28 }, keypoints = { { 9, 9, 2 }, { 5, 7, 1 } },
      bndbox = { xmin = 4, ymin = 6, xmax = 12, ymax = 28 },
    } do
      for _, move in ipairs { mirror, halve } do
        support.assert_fails(function() step(move, { [name] = list }) end, "left the list", name, "on_purpose(picture)")
      end
    end
    support.assert_fails(function() step(mirror, { boxes = { { 0.2, 0.5, 0.1, 0.1 } } }) end, "left the list")
  end)

  it("are held to a resize like those in plain tensors", function()
    support.assert_fails(function() step(halve, { boxes = md.tensor { { 4, 6, 12, 28 } } }) end, "value 2.boxes")
    local shares = md.tensor { { 0.25, 0.25, 0.5, 0.75 } }
    support.assert_close(shares, select(2, step(halve, { boxes = shares })).boxes)
  end)

  it("pass if they were moved by hand, or need not move", function()
    local function by_hand(x, target)
      for _, box in ipairs(target.boxes) do box[1], box[3] = WIDTH - box[3], WIDTH - box[1] end
      return flip(x)
    end
    for _, case in ipairs {
      { by_hand, { 4, 6, 12, 28 }, { 44, 6, 52, 28 } },
      { by_hand, { 0, 6, WIDTH, 28 } },
      { halve, { 0.2, 0.5, 0.1, 0.1 } },
      { halve, { 3, 0.2, 0.5, 0.1, 0.1 } },
      { function(x) return F.invert(x) end, { 4, 6, 12, 28 } },
      { function(x) return F.pad(x, { 0, 0, 8, 8 }) end, { 4, 6, 12, 28 } },
      { function(x) return md.on_purpose(flip(x)) end, { 4, 6, 12, 28 } },
    } do
      local _, target = step(case[1], { boxes = { { table.unpack(case[2]) } } })
      assert.are.same({ case[3] or case[2] }, target.boxes)
    end
    assert.are.same({}, select(2, step(mirror, { boxes = {} })).boxes)
  end)
end)

describe("a custom step", function()
  local function mirror(picture, target) return flip(picture), target end

  it("that leaves labels behind is named, with the field and the remedy", function()
    support.assert_fails(function() T.Compose { T.Identity(), mirror } (image, new_target()) end,
      "step 2 of Compose (mirror, ", "left the BoundingBoxes in value 2.boxes behind", "md.on_purpose")
  end)

  it("is checked wherever it runs", function()
    local Mirror = md.Transform {
      name = "Mirror", concerns = { "Image" }, transform = function(_, x) return flip(x) end,
    }
    for who, pipeline in pairs {
      ["of RandomApply"] = T.RandomApply { mirror, p = 1 },
      ["of RandomChoice"] = T.RandomChoice { mirror },
      ["of RandomOrder"] = T.RandomOrder { mirror },
      ["of SwitchByEpoch"] = T.SwitchByEpoch { mirror, T.Identity(), epochs = 5 },
      ["step 1 of Compose (Lambda)"] = T.Compose { T.Lambda(flip, "Image"), T.Lambda(F.invert, "Image") },
      ["Lambda moved"] = T.Lambda(flip, "Image"),
      ["Restructure moved"] = T.Restructure(function(picture, target) return { flip(picture), target } end),
      ["Mirror moved"] = Mirror(),
      ["pre_transform of Mosaic"] = T.Mosaic(32, { pre_transform = mirror, draw = draw }),
    } do
      support.assert_fails(function() pipeline(image, new_target()) end, who, "boxes behind")
    end
    assert.matches("the pipeline .*boxes behind", md.trace(mirror, image, new_target()).error)
  end)

  for name, change in pairs {
    ["a flip"] = function(x) return x:flip(-1) end,
    ["a slice"] = function(x) return x[{ {}, { 2, -1 } }] end,
    ["a strided slice"] = function(x) return x[{ {}, { 1, -1, 2 }, { 1, -1, 2 } }] end,
    ["a transposition"] = function(x) return x:transpose(2, 3) end,
    ["a flip with the channels last"] = function(x) return x:permute(2, 3, 1):flip(2):permute(3, 1, 2) end,
    ["a roll"] = function(x) return x:roll(9, -1) end,
    ["a roll by cat"] = function(x) return md.cat({ x:narrow(3, 41, 16), x:narrow(3, 1, 40) }, 3) end,
    ["tiles"] = function(x) return x:tile(1, 2) end,
    ["reversed indices"] = function(x) return x:index_select(3, md.arange(WIDTH, 0, -1)) end,
    ["shuffled rows"] = function(x) return x[{ {}, md.arange(0, HEIGHT) * 7 % HEIGHT + 1 }] end,
    ["a gather"] = function(x) return x:gather(3, md.arange(WIDTH, 0, -1):expand(3, HEIGHT, WIDTH)) end,
    ["a reshape to W x H"] = function(x) return x:reshape(3, WIDTH, HEIGHT) end,
    ["a flip of each channel"] = function(x) return md.stack { x[1]:flip(2), x[2]:flip(2), x[3]:flip(2) } end,
    ["a flip in place"] = function(x) return x:copy_(x:flip(-1)) end,
    ["a reflected border"] = function(x) return F.pad(x, 4, { padding_mode = "reflect" }) end,
    ["an elastic warp"] = function(x) return F.elastic(x, md.randn { 1, HEIGHT, WIDTH, 2 }) end,
    ["a paste on a new canvas"] = function(x) return F.paste(md.zeros_like(x), x, 3, 5) end,
    ["a shift by assignment"] = function(x)
      local shifted = md.zeros_like(x)
      shifted[{ {}, {}, { 6, -1 } }] = x[{ {}, {}, { 1, -6 } }]
      return shifted
    end,
    ["a flip among changes of colour"] = function(x)
      local y = (F.adjust_hue(flip(x), 0.1):float() * 0.9 + md.randn(x.shape)):clamp(0, 255):clone()
      y[{ {}, { 1, 5 }, { 1, 5 } }] = 0
      return md.eye(3):matmul(y:flatten(2)):reshape(x.shape):mean(1, true):expand(3, -1, -1):byte():map(math.abs)
    end,
  } do
    it("cannot move only the picture by " .. name, function()
      support.assert_fails(function() run(on_picture(change)) end, "step 2 of Compose", "boxes behind")
    end)
  end

  it("cannot move labels without the picture, or otherwise", function()
    local jolt = T.RandomAffine(30, { translate = { 0.3, 0.3 } })
    md.seed(1)
    for complaint, step in pairs {
      ["and left the picture behind"] = function(picture, target) return picture, move_all(flip, target) end,
      ["boxes in another way"] = function(picture, target) return flip(picture), move_all(F.vertical_flip, target) end,
      ["draws anew"] = function(picture, target) return jolt(picture), jolt(target) end,
      ["in another way"] = function(picture, target) -- one counts from 1 and the other from 0
        local function crop(labels) return F.crop(labels, 5, 5, 20, 20) end
        return md.Image(picture[{ {}, { 5, 24 }, { 5, 24 } }]), move_all(crop, target)
      end,
      ["Mask in value 2.mask behind"] = function(picture, target)
        local mask = md.wrap(target.mask + 1, target.mask)
        move_all(flip, target).mask = mask
        return flip(picture), target
      end,
      ["boxes behind"] = function(picture, target) return flip(picture), md.select_instances(target, { 2 }) end,
    } do
      support.assert_fails(function() run(step) end, complaint)
    end
    local wobble = T.ElasticTransform()
    support.assert_fails(function() run(function(x, target) return wobble(x), wobble(target) end) end, "another way")
  end)

  it("cannot leave labels without a type behind", function()
    for _, target in ipairs { { boxes = md.tensor { { 1, 2, 9, 9 } } }, { depth = md.rand(HEIGHT, WIDTH) } } do
      support.assert_fails(function() T.Compose { mirror } (image, target) end, next(target) .. " behind")
    end
  end)

  for name, rename in pairs {
    ["assignment"] = function(mask) mask[mask:eq(2)] = 255 end,
    ["masked_fill_"] = function(mask) mask:masked_fill_(mask:eq(2), 255) end,
    ["arithmetic"] = function(mask) mask:sub_(1) end,
  } do
    it("cannot leave a mask behind whose classes it renames in place by " .. name, function()
      local function step(move)
        return T.Compose { function(picture, mask)
          rename(mask)
          return flip(picture), move(mask)
        end } (image, new_target().mask)
      end
      assert.is_true(step(flip):equal(flip(image)))
      support.assert_fails(function() step(function(mask) return mask end) end, "Mask in value 2 behind")
    end)
  end

  it("may divide boxes by the sides, but not before a geometric step", function()
    local function divide(picture, boxes)
      local centred = F.convert_bounding_box_format(boxes, { new_format = "CXCYWH" })
      return picture, md.wrap(centred / md.tensor { WIDTH, HEIGHT, WIDTH, HEIGHT }, centred)
    end
    local function multiply(picture, boxes)
      boxes:mul_(md.tensor { WIDTH, HEIGHT, WIDTH, HEIGHT })
      return picture, boxes
    end
    local function sliver(picture) return picture, support.boxes({ { 0, 0, 0.5, 0.9 } }, HEIGHT, WIDTH) end
    local function boxes_after(...) return select(2, T.Compose { ... } (image, new_target().boxes)) end
    local mirrors = T.RandomHorizontalFlip(1)
    assert.is_true(boxes_after(mirrors, divide, T.ColorJitter(0.2)):max() < 1)
    support.assert_close({ 39, 17, 26, 22 }, boxes_after(divide, multiply, mirrors)[1], 1e-4)
    assert.are.equal(WIDTH, boxes_after(sliver, mirrors):max())
    support.assert_fails(function() boxes_after(divide, T.ColorJitter(0.2), mirrors) end, "(divide, ", "as pixels")
  end)

  it("may move a mask in place, class by class", function()
    local _, moved = T.Compose { function(picture, mask)
      local mirrored = flip(mask)
      for id = 0, 3 do mask[mirrored:eq(id)] = id end
      return flip(picture), mask
    end } (image, new_target().mask)
    assert.is_true(moved:equal(flip(new_target().mask)))
  end)

  it("may keep the labels that it was given under a name that says so", function()
    local _, target = run(function(picture, given)
      local resized, moved = T.Resize(20)(picture, given)
      moved.orig_boxes, moved.original_mask = given.boxes, given.mask
      return resized, moved
    end)
    assert.is_true(target.orig_boxes:equal(new_target().boxes))
  end)

  it("must move the labels of each view with that view", function()
    local function views(move)
      return T.Restructure(function(picture, boxes)
        return { { image = flip(picture), boxes = move(boxes) }, { image = picture, boxes = boxes } }
      end)(image, new_target().boxes)
    end
    assert.are.equal(2, #views(flip))
    support.assert_fails(function() views(function(boxes) return boxes end) end, "[1].boxes behind")
  end)

  for name, change in pairs {
    ["flip it twice"] = function(x) return flip(x):flip(-1) end,
    ["roll it all the way round"] = function(x) return x:roll(WIDTH // 2, -1):roll(WIDTH // 2, -1) end,
    ["turn it there and back"] = function(x) return F.rotate(F.rotate(x, 20), -20) end,
    ["swap its channels"] = function(x) return x:flip(1)[md.tensor { 2, 3, 1 }] end,
    ["pixelate it by resizing"] = function(x) return F.resize(F.resize(x, { 7, 9 }), { HEIGHT, WIDTH }) end,
    ["pixelate it by slicing"] = function(x) return x[{ {}, {}, { 1, -1, 8 } }]:repeat_interleave(8, 3) end,
    ["pixelate it by indices"] = function(x) return x:index_select(3, md.arange(0, WIDTH) // 4 * 4 + 1) end,
    ["blur it by shifts"] = function(x) return x:roll(3, -1) // 2 + x // 2 end,
    ["shift one channel"] = function(x) return md.stack { x[1]:roll(3, -1), x[2], x[3] } end,
    ["cut it up and join it"] = function(x) return md.cat({ x:chunk(3, 3) }, 3) end,
    ["shift a band of it"] = function(x)
      return md.cat({ x:narrow(2, 1, 4):roll(7, 3), x:narrow(2, 5, HEIGHT - 4) }, 2)
    end,
    ["copy a patch within it"] = function(x) return F.paste(x, F.crop(x, 0, 0, 8, 8), 20, 20) end,
    ["pad it and crop it"] = function(x) return F.pad(F.pad(x, 6, { padding_mode = "edge" }), -6) end,
    ["move it on purpose"] = function(x) return md.on_purpose(F.rotate(x, 5)) end,
  } do
    it("may keep the labels of a picture and " .. name, function()
      local _, target = run(on_picture(change))
      assert.is_true(target.boxes:equal(new_target().boxes))
    end)
  end

  for name, by_hand in pairs {
    arithmetic = function(boxes) return md.wrap((boxes * md.tensor { -1, 1, -1, 1 } + md.tensor { WIDTH, 0, WIDTH, 0 })
      :index_select(2, { 3, 2, 1, 4 }), boxes) end,
    lists = function() return support.boxes({ { 26, 6, 52, 28 }, { 6, 10, 36, 36 } }, HEIGHT, WIDTH) end,
    assignment = function(boxes)
      local old = boxes:clone()
      boxes[{ {}, 1 }], boxes[{ {}, 3 }] = WIDTH - old[{ {}, 3 }], WIDTH - old[{ {}, 1 }]
      return boxes:clone()
    end,
    ["writes through views"] = function(boxes)
      local old = boxes:clone()
      boxes:select(2, 1):copy_(old:select(2, 3)):neg_():add_(WIDTH)
      boxes:as_tensor():select(2, 3):copy_(WIDTH - old:select(2, 1))
      return boxes
    end,
  } do
    it("may move boxes by " .. name, function()
      local step = T.Compose { function(picture, boxes) return flip(picture), by_hand(boxes) end }
      assert.is_true(select(2, step(image, new_target().boxes)):equal(flip(new_target().boxes)))
    end)
  end

  it("may move the picture by hand, and its labels by F", function()
    local picture = run(function(given, target)
      local old = given:clone()
      for x = 1, WIDTH do given[{ {}, {}, x }] = old[{ {}, {}, WIDTH + 1 - x }] end
      return given, move_all(flip, target)
    end)
    assert.is_true(picture:equal(flip(image)))
  end)

  it("may move the picture in one Lambda and its labels in the next", function()
    local _, mask = T.Compose { T.Lambda(flip, "Image"), T.Lambda(flip, "Mask") } (image, new_target().mask)
    assert.is_true(mask:equal(flip(new_target().mask)))
  end)

  it("may skip labels that are empty, and crop a mask at its own resolution", function()
    assert.are.equal(0, #select(2, T.Compose { mirror } (image, support.boxes({}, HEIGHT, WIDTH))))
    local _, mask = T.Compose { function(picture, coarse)
      return F.resized_crop(picture, 7, 9, 20, 20, { 80, 80 }), F.resized_crop(coarse, 2, 2, 5, 5, { 80, 80 })
    end } (image, F.resize(new_target().mask, { HEIGHT // 4, WIDTH // 4 }))
    assert.are.same({ 80, 80 }, mask.shape)
  end)

  it("is excused by md.on_purpose, and the next one is not", function()
    local function shake(picture, target) return F.rotate(picture, 5), md.on_purpose(target) end
    assert.is_true(select(2, run(shake)).boxes:equal(new_target().boxes))
    support.assert_fails(function() T.Compose { shake, mirror } (image, new_target()) end, "step 2 of Compose")
    support.assert_fails(function() md.on_purpose(shake) end, "expected tensors")
  end)
end)

describe("random custom steps", function()
  local function random_move(height, width)
    local top, left = math.random(2, height // 4), math.random(2, width // 4)
    local h, w, angle = height - top - math.random(0, 3), width - left - math.random(0, 3), math.random(10, 170)
    -- Each is a move of `F`, and perhaps the same in a tensor's methods.
    local moves = {
      { flip, function(x) return x:flip(-1) end },
      { flip, function(x) return x:index_select(-1, md.arange(width, 0, -1)) end },
      { F.vertical_flip, function(x) return x:movedim(-2, 1):flip(1):movedim(1, -2) end },
      { F.transpose, function(x) return x:transpose(-2, -1) end },
      {
        function(x) return F.rotate(x, 90, { expand = true }) end,
        function(x) return x:flip(-1):transpose(-2, -1) end,
      },
      {
        function(x) return F.crop(x, top, left, h, w) end,
        function(x) return x:narrow(-2, top + 1, h):narrow(-1, left + 1, w) end,
      },
      {
        function(x) return F.resize(x, { height, 2 * width }, { interpolation = "nearest" }) end,
        function(x) return x:repeat_interleave(2, -1) end,
      },
      {
        function(x) return F.pad(x, { left, 0, 0, 0 }) end,
        function(x) return md.cat({ md.zeros_like(x:narrow(-1, 1, left)), x }, -1) end,
      },
      { function(x) return F.rotate(x, angle) end },
      { function(x) return F.affine(x, 0, { left, top }, 1, 0) end },
      { function(x) return F.resized_crop(x, top, left, h, w, { height, width }) end },
    }
    return moves[math.random(#moves)]
  end

  local RECOLOURINGS = {
    F.invert,
    function(x) return x:clone() end,
    function(x) return md.wrap((x:float() * 0.5 + 3):byte(), x) end,
    function(x) return md.Image(x:permute(2, 3, 1):flip(3):permute(3, 1, 2)) end,
    function(x) return md.Image(md.stack { x:unbind(1) }) end,
    function(x) return F.gaussian_blur(x, 3) end,
  }

  local function random_moves()
    local moves, probe = {}, image
    for i = 1, math.random(3) do
      moves[i] = random_move(F.get_size(probe))
      probe = moves[i][1](probe)
    end
    return moves
  end

  local function apply(moves, value)
    for _, move in ipairs(moves) do
      local kind = md.type(value)
      local by_method = move[2] and (kind == "Image" or kind == "Mask") and math.random(2) == 1
      value = by_method and md.wrap(move[2](value), value) or move[1](value)
      if kind == "Image" then value = RECOLOURINGS[math.random(#RECOLOURINGS)](value) end
    end
    return value
  end

  --- How far apart two lists of moves take the middle and the corners, as a share of the sides.
  local function distance(a, b)
    local function shares(moves)
      local corners = { { 0, 0 }, { WIDTH, 0 }, { 0, HEIGHT }, { WIDTH, HEIGHT } }
      local points = apply(moves, md.KeyPoints(corners, { canvas_size = { HEIGHT, WIDTH } }))
      return points / md.tensor { points.canvas_size[2], points.canvas_size[1] }
    end
    return (shares(a) - shares(b)):abs():max()
  end

  it("pass when all fields move as the picture does, and fail when one does not", function()
    local caught = 0
    for seed = 1, 300 do
      md.seed(seed + 100000 * tonumber(os.getenv("MOONDOG_TEST_SEED") or "0"))
      local moves, odd = random_moves(), SPATIAL[math.random(#SPATIAL)]
      local function step(odd_moves)
        return function(picture, target)
          for _, name in ipairs(SPATIAL) do target[name] = apply(name == odd and odd_moves or moves, target[name]) end
          return apply(moves, picture), target
        end
      end
      local ok, problem = pcall(run, step(moves))
      assert.is_true(ok, ("seed %d: %s"):format(seed, problem))
      local wrong = ({ {}, { table.unpack(moves, 1, #moves - 1) }, random_moves() })[math.random(3)]
      if distance(moves, wrong) > 0.1 then
        ok, problem = pcall(run, step(wrong))
        assert.is_truthy(not ok and problem:find("value 2." .. odd, 1, true), ("seed %d: %s"):format(seed, problem))
        caught = caught + 1
      end
    end
    assert.is_true(caught > 200)
  end)

  it("pass when they call built-in transforms on the whole sample", function()
    local built_in = {
      T.RandomResizedCrop(32), T.RandomHorizontalFlip(), T.RandomVerticalFlip(), T.RandomAffine(20, { shear = 9 }),
      T.RandomRotation(40, { expand = true }), T.RandomPerspective(0.4, 1), T.ElasticTransform(), T.RandomZoomOut(),
      T.RandomCrop(24, { pad_if_needed = true }), T.LetterBox(48), T.D4(), T.GridDistortion { p = 1 },
      T.OpticalDistortion { p = 1 }, T.ShiftScaleRotate { p = 1 }, T.ScaleJitter({ 48, 48 }, { 0.5, 2 }),
      T.RandomErasing(), T.ColorJitter(0.3), T.Mosaic(32, { draw = draw }),
    }
    for seed = 1, 150 do
      md.seed(seed)
      local ok, problem = pcall(run, function(picture, target)
        for _ = 1, 3 do picture, target = built_in[math.random(#built_in)](picture, target) end
        return picture, target
      end)
      assert.is_true(ok, ("seed %d: %s"):format(seed, problem))
    end
  end)
end)

describe("a recipe's result", function()
  local folder, remove

  lazy_setup(function()
    folder, remove = support.folder()
    support.write(folder .. "/in/labels/a.txt", "0 0.25 0.3 0.25 0.2\n0 0.7 0.6 0.5 0.5\n")
    support.write(folder .. "/in/classes.txt", "thing\n")
    support.write(folder .. "/in/images/a.png", md.encode_image(image, "png"))
  end)
  lazy_teardown(function() remove() end)

  local function source(body)
    return "local md = require 'moondog'; local F, T = md.functional, md.transforms\nreturn function(image, target) "
      .. body .. " end"
  end

  local function batch(body, collate)
    local loader <close> = md.loader(folder .. "/in", { workers = 1, recipe_source = source(body), collate = collate })
    return loader:next()
  end

  local FLAWS = {
    ["return F.horizontal_flip(image), target"] = "left the BoundingBoxes in value 2.boxes behind",
    ["return md.Image(md.zeros(3, 20, 20):byte()), target"] = "value 2.boxes BoundingBoxes for a picture of 40x56",
    ["target.boxes = md.wrap(target.boxes[{ { 1 } }], target.boxes); return image, target"] = "value 2.boxes has 1",
    ["target.boxes = md.wrap(target.boxes * 0 / 0, target.boxes); return image, target"] = "NaN in value 2.boxes",
    ["return md.Image((image:float() - 300):sqrt()), target"] = "NaN in",
    ["return F.horizontal_flip(md.Image(image / 0 * 0)):half(), T.RandomHorizontalFlip(1)(target)"] = "NaN in",
  }

  it("is refused by a loader", function()
    for body, complaint in pairs(FLAWS) do
      for _, collate in ipairs { "stack", "list" } do
        support.assert_fails(function() batch(body, collate) end, "the recipe", complaint)
      end
    end
  end)

  it("is refused by a run, and by the REPL that repeats it", function()
    for body, complaint in pairs(FLAWS) do
      support.write(folder .. "/recipe.lua", source(body))
      local status, output = support.moondog { "run", folder .. "/recipe.lua", folder .. "/in", "-o", folder .. "/out" }
      assert.are.equal(1, status, output)
      assert.is_truthy(output:find(complaint, 1, true), output)
      output = select(2, support.shell(("echo 'run()' | %s repl %s/recipe.lua %s/in 2>&1"):format(
        support.quote(support.program), folder, folder)))
      assert.is_truthy(output:find(complaint, 1, true), output)
    end
  end)

  it("may have pictures of two sizes, views, and what is marked as meant", function()
    for _, body in ipairs {
      "return { low = F.resize(image, { 10, 14 }), high = image }, target",
      "return { F.five_crop(image, 16) }",
      "return T.ToModelInput()(image):permute(2, 3, 1), target",
      "target.proposals = md.wrap(target.boxes:tile(3, 1), target.boxes); return image, target",
      "return F.resize(image, { 20, 20 }), md.on_purpose(target)",
      "return md.on_purpose(image / 0 * 0), md.on_purpose(md.tensor { 0 } / 0)",
    } do
      assert.is_not_nil(batch(body, "list"), body)
    end
  end)

  describe("called directly", function()
    local results = support.internal "moondog.pipeline.results"

    it("may keep a flaw that its input had", function()
      local holes = md.Image(md.zeros(1, HEIGHT, WIDTH) / 0)
      local function brighten(x, target) return md.Image(x * 2), target end
      local picture, target = results.of(brighten, holes, { boxes = new_target().boxes, labels = { 1 } })
      assert.is_true(picture:isnan():all())
      assert.are.equal(1, #target.labels)
    end)

    it("may have a mask that it resized, and not one that it forgot", function()
      local function small(value) return F.resize(value, { 10, 14 }) end
      local mask = new_target().mask
      assert.are.same({ 10, 14 }, select(2, results.of(T.Lambda(small, "Mask"), image, mask)).shape)
      support.assert_fails(function() results.of(T.Lambda(small, "Image"), image, mask) end, "Mask for a picture")
    end)

    it("may have the NaN of a sample that was drawn, until the next sample", function()
      local partner = md.tensor { 0 / 0 }
      local draws, enter = support.internal("moondog.recipe").load(function()
        return function(x) return x, require("moondog").context().draw() + 1 end
      end, "draws", nil, { output = "tensors", draw = function() return partner end })
      enter(1, 1)
      assert.are.equal(2, select("#", results.of(draws, support.image())))
      enter(1, 2)
      support.assert_fails(function() results.of(function(x) return x, partner + 1 end, support.image()) end, "NaN")
      enter()
    end)

    it("stays a plan, which is searched for NaN when it is computed", function()
      local given = md.Image(md.full({ 3, 8, 8 }, -1.0))
      local picture = results.of(function(x) return flip(md.Image(x:sqrt())) end, given)
      assert.is_true(#support.internal("moondog.core").plan_steps(picture) > 0)
      for _ = 1, 2 do support.assert_fails(function() picture:sum() end, "the recipe returned NaN in Image float32") end
    end)
  end)
end)
