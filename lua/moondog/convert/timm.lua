-- The steps that timm adds to torchvision's, as calls of `T`. Their arguments are the attributes of its objects.
local T = require "moondog.transforms"
local calls = require "moondog.convert.calls"
local printer = require "moondog.convert.printer"
local timm_ops = require "moondog.transforms.policies.timm_ops"

--- timm keeps several filters to draw from. PIL's "nearest" samples the centres of pixels.
---@param constructor function
---@return fun(given: table, is_pil: boolean): moondog.Call
local function resizing(constructor)
  return function(given, is_pil)
    local choices, filters = {}, given.interpolation
    for i, filter in ipairs(type(filters) == "table" and filters or { filters } --[[@as table]]) do
      given.interpolation = is_pil and filter == "nearest" and "nearest-exact" or filter
      choices[i] = calls.make(constructor, given)
    end
    return choices[2] and calls.make(T.RandomChoice, {}, choices) or choices[1]
  end
end

-- PIL's numbers, which it also takes in place of its enum.
local FILTERS = { [0] = "nearest", [2] = "bilinear", [3] = "bicubic" }

--- The arguments of a policy that one of its operations holds.
---@param op table
---@return table
local function settings_of(op)
  return {
    prob = op.prob,
    magnitude = op.magnitude,
    magnitude_std = op.magnitude_std == math.huge and "uniform" or math.max(op.magnitude_std, 0),
    magnitude_max = op.magnitude_max ~= 0 and op.magnitude_max or nil,
    interpolation = calls.same(op.resample, { "bilinear", "bicubic" }) and "random"
      or FILTERS[op.resample] or op.resample,
    fill = calls.same(op.fillcolor, { 128, 128, 128 }) and 128 or op.fillcolor,
    translate_pct = op.translate_pct or nil,
    translate_const = op.translate_const or nil,
  }
end

--- Those that all operations share. With `have_own_levels`, each keeps its chance and magnitude.
---@param ops table[]
---@param have_own_levels? boolean
---@return table
local function shared_settings(ops, have_own_levels)
  local shared, shifts_by_pixels = nil, false
  for _, op in ipairs(ops) do
    local own = settings_of(op)
    if have_own_levels then own.prob, own.magnitude = nil, nil end
    shared, shifts_by_pixels = shared or own, shifts_by_pixels or op.name:find "^Translate[XY]$"
    if not calls.same(own, shared) then calls.refuse("its operation %s has other settings than the first", op.name) end
  end
  if not shared then calls.refuse "it has no operations" end
  if not shifts_by_pixels then shared.translate_const = nil end
  return shared
end

--- The arguments of a policy that draws from a list of operations.
---@param ops table[]
---@return table
local function drawing_from(ops)
  local arguments, list = shared_settings(ops), {}
  for i, op in ipairs(ops) do list[i] = op.name end
  arguments.ops = list
  for name, set in pairs(timm_ops.SETS) do
    if calls.same(set, list) then arguments.ops = name end
  end
  return arguments
end

---@param logarithm number
---@return number
local function ratio_of(logarithm)
  return printer.shortest(math.exp(logarithm), function(ratio) return math.log(ratio) == logarithm end)
end

---@type table<string, fun(given: table, is_pil: boolean): moondog.Call>
local STEPS = {
  RandomResizedCropAndInterpolation = resizing(T.RandomResizedCrop),
  ResizeKeepRatio = resizing(T.ResizeKeepRatio),
  CenterCropOrPad = function(given) return calls.make(T.CenterCropOrPad, given) end,
  RandomCropOrPad = function(given) return calls.make(T.RandomCropOrPad, given) end,
  TrimBorder = function(given) return calls.make(T.Pad, { padding = -given.border_size }) end,
  RandomErasing = function(given)
    local low, high = table.unpack(given.log_aspect_ratio)
    local is_symmetric = math.log(1 / ratio_of(low)) == high
    return calls.make(T.TimmRandomErasing, {
      p = given.probability, scale = { given.min_area, given.max_area }, count = { given.min_count, given.max_count },
      ratio = { ratio_of(low), is_symmetric and 1 / ratio_of(low) or ratio_of(high) },
      mode = given.per_pixel and "pixel" or given.rand_color and "rand" or "const",
    })
  end,
  RandAugment = function(given)
    local arguments = drawing_from(given.ops)
    arguments.num_layers, arguments.weights = given.num_layers, given.choice_weights
    return calls.make(T.TimmRandAugment, arguments)
  end,
  -- `blended` is a cheaper way to the same blend.
  AugMixAugment = function(given)
    local arguments = drawing_from(given.ops)
    arguments.alpha, arguments.width, arguments.depth = given.alpha, given.width, given.depth
    return calls.make(T.TimmAugMix, arguments)
  end,
  AutoAugment = function(given)
    local policy, all = {}, {}
    for i, chain in ipairs(given.policy) do
      local parts = {}
      for j, op in ipairs(chain) do
        parts[j], all[#all + 1] = ("%s %.15g %.15g"):format(op.name, op.prob, op.magnitude), op
      end
      policy[i] = table.concat(parts, ", ")
    end
    local arguments = shared_settings(all, true)
    arguments.policy = policy
    return calls.make(T.TimmAutoAugment, arguments)
  end,
}

---@param step moondog.Described
---@param is_pil boolean
---@return moondog.Call
return function(step, is_pil)
  if not STEPS[step.name] then calls.refuse "moondog has no such step of timm" end
  return STEPS[step.name](step.arguments, is_pil)
end
