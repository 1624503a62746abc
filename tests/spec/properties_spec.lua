-- What must hold for any pipeline. MOONDOG_TEST_SEED gives other pipelines than the usual ones.
local marker = require "properties.marker"
local md = require "moondog"
local pipelines = require "properties.pipelines"
local steps = require "properties.steps"
local support = require "support"

local SEED = 100000 * tonumber(os.getenv("MOONDOG_TEST_SEED") or "0")

describe("random pipelines", function()
  local folder, remove, listing

  local function save_results(name, env)
    support.write(("%s/%s/.keep"):format(folder, name), "")
    local code = ("package.path = %q; require('properties.pipelines').save(%q, 4, %d)"):format(package.path,
      folder .. "/" .. name, SEED)
    local status, output = support.moondog { "-e", code, env = env }
    assert.are.equal(0, status, output:sub(-1000))
    return output
  end

  local function assert_same_results(name, env)
    assert.is_true(listing == save_results(name, env), "other steps ran")
    for file, ran in listing:gmatch("(%S+) ([^\n]*)") do
      local usual, other = support.read(folder .. "/usual/" .. file), support.read(folder .. "/" .. name .. "/" .. file)
      assert.is_true(usual == other, ("%s differs after: %s"):format(file, ran))
    end
  end

  lazy_setup(function()
    folder, remove = support.folder()
    listing = save_results("usual", "MOONDOG_EAGER= MOONDOG_CPU=")
  end)
  lazy_teardown(function() remove() end)

  it("include every transform", function()
    for _, name in ipairs(pipelines.NAMES) do assert.is_truthy(listing:find(" " .. name .. "%s"), name) end
  end)

  it("give the same bytes fused as step by step", function() assert_same_results("eager", "MOONDOG_EAGER=1") end)

  it("give the same bytes with vector kernels as with portable ones", function()
    local _, version = support.moondog { "--version", env = "MOONDOG_CPU=" }
    if version:match("CPU level: (%w+)") == "generic" then return pending("hardware: vector instructions") end
    assert_same_results("generic", "MOONDOG_CPU=generic")
  end)
end)

describe("a transform", function()
  local function tensors_of(picture, target)
    return { picture, target.boxes, target.labels, target.masks, target.classes, target.keypoints }
  end

  it("never changes its input, nor does writing to the picture that it gives", function()
    for i, name in ipairs(pipelines.NAMES) do
      steps.seed(SEED + i)
      local picture, target = pipelines.sample(2)
      local inputs, before, outlines = tensors_of(picture, target), {}, target.polygons:tolist()
      for slot, tensor in ipairs(inputs) do before[slot] = tensor:to("float64") + 0 end -- shares no memory
      local result, result_target, ran = pipelines.run(name, picture, target)
      result_target.masks:sum()
      if not rawequal(result, picture) then result:fill_(1) end
      for slot, tensor in ipairs(tensors_of(picture, target)) do
        assert.are.equal(inputs[slot], tensor)
        assert.is_true(tensor:to("float64"):eq(before[slot]):all(), table.concat(ran, " "))
      end
      assert.are.same(outlines, target.polygons:tolist())
    end
  end)

  it("takes a sample with no objects whenever it takes one with some", function()
    for i, name in ipairs(pipelines.NAMES) do
      for round = 1, 4 do
        local outcomes = {}
        for count = 0, 1 do
          steps.seed(SEED + 10 * i + round)
          local step, picture, target = steps.make(name), pipelines.sample(count)
          picture = md.functional.to_dtype(md.Image(md.rand { 3, md.functional.get_size(picture) }),
            round % 2 == 0 and "uint8" or "float32", true)
          steps.seed(SEED + 10 * i + round)
          outcomes[count] = { pcall(step, picture, target) }
        end
        local ok, picture, target = table.unpack(outcomes[0])
        assert.is_true(ok or not outcomes[1][1], ("%s: %s"):format(name, picture))
        if ok then
          assert.are.same({ 0, 4 }, target.boxes.shape, name)
          assert.are.same({ 0, 0, 0 }, { #target.labels, #target.keypoints, #target.polygons }, name)
          assert.are.same({ 0, md.functional.get_size(picture) }, target.masks.shape, name)
        end
      end
    end
  end)
end)

describe("a painted marker lands where its labels say", function()
  local movers = {}
  for _, name in ipairs(pipelines.NAMES) do
    -- CoarseDropout changes labels because it hides the marker, and moves nothing.
    if steps.is_geometric(name) and name ~= "CoarseDropout" then movers[#movers + 1] = name end
  end

  for i, name in ipairs(movers) do
    it("after " .. name, function()
      local judged, x, y = 0, 0, 0
      for round = 1, 100 do
        steps.seed(SEED + 100 * i + round)
        local step = steps.make(name)
        local pictures, target = step(marker.sample(math.random(50, 70), math.random(60, 80)))
        local offset, box, bounds = marker.check(pictures, target, 0.75)
        if offset then
          judged, x, y = judged + 1, x + offset[1], y + offset[2]
          assert.is_true(box[3] - box[1] < 1.6 * (bounds[3] - bounds[1]) + 2, "the box is too wide")
          assert.is_true(box[4] - box[2] < 1.6 * (bounds[4] - bounds[2]) + 2, "the box is too high")
        end
        if judged == 12 then break end
      end
      assert.are.equal(12, judged, "the marker was seldom left whole")
      -- Sampling errors average out, and a mistake of half a pixel does not.
      assert.near(0, x / judged, 0.2)
      assert.near(0, y / judged, 0.2)
    end)
  end

  it("after each step of random pipelines", function()
    local judged = 0
    for round = 1, 120 do
      steps.seed(SEED + round)
      local pictures, target = marker.sample(math.random(50, 70), math.random(60, 80))
      local ran = {}
      for length = 1, 4 do
        ran[length] = steps.pick(movers)
        pictures, target = steps.make(ran[length])(pictures, target)
        local ok, offset = pcall(marker.check, pictures, target, 0.5 + 0.25 * length)
        assert.is_true(ok, ("%s: %s"):format(table.concat(ran, ", "), offset))
        if not offset then break end
        if length > 1 then judged = judged + 1 end
      end
    end
    assert.is_true(judged > 120)
  end)
end)
