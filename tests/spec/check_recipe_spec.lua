-- moondog check RECIPE INPUT
local support = require "support"

local SHAPES = "examples/shapes"

describe("moondog check with a recipe", function()
  local folder, remove

  lazy_setup(function() folder, remove = support.folder() end)
  lazy_teardown(function() remove() end)

  local function recipe(text)
    return support.write(folder .. "/my recipe.lua",
      "local md = require 'moondog'; local T, F = md.transforms, md.functional\n" .. text)
  end

  local function check(path, ...)
    return support.moondog { "check", path, SHAPES, "--samples", "4", "--seeds", "3", ... }
  end

  --- Runs the first command in a report.
  local function follow(output)
    local words = assert(output:match("\n  moondog (repl [^\n]*)"), output)
    return select(2, support.shell(("%s %s < /dev/null"):format(support.quote(support.program), words)))
  end

  local function assert_has(output, ...)
    for _, piece in ipairs { ... } do assert(output:find(piece, 1, true), ("no %q in:\n%s"):format(piece, output)) end
  end

  local SHIFT = [[
    local p = md.parameters { sign = -1 }
    local margin = math.random(20, 40) -- drawn while it loads
    local function shift(image, target)
      local by = margin + math.random(20)
      local moved = md.zeros_like(image)
      moved[{ {}, {}, { 1, -1 - by } }] = md.decode_image(md.encode_image(image, "png"))[{ {}, {}, { by + 1, -1 } }]
      local boxes = md.wrap(target.boxes + md.tensor { by, 0, by, 0 } * p.sign, target.boxes)
      return md.Image(moved), { boxes = boxes, labels = target.labels }
    end
    return T.Compose { T.ColorJitter(0.4), T.RandomApply { shift, p = 0.7 }, T.LetterBox(96), T.ToModelInput() }]]

  it("names the step that parts labels and pixels, with a command that shows the same", function()
    local path = recipe(SHIFT)
    assert.are.equal(0, (check(path, "--strict")))
    for _, option in ipairs { "--fast", "--sandbox" } do
      local status, output = check(path, "--set", "sign=1", "--seed", "7", option)
      assert.are.equal(1, status, output)
      assert_has(output, "error: labels parted in RandomApply > shift, my recipe.lua:4", "4 samples: 1 error")
      assert_has(follow(output), "error: step 3 (shift, my recipe.lua:4) " .. output:match(", it (parts [^\n]*)"))
    end
  end)

  it("reports what a run refuses, and goes on", function()
    local status, output = check(recipe [[
      return T.Compose { T.Identity(), function(image, target)
        if math.random() < 0.5 then error(("at %.4f\27[2J"):format(math.random())) end
        return image, target
      end }]])
    assert.are.equal(1, status)
    assert_has(output, "error: failed in my recipe.lua:2", "12 calls")
    assert_has(follow(output), (assert(output:match "at 0%.%d+")))
    assert.is_nil(output:find("\27", 1, true))
    output = select(2, check(recipe "return function(image, target) target.labels = {}; return image, target end"))
    assert_has(output, "error: failed: 12 of 12 calls", "differ in length")
  end)

  it("reports NaN once, and looks at each stage of a schedule", function()
    local path = recipe [[
      local spoil = T.Lambda(function(x) return md.Image(x * 0 / 0) end, "Image")
      return T.Compose { T.Resize(32), T.SwitchByEpoch { T.Identity(), spoil, epochs = 30 } }]]
    local status, output = check(path)
    assert.are.equal(1, status)
    assert_has(output, "error: NaN in SwitchByEpoch > Lambda", "--epoch 30", ": 1 error")
    assert_has(follow(output), "error: step 3 (Lambda) makes")
    assert.are.equal(0, (check(path, "--epoch", "0")))
  end)

  it("counts the objects that each step loses, and warns of one that loses nearly all", function()
    local path = recipe "print('hello'); return T.Compose { T.Resize(64), T.SanitizeBoundingBoxes { min_size = 99 } }"
    assert.are.equal(1, (check(path, "--strict")))
    local command = "%s check %s %s --seeds 4 --json 2> /dev/null > %s/report.json"
    command = command:format(support.quote(support.program), support.quote(path), SHAPES, folder)
    assert.are.equal(0, (support.shell(command)))
    local report = support.internal("moondog.core").read_json("check", folder .. "/report.json")
    local finding = report.findings[1]
    assert.are.same({ 1, 0, 1, 1 }, { report.version, report.errors, report.warnings, #report.findings })
    assert.are.same({ "objects lost", "SanitizeBoundingBoxes", finding.given },
      { finding.kind, finding.step, finding.lost })
    assert_has(finding.command, ("--sample %d --seed %d"):format(finding.worst.sample, finding.worst.seed))
  end)

  it("refuses what cannot be meant", function()
    for complaint, words in pairs {
      ["INPUT is missing"] = { "check" },
      ["are for a recipe"] = { "check", SHAPES, "--seeds", "2" },
      ["--quick is for a data set"] = { "check", "yolo", SHAPES, "--quick" },
      ["--trace needs --sample"] = { "repl", "yolo", SHAPES, "--trace" },
    } do
      local status, output = support.moondog(words)
      assert.are.equal(2, status)
      assert_has(output, complaint)
    end
    local status, output = check(recipe "return T.Compose { T.Rezise(3) }")
    assert.are.equal(1, status)
    assert_has(output, "Rezise")
  end)

  it("passes every ready recipe", function()
    local md = require "moondog"
    for i = 1, 3 do
      local picture = md.encode_image(support.image(60 + i, 80), "png")
      local mask = md.zeros({ 1, 60 + i, 80 }, { dtype = "uint8" })
      mask[{ 1, { 10, 40 }, { 10 * i, 50 } }] = i
      for _, path in ipairs { "classes/c%d/a.png", "dense/images/%d.png", "pose/images/%d.png" } do
        support.write(folder .. "/" .. path:format(i), picture)
      end
      support.write(("%s/dense/masks/%d.png"):format(folder, i), md.encode_image(mask, "png"))
      support.write(("%s/pose/labels/%d.txt"):format(folder, i), "0 0.4 0.5 0.4 0.6 0.3 0.4 2 0.5 0.6 2\n")
    end
    support.write(folder .. "/pose/data.yaml", "train: images\nnames: [person]\nkpt_shape: [2, 3]\nflip_idx: [1, 0]\n")
    local inputs = {
      yolo = SHAPES, ssd = SHAPES, lsj = SHAPES, obb = SHAPES,
      pose = folder .. "/pose/data.yaml", semantic = folder .. "/dense",
    }
    local extras = { yolo = { "--set", "mixup=0.5", "--set", "degrees=30" }, lsj = { "--set", "copy_paste=0.5" } }
    local count = 0
    for name in select(2, support.shell "ls lua/recipes"):gmatch "([%w_]+)%.lua" do
      local status, output = support.moondog { "check", name, inputs[name] or folder .. "/classes", "--strict",
        "--seeds", "8", "--set", "size=96", table.unpack(extras[name] or {}) }
      assert.are.equal(0, status, name .. ": " .. output)
      count = count + 1
    end
    assert.is_true(count >= 9)
  end)
end)
