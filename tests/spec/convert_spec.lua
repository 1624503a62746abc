local md = require "moondog"
local support = require "support"

describe("moondog convert", function()
  local folder, remove
  before_each(function() folder, remove = support.folder() end)
  after_each(function() remove() end)

  local function convert(text, ...)
    support.write(folder .. "/saved.yml", text)
    return support.moondog { "convert", folder .. "/saved.yml", ... }
  end

  local function saved(version, ...)
    local steps = table.concat({ ... }, ", "):gsub("@(%w+)", '"__class_fullname__": "%1"')
    return ('{"__version__": "%s", "transform": {"__class_fullname__": "Compose", "p": 1.0, "transforms": [%s]}}')
      :format(version, steps)
  end

  -- The lines of the steps, without their indentation.
  local function converted(text)
    local status, output = convert(text)
    assert.are.equal(0, status, output)
    return (output:match "return A.Compose {\n(.*)\n}\n$":gsub("^ +", ""):gsub("\n +", "\n")), output
  end

  local function assert_refused(text, ...)
    local status, output = convert(text)
    assert.are.equal(1, status, output)
    for _, part in ipairs { ... } do assert.is_truthy(output:find(part, 1, true), output) end
  end

  local FLIP = saved("2.0.8", '{@HorizontalFlip, "p": 1.0}')

  it("writes a recipe that runs", function()
    assert.are.equal(0, (convert(FLIP, "-o", folder .. "/recipe.lua")))
    assert.are.equal('local A = require "moondog.albumentations"\n\nreturn A.Compose {\n'
      .. "  A.HorizontalFlip { p = 1 },\n}\n", support.read(folder .. "/recipe.lua"))
    local image = support.image(4, 6)
    assert.is_true(dofile(folder .. "/recipe.lua")(image):equal(md.functional.horizontal_flip(image)))
  end)

  it("replaces a file only when it is asked to, and never its input", function()
    local target = folder .. "/recipe.lua"
    support.write(target, "mine")
    assert.are.equal(2, (convert(FLIP, "-o", target)))
    assert.are.equal(1, (convert("{}", "-o", target, "--overwrite")))
    assert.are.equal("mine", support.read(target))
    assert.are.equal(0, (convert(FLIP, "-o", target, "--overwrite")))
    assert.is_truthy(support.read(target):find "HorizontalFlip")
    assert.are.equal(2, (convert(FLIP, "-o", folder .. "/saved.yml", "--overwrite")))
    assert.are.equal(FLIP, support.read(folder .. "/saved.yml"))
  end)

  it("reads YAML with a byte order mark, CRLF, tags and aliases", function()
    local text = "\xef\xbb\xbf" .. table.concat({
      "__version__: 2.0.8", "transform:", "  __class_fullname__: Compose", "  bbox_params: null", "  transforms:",
      "  - __class_fullname__: Blur", "    blur_limit: &id001 !!python/tuple", "    - 5", "    - 9", "    p: 1.0e-05",
      "  - __class_fullname__: MedianBlur", "    blur_limit: *id001", "",
    }, "\r\n")
    assert.are.equal("A.Blur { blur_limit = { 5, 9 }, p = 1e-5 },\nA.MedianBlur { blur_limit = { 5, 9 } },",
      (converted(text)))
  end)

  it("reads JSON with tabs, without spaces, and with nulls in lists", function()
    local text = saved("2.0.8", '{@LongestMaxSize, "max_size": null, "max_size_hw": [null, 64], "interpolation": 3}')
    local expected = "A.LongestMaxSize { max_size_hw = { false, 64 }, interpolation = A.INTER_AREA },"
    assert.are.equal(expected, (converted(text:gsub(" ", ""))))
    assert.are.equal(expected, (converted(text:gsub(", ", ",\n\t"))))
  end)

  it("writes numbers that read back exactly, on lines of at most 120", function()
    local numbers = { 0.1 + 0.2, 1 / 3, 2 ^ -40, 1e22, 123456.789 }
    for i = 6, 40 do numbers[i] = math.sqrt(i) end
    local list = ("%.17g, "):rep(#numbers):format(table.unpack(numbers)):sub(1, -3)
    local _, source = converted(saved("2.0.8", ('{@Normalize, "mean": [%s]}'):format(list)))
    assert.are.same(numbers, assert(load(source))().transforms[1].mean)
    for line in source:gmatch "[^\n]+" do assert.is_true(#line <= 120, line) end
  end)

  it("keeps the file's text as text", function()
    local _, source = converted([[{"transform": {"__class_fullname__": "Compose", "transforms": [],
      "additional_targets": {"end": "mask", "\"] = os.exit(), [\"\n": "image", "\ud83d\udc15": "image"}}}]])
    assert.are.same({ ["end"] = "mask", ['"] = os.exit(), ["\n'] = "image", ["🐕"] = "image" },
      assert(load(source))().additional_targets)
    assert.is_falsy(select(2, convert(saved("1.3.1\\nos.exit()", "{@MotionBlur}"))):find("os.exit", 1, true))
  end)

  it("lists every step that cannot be converted", function()
    assert_refused(
      saved("2.0.8", '{@Lambda, "__name__": "f"}', '{@OneOf, "transforms": [{@Blur}, {@Blur, "p": 2}, 7]}',
        '{"__class_fullname__": "mine.Blur"}', '{@Blur, "radius": 3}', "{@Pad3D}", "{@BboxParams}"),
      "saved.yml cannot be converted", "step 1, Lambda: ", "step 2.2, Blur: p must be", "step 2.3: ",
      "step 3, Blur: it is a class of mine", 'step 4, Blur: A.Blur has no argument "radius"', "step 5, Pad3D: ",
      "step 6, BboxParams: it is no transform")
  end)

  it("says what is wrong with other files", function()
    assert_refused("", "is no pipeline")
    assert_refused("[1, 2]", "is no pipeline")
    assert_refused('{"transform": {\n"p": [}', "saved.yml:2")
    assert_refused("transform: &a {__class_fullname__: Compose, transforms: [*a]}", "holds itself")
    assert.are.equal(1, (support.moondog { "convert", folder .. "/missing.json" }))
  end)

  describe("with a file from before 2.0", function()
    it("converts the arguments whose meaning is certain", function()
      for old, new in pairs {
        ['{@HorizontalFlip, "always_apply": true, "p": 0.2}'] = "A.HorizontalFlip { p = 1 },",
        ['{@OneOf, "transforms": [{@Blur, "always_apply": true, "p": 0.2}]}'] = "A.OneOf { A.Blur { p = 0.2 } },",
        ['{@SomeOf, "n": 1, "replace": true, "p": 1, "transforms": [{@Blur}]}'] = "A.OneOf { A.Blur(), p = 1 },",
        ['{@Sequential, "p": 0.5, "transforms": [{@Blur}]}'] = "A.Sequential { A.Blur(), p = 1 },",
        ['{@RandomResizedCrop, "height": 8, "width": 9}'] = "A.RandomResizedCrop { 8, 9 },",
        ['{@JpegCompression, "quality_lower": 50, "quality_upper": 90}'] =
          "A.ImageCompression { quality_range = { 50, 90 } },",
        ['{@RandomContrast, "limit": [-0.3, 0.3], "p": 0.5}'] =
          "A.RandomBrightnessContrast { brightness_limit = 0, contrast_limit = 0.3 },",
        ['{@Rotate, "border_mode": 4, "value": null, "mask_value": 9}'] =
          "A.Rotate { border_mode = A.BORDER_REFLECT_101, fill_mask = 9 },",
        ['{@OpticalDistortion, "shift_limit": [-0.05, 0.05]}'] = "A.OpticalDistortion(),",
        ['{@Downscale, "scale_min": 0.5, "scale_max": 0.75, "interpolation": 0}'] =
          "A.Downscale { scale_range = { 0.5, 0.75 } },",
        ['{@Solarize, "threshold": [51, 102]}'] = "A.Solarize { threshold_range = { 0.2, 0.4 } },",
        ['{"__class_fullname__": "albumentations.augmentations.transforms.Blur"}'] = "A.Blur(),",
      } do
        local steps, output = converted(saved("1.3.1", old))
        assert.are.equal(new, steps)
        assert.is_falsy(output:find "warning")
      end
    end)

    it("flips three ways for Flip", function()
      local _, source = converted(saved("1.3.1", '{@Flip, "p": 1}'))
      local flip, image, corners = assert(load(source))(), md.Image(md.tensor { { { 1, 2 }, { 3, 4 } } }), {}
      md.seed(1)
      for _ = 1, 40 do corners[flip(image):tolist()[1][1][1]] = true end
      assert.are.same({ [2] = true, [3] = true, [4] = true }, corners)
    end)

    it("warns, also in the recipe, where 2.0.8 does not do quite the same", function()
      local steps, output = converted(saved("1.3.1", '{@GaussNoise, "var_limit": [10.0, 50.0], "mean": 0}'))
      assert.is_truthy(output:find("warning: step 1, GaussNoise: Albumentations 1.3.1 drew the variance", 1, true))
      assert.are.equal("A.GaussNoise { std_range = { 0.0124, 0.02773 } },", steps:match "^%-%- Albumentations.*\n(.*)")
    end)

    it("names the step, the argument and the version of the rest", function()
      assert_refused(
        saved("1.3.1", '{@ElasticTransform, "alpha_affine": 50}', "{@Cutout}", '{@SomeOf, "n": 2, "transforms": []}',
          '{@Compose, "p": 0.5, "transforms": [{@Blur, "always_apply": true}]}'),
        "step 1, ElasticTransform: ", "what alpha_affine did in Albumentations 1.3.1", "step 2, Cutout: ",
        "step 3, SomeOf: ", "step 4.1, Blur: with always_apply")
    end)
  end)
end)
