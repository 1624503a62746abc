-- Albumentations' steps as calls of `A`, which has their names and arguments. What is left to do here is to undo the
-- forms in which the library stores them.
local A = require "moondog.albumentations"
local calls = require "moondog.convert.calls"
local legacy = require "moondog.convert.legacy"
local names = require "moondog.args.names"
local printer = require "moondog.convert.printer"
local transform = require "moondog.pipeline.transform"

--- What Python needs to know to take a call by names.
---@class moondog.Convention
---@field targets table<string, string> the additional ones
---@field fields string[] the label fields
---@field metadata string[] further keys that steps read
---@field to_tensor? boolean
---@field transpose_mask? boolean
---@field seed? integer

local FILTERS = { [0] = "NEAREST", "LINEAR", "CUBIC", "AREA", "LANCZOS4", "LINEAR_EXACT", "NEAREST_EXACT" }
local BORDERS = { [0] = "CONSTANT", "REPLICATE", "REFLECT", "WRAP", "REFLECT_101" }

--- OpenCV's numbers by their names.
---@param name string
---@param value any
---@return any
local function spell(name, value)
  if name == "interpolation_pair" and type(value) == "table" then
    return { downscale = spell("interpolation", value.downscale), upscale = spell("interpolation", value.upscale) }
  end
  if name:find "interpolation$" and FILTERS[value] then return printer.word("A.INTER_" .. FILTERS[value]) end
  if name == "border_mode" and BORDERS[value] then return printer.word("A.BORDER_" .. BORDERS[value]) end
  return value
end

-- What these store for the class that they are built on. It follows from their own arguments.
local MASKING = "fill fill_mask mask_x_length mask_y_length num_masks_x num_masks_y"
local DERIVED = {
  FrequencyMasking = MASKING,
  TimeMasking = MASKING,
  PadIfNeeded = "padding",
  RGBShift = "approximation noise_params noise_type spatial_mode",
  SafeRotate = "balanced_scale fit_output keep_ratio rotate scale shear translate_percent translate_px",
}

--- A range that was stored with 1 added, and has had it taken off again: -0.09999999999999998 was -0.1.
---@param given table
local function restore_scale_limit(given)
  for i, limit in ipairs(type(given.scale_limit) == "table" and given.scale_limit or {}) do
    given.scale_limit[i] = printer.shortest(limit, function(short) return 1 + short == 1 + limit end)
  end
end

---@type table<string, fun(given: table)>
local RESTORE = {
  Affine = function(given)
    if calls.same(given.translate_px, { x = { 0, 0 }, y = { 0, 0 } }) then given.translate_px = nil end
  end,
  AdditiveNoise = function(given)
    if given.noise_params then given.noise_params.noise_type = nil end
  end,
  RandomScale = restore_scale_limit,
  ShiftScaleRotate = function(given)
    restore_scale_limit(given)
    if given.shift_limit_x and calls.same(given.shift_limit_x, given.shift_limit_y) then
      given.shift_limit, given.shift_limit_x, given.shift_limit_y = given.shift_limit_x, nil, nil
    end
  end,
  SelectiveChannelTransform = function(given)
    if given.channels then return end
    calls.refuse 'A.save leaves its channels out. Add "channels" to the file, or convert the pipeline in Python'
  end,
  Lambda = function()
    calls.refuse "its functions are Python. Write them in Lua, as a plain function among the steps"
  end,
}

--- One value in place of equal ones also suits a gray picture, for which OpenCV takes the first of them.
---@param fill any
---@return any
local function single_fill(fill)
  if type(fill) ~= "table" or type(fill[1]) ~= "number" then return fill end
  return math.min(table.unpack(fill)) == math.max(table.unpack(fill)) and fill[1] or fill
end

-- All other steps on colours take floats for 0 to 1, whatever came before them.
local TAKE_ANY_RANGE = names.set {
  "Blur", "ChannelDropout", "ChannelShuffle", "GlassBlur", "NoOp", "Normalize", "ToFloat", "ToGray", "ToRGB",
  "ToTensorV2", "CoarseDropout", "ConstrainedCoarseDropout", "Erasing", "FrequencyMasking", "GridDropout",
  "MaskDropout", "PixelDropout", "TimeMasking", "XYMasking",
}

---@param call moondog.Call
---@return boolean
local function leaves_unit_range(call)
  local step = call.made
  if call.name ~= "A.Normalize" or step.p == 0 or step.normalization:find "^min_max" then return false end
  return step.normalization ~= "standard" or single_fill(step.mean) ~= 0 or single_fill(step.std) ~= 1
end

local SHARED = { "bbox_params", "keypoint_params", "additional_targets" }
local PARAMETERS = { bbox_params = "BboxParams", keypoint_params = "KeypointParams" }

--- The outermost Compose hands its parameters down to those in it, which then save them as their own.
---@param step moondog.Described
---@param outermost table its arguments, as they were given
---@param convention moondog.Convention
local function restore_compose(step, outermost, convention)
  local given = step.arguments
  for _, name in ipairs(SHARED) do
    local is_inherited = step.position ~= "" and calls.same(given[name], outermost[name])
    if is_inherited or calls.same(given[name], {}) then given[name] = nil end
  end
  for key, target in pairs(given.additional_targets or {}) do convention.targets[key] = target end
  for name, class in pairs(PARAMETERS) do
    if given[name] then
      given[name] = calls.make(A[class], given[name])
      for _, field in ipairs(given[name].made.label_fields or {}) do table.insert(convention.fields, field) end
    end
  end
  if step.position == "" then convention.seed = given.seed or nil end
  given.seed, given.strict = nil, nil -- the seed is the host's, and arguments are always checked
  if step.position ~= "" then given.is_check_shapes = nil end
end

---@param call moondog.Call
---@param convention moondog.Convention
local function note_convention(call, convention)
  if call.name == "A.ToTensorV2" then
    convention.to_tensor, convention.transpose_mask = true, call.made.transpose_mask
  end
  convention.metadata[#convention.metadata + 1] = call.made.metadata_key or call.made.cropping_bbox_key
end

--- Gives the call of A.Compose.
---@param walk moondog.Walk
---@param described table what `A.to_dict` gives
---@return moondog.Call, moondog.Convention
return function(walk, described)
  local root, version = described.transform, tostring(described.__version__):match "^%d+%.[%w.]*" or "2.0.8"
  local convention = { targets = {}, fields = {}, metadata = {} }
  local is_normalized = false
  if not tostring(root.__class_fullname__):find "Compose$" then
    root = { __class_fullname__ = "Compose", transforms = { root } }
  end

  ---@param step moondog.Described
  ---@return moondog.Call
  local function convert(step)
    local steps = step.transforms and walk:steps(step, convert)
    if step.module ~= "" and not step.module:find "^albumentations%f[.\0]" then
      calls.refuse("it is a class of %s, and not of Albumentations", step.module)
    end
    local caveat = legacy.update(step, version)
    steps = steps or step.transforms and walk:steps(step, convert) -- an old step may have become a container
    local given, constructor = step.arguments, A[step.name]
    if type(constructor) ~= "function" or step.name:find "Params$" then calls.refuse "it is no transform" end
    for name in (DERIVED[step.name] or ""):gmatch "%S+" do given[name] = nil end
    given.fill, given.fill_mask = single_fill(given.fill), single_fill(given.fill_mask)
    if RESTORE[step.name] then RESTORE[step.name](given) end
    if step.name == "Compose" then restore_compose(step, root, convention) end
    legacy.refuse_unknown(step, calls.declarations(constructor), version)
    local call = calls.make(constructor, given, steps, spell)
    if step.name == "OneOrOther" then call.positional, call.steps = call.steps, nil end
    if is_normalized and not (steps or TAKE_ANY_RANGE[step.name] or assert(transform.spec_of(call.made)).geometric) then
      caveat = "Albumentations takes normalized values for 0 to 1, and may clip them; moondog knows their range"
    end
    is_normalized = is_normalized or leaves_unit_range(call)
    if caveat then walk:warn(step, call, caveat) end
    note_convention(call, convention)
    return call
  end

  return walk:step(root, "", convert)[1], convention
end
