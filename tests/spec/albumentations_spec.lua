-- What holds for every transform of `A`, each tried through its example.
local A = require "moondog.albumentations"
local examples = require "examples"
local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional

local catalogue, transform = support.internal "moondog.args.catalogue", support.internal "moondog.pipeline.transform"
local FOLDER = "tests/recorded/albumentations/"

local function set_of(words) return support.internal("moondog.args.names").set(words) end

local steps = {}
for name, constructor in pairs(A) do
  local entry = catalogue.find(constructor)
  if entry and entry.constructor then
    steps[name] = load("return " .. entry.example, "=" .. name, "t", examples.values())()
  end
end

describe("Albumentations' classes", function()
  it("are all here, or are refused with a reason", function()
    local refused = {}
    for name in pairs(md.records.parse_json(support.read(FOLDER .. "inputs/signatures.json"))) do
      if not rawget(A, name) then
        assert.is_nil(support.assert_fails(function() return A[name] end, "A." .. name):find "Did you mean")
        if not (name:find "3D$" or name == "CubicSymmetry") then refused[#refused + 1] = name end
      end
    end
    assert.are.same({ "ReplayCompose", "TextImage" }, refused)
  end)

  it("take a range from high to low too", function()
    assert.are.same({ -30, 10 }, A.Rotate { limit = { 10, -30 } }.limit)
    assert.are.same({ -0.1, 0.2 }, A.RandomBrightnessContrast { brightness_limit = { 0.2, -0.1 } }.brightness_limit)
  end)

  it("take false for None, and a gray fill of three values for a gray picture", function()
    assert.is_nil(A.Affine { translate_percent = false, translate_px = 2 }.translate_percent)
    assert.are.equal(9, A.Pad(1, { 9, 9, 9 })(support.image(4, 4, 1))[{ 1, 1, 1 }])
  end)

  it("are not loaded until they are required, which the sandbox allows", function()
    local code = [[local before = collectgarbage("count", require "moondog")
      assert(require("moondog.albumentations").INTER_CUBIC == 2 and collectgarbage("count") > before + 200)]]
    assert.are.same({ 0, "" }, { support.moondog { "--sandbox", "-e", code } })
  end)
end)

-- These have no pixels of their own.
local NOT_RECORDED = set_of { "Lambda", "NoOp", "ToTensorV2" }

local INPUTS = {
  RandomCropNearBBox = { 8, 8, 60, 44 }, Mosaic = {}, OverlayElements = { image = support.image(8, 8) },
}

local recorded = select(2, support.shell("cat " .. FOLDER .. "*.json"))

for name, step in pairs(steps) do
  local spec = transform.spec_of(step)
  describe("A." .. name, function()
    local given = examples.values()
    local image = name == "FromFloat" and F.to_dtype(given.image, "float32", true) or given.image
    local function labels()
      return {
        boxes = given.boxes, labels = md.tensor { 1, 2 }, keypoints = given.points, polygons = given.polygons,
        masks = F.polygons_to_masks(given.polygons), mask = given.mask,
        [spec.uses_up and step[spec.uses_up] or "nothing"] = INPUTS[name],
      }
    end

    if not (spec.call or NOT_RECORDED[name]) then
      it("is held to a recording", function() assert.is_truthy(recorded:find('"' .. name .. '"', 1, true)) end)
    end

    it("has a picture in the reference", function()
      assert.are.same({ 3, 120, 324 }, md.read_image(("docs/reference/pictures/A.%s.jpg"):format(name)).shape)
    end)

    it("treats two pictures alike, repeats with its seed, and leaves its input alone", function()
      local before = image:tolist()
      md.seed(1)
      local first, second = step(image, image:clone(), labels())
      md.seed(1)
      assert.is_true(first:equal(second) and first:equal((step(image, image, labels()))))
      assert.are.same(before, image:tolist())
    end)

    it("passes the audit", function()
      for seed = 1, spec.geometric and 3 or 1 do
        md.seed(seed)
        local trace = md.audit(function(...) return step(...) end, image, labels())
        assert.is_nil(trace.error)
        for _, finding in ipairs(trace.findings) do assert.are_not.equal("error", finding.severity, finding.message) end
      end
    end)

    if not spec.call then
      it("does nothing at p = 0", function()
        local never = setmetatable({ p = 0 }, getmetatable(step))
        for field, value in pairs(step) do never[field] = never[field] or value end
        assert.is_true(T.Compose { never }(image, labels()):equal(image))
      end)
    end
  end)
end
