-- Brings the steps of a file that Albumentations saved before 2.0 to the names and arguments of 2.0.8.
--
-- The rules come from the files and the pictures of 1.3.1 and 1.4.15. Where 2.0.8 cannot do quite the same, a rule
-- gives a caveat, which becomes a warning and a comment in the recipe.
local calls = require "moondog.convert.calls"
local names = require "moondog.args.names"

local legacy = {}

local RENAMED = {
  value = "fill", cval = "fill", fill_value = "fill", pad_val = "fill", pad_cval = "fill", image_fill_value = "fill",
  mask_value = "fill_mask", cval_mask = "fill_mask", mask_fill_value = "fill_mask", mask_pad_val = "fill_mask",
  pad_cval_mask = "fill_mask", pad_mode = "border_mode", sigmaX_limit = "sigma_x_limit", sigmaY_limit = "sigma_y_limit",
  cropping_box_key = "cropping_bbox_key",
}

-- Two arguments that became a pair: its name, and then theirs.
local JOINED = {
  CoarseDropout = {
    { "num_holes_range", "min_holes", "max_holes" }, { "hole_height_range", "min_height", "max_height" },
    { "hole_width_range", "min_width", "max_width" },
  },
  Downscale = { { "scale_range", "scale_min", "scale_max" } },
  GridDropout = {
    { "unit_size_range", "unit_size_min", "unit_size_max" }, { "holes_number_xy", "holes_number_x", "holes_number_y" },
    { "shift_xy", "shift_x", "shift_y" },
  },
  ImageCompression = { { "quality_range", "quality_lower", "quality_upper" } },
  RandomFog = { { "fog_coef_range", "fog_coef_lower", "fog_coef_upper" } },
  RandomRain = { { "slant_range", "slant_lower", "slant_upper" } },
  RandomResizedCrop = { { "size", "height", "width" } },
  RandomShadow = { { "num_shadows_limit", "num_shadows_lower", "num_shadows_upper" } },
  RandomSizedCrop = { { "size", "height", "width" } },
  RandomSnow = { { "snow_point_range", "snow_point_lower", "snow_point_upper" } },
  RandomSunFlare = {
    { "angle_range", "angle_lower", "angle_upper" },
    { "num_flare_circles_range", "num_flare_circles_lower", "num_flare_circles_upper" },
  },
}

local GONE = names.set { "Cutout", "MixUp", "TemplateTransform" }

-- With the same arguments, these gave other pictures.
local REDRAWN = names.set {
  "ElasticTransform", "FancyPCA", "ISONoise", "MotionBlur", "Perspective", "PiecewiseAffine", "RandomFog",
  "RandomGravel", "RandomRain", "RandomSunFlare", "Spatter", "Superpixels",
}

-- Arguments that some versions left out of the file.
local UNSAVED = { PadIfNeeded = "position", GlassBlur = "mode", RandomCropNearBBox = "cropping_bbox_key" }

---@param value number|number[]
---@param change fun(value: number): number
---@return number[]
local function both_ends(value, change)
  if type(value) ~= "table" then return { change(value), change(value) } end
  return { change(value[1]), change(value[2]) }
end

---@param value number
---@return number
local function four_digits(value) return assert(tonumber(("%.4g"):format(value))) end

---@param name string
---@return table
local function always(name) return { __class_fullname__ = name, p = 1 } end

---@param step moondog.Described
---@param kept "brightness_limit"|"contrast_limit"
local function to_brightness_contrast(step, kept)
  local given = step.arguments
  step.name, given.brightness_limit, given.contrast_limit = "RandomBrightnessContrast", 0, 0
  given[kept], given.limit = given.limit, nil
end

--- Each may give a caveat.
---@type table<string, fun(step: moondog.Described, given: table, version: string): string?>
local RULES = {
  Affine = function(_, given)
    given.border_mode, given.mode = given.border_mode or given.mode, nil
    local shear = type(given.shear) == "table" and given.shear.y
    if type(shear) ~= "table" or shear[1] == -shear[2] then return end
    return "may have sheared along y the other way than 2.0.8, as 1.4.15 did"
  end,
  Downscale = function(_, given)
    local filter = given.interpolation
    if not filter then return end
    given.interpolation_pair = type(filter) == "table" and filter or { downscale = filter, upscale = filter }
    given.interpolation = nil
  end,
  ElasticTransform = function(_, given)
    if not given.alpha_affine or given.alpha_affine == 0 then given.alpha_affine = nil end
  end,
  Flip = function(step)
    local both = always "Compose"
    both.transforms = { always "HorizontalFlip", always "VerticalFlip" }
    step.name, step.transforms = "OneOf", { always "HorizontalFlip", always "VerticalFlip", both }
  end,
  GaussianBlur = function(_, given)
    if not calls.same(given.sigma_limit or { 0, 0 }, { 0, 0 }) then return end
    -- The deviation that OpenCV documents for a kernel's size.
    local function deviation(size) return four_digits(0.15 * size + 0.35) end
    given.sigma_limit = both_ends(given.blur_limit or { 3, 7 }, deviation)
    return "took the deviation from the kernel's size; here it is drawn apart"
  end,
  GaussNoise = function(_, given)
    if not given.var_limit then return end
    given.std_range = both_ends(given.var_limit, function(variance) return four_digits(math.sqrt(variance) / 255) end)
    given.mean_range = both_ends(given.mean or 0, function(mean) return four_digits(mean / 255) end)
    given.var_limit, given.mean = nil, nil
    return "drew the variance in levels of uint8; here the deviation is drawn, between the same ends"
  end,
  ImageCompression = function(_, given)
    given.compression_type = ({ [0] = "jpeg", "webp" })[given.compression_type] or given.compression_type
  end,
  -- Its shift was in whole pixels.
  OpticalDistortion = function(_, given)
    local reach = both_ends(given.shift_limit or 0, math.abs)
    if math.max(reach[1], reach[2]) <= 0.5 then given.shift_limit = nil end
  end,
  PiecewiseAffine = function(_, given)
    if given.mode == "constant" then given.mode = nil end
    given.keypoints_threshold = nil
  end,
  RandomBrightness = function(step) to_brightness_contrast(step, "brightness_limit") end,
  RandomContrast = function(step) to_brightness_contrast(step, "contrast_limit") end,
  RandomGamma = function(_, given) given.eps = nil end,
  RandomRain = function(_, given) given.rain_type = given.rain_type or nil end,
  Sequential = function(_, given, version)
    local patch = tonumber(version:match "^1%.4%.(%d+)")
    if (given.p or 1) == 1 or patch and patch >= 15 then return end
    if patch then return "may have run these steps whatever p was, as 1.3 did" end
    given.p = 1 -- it was not heeded
  end,
  Solarize = function(_, given)
    if not given.threshold then return end
    given.threshold_range, given.threshold = both_ends(given.threshold, function(level) return level / 255 end), nil
  end,
  Spatter = function(_, given)
    local mode = type(given.mode) == "table" and #given.mode == 1 and given.mode[1] or given.mode
    given.mode, given.color = mode, given.color and given.color[mode] or given.color
  end,
  SomeOf = function(step, given, version)
    if given.n ~= 1 then
      calls.refuse("Albumentations %s took the p of its steps for weights, which only A.OneOf does, and n is %s",
        version, given.n)
    end
    step.name, step.arguments = "OneOf", { p = given.p or 1 }
  end,
}

--- `always_apply` overrode a step's p, which was still its weight in a choice, and even that of a Compose around it.
---@param step moondog.Described
---@param version string
local function settle_always_apply(step, version)
  local given, around = step.arguments, step.parent
  if given.always_apply and not (around and (around.name == "OneOf" or around.name == "SomeOf")) then given.p = 1 end
  while given.always_apply and around do
    if around.name == "Compose" and (around.arguments.p or 1) < 1 then
      calls.refuse("with always_apply, Albumentations %s ran it even if its Compose was skipped. Move it out", version)
    end
    around = around.parent
  end
  given.always_apply = nil
end

---@param version string
---@return boolean
local function is_old(version) return version:find "^[01]%." ~= nil end

--- Rewrites a step in place. Gives its caveat, if it has one.
---@param step moondog.Described
---@param version string
---@return string?
function legacy.update(step, version)
  if not is_old(version) then return nil end
  if step.name == "JpegCompression" then step.name = "ImageCompression" end
  if GONE[step.name] or step.name:find "^IAA" then
    calls.refuse("it is of Albumentations %s, and 2.0.8 has nothing that does the same", version)
  end
  local given, name = step.arguments, step.name
  settle_always_apply(step, version)
  for old, new in pairs(RENAMED) do given[new], given[old] = given[old] or given[new], nil end
  for _, rule in ipairs(JOINED[name] or {}) do
    local pair, first, second = table.unpack(rule)
    local has_both = given[first] and given[second]
    if has_both then given[pair] = { given[first], given[second] } end
    if has_both or not (given[first] or given[second]) then given[first], given[second] = nil, nil end
  end
  local unsaved = UNSAVED[name]
  local caveat = RULES[name] and RULES[name](step, given, version)
    or REDRAWN[name] and "may have given other pictures for these arguments than 2.0.8, which moondog follows"
    or unsaved and not given[unsaved] and ("did not save its %s, so it has the default"):format(unsaved)
  return caveat and ("Albumentations %s %s"):format(version, caveat) or nil
end

--- Refuses the arguments that are left over.
---@param step moondog.Described
---@param declarations moondog.Declaration[]
---@param version string
function legacy.refuse_unknown(step, declarations, version)
  local known, unknown = {}, {}
  for _, declaration in ipairs(declarations) do known[declaration[1]] = true end
  for _, name in ipairs(names.sorted(step.arguments)) do
    if not known[name] then unknown[#unknown + 1] = name end
  end
  if not unknown[1] or version == "2.0.8" then return end
  calls.refuse("nothing in 2.0.8, which moondog follows, is sure to mean what %s did in Albumentations %s",
    table.concat(unknown, " and "), version)
end

return legacy
