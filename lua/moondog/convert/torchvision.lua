-- The steps of torchvision, v1 and v2, and of timm as calls of `T`.
--
-- Some of them act otherwise on a PIL image than on a tensor, and `T` has no such difference. So the walk keeps track
-- of which of the two each step would be given.
local T = require "moondog.transforms"
local calls = require "moondog.convert.calls"
local names = require "moondog.args.names"
local timm = require "moondog.convert.timm"

---@class moondog.Picture what a step is given
---@field is_pil boolean
---@field is_tensor? boolean a step has made it one
---@field is_normalized? boolean
---@field is_scaled? boolean it is float32 from 0 to 1

local SEQUENCES = { Compose = true, Sequential = true }
local SCALE = { dtype = "float32", scale = true }

---@param name string
---@param given table
---@return table
local function described(name, given)
  given.__class_fullname__ = "torchvision." .. name
  return given
end

--- The steps of what `weights.transforms()` gives.
---@param given table
---@return table[]
local function preset_steps(given)
  local steps = {}
  if given.resize_size then
    steps[1] = described("Resize", {
      size = given.resize_size, interpolation = given.interpolation, antialias = given.antialias,
    })
  end
  if given.crop_size then steps[#steps + 1] = described("CenterCrop", { size = given.crop_size }) end
  steps[#steps + 1] = described("ConvertImageDtype", { dtype = "float32" })
  if given.mean then steps[#steps + 1] = described("Normalize", { mean = given.mean, std = given.std }) end
  return steps
end

local PRESETS = {
  ImageClassification = preset_steps,
  SemanticSegmentation = preset_steps,
  ObjectDetection = preset_steps,
  OpticalFlow = function() return preset_steps { mean = 0.5, std = 0.5 } end,
}

local REFUSALS = {
  Lambda = "its function is Python. Write it in Lua, as a plain function among the steps",
  LinearTransformation = "its matrix is data, and no source. Give it to T.LinearTransformation by md.parameters",
  VideoClassification = "it puts the channels before the frames, and moondog's clips are T x C x H x W",
  Transform = "it is only the base of other classes",
}

---@param picture moondog.Picture
---@return moondog.Call[]
local function to_tensor(_, picture)
  picture.is_pil, picture.is_tensor = false, true
  return {}
end

---@param given table
---@param picture moondog.Picture
---@return moondog.Call
local function to_dtype(given, picture)
  picture.is_scaled = given.scale and (type(given.dtype) == "table" and given.dtype.Image or given.dtype) == "float32"
  return calls.make(T.ToDtype, given)
end

--- A tensor passes as it is. timm's ToTensor has a dtype, and does not scale.
---@param given table
---@param picture moondog.Picture
---@return moondog.Call|moondog.Call[]
local function scale_to_tensor(given, picture)
  if picture.is_tensor then return {} end
  to_tensor(given, picture)
  return to_dtype(given.dtype and given or SCALE, picture)
end

--- The steps that change how a picture is held.
---@type table<string, fun(given: table, picture: moondog.Picture): moondog.Call|moondog.Call[]>
local HOLDERS = {
  PILToTensor = to_tensor,
  MaybePILToTensor = to_tensor,
  ToImage = to_tensor,
  ToNumpy = function() return {} end,
  ToPureTensor = function() return {} end, -- Python takes the types off, which a run or a loader needs
  ToDtype = to_dtype,
  ConvertImageDtype = function(given, picture) return to_dtype({ dtype = given.dtype, scale = true }, picture) end,
  ToTensor = scale_to_tensor,
  MaybeToTensor = scale_to_tensor,
  ToPILImage = function(given, picture)
    if given.mode and not ({ L = true, LA = true, RGB = true, RGBA = true })[given.mode] then
      calls.refuse("moondog has no pictures of the mode %s", given.mode)
    end
    picture.is_pil, picture.is_tensor = true, false
    return to_dtype({ dtype = "uint8", scale = true }, picture)
  end,
}

local TAKES = {
  ToTensor = "PIL", PILToTensor = "PIL", MaybeToTensor = "PIL", MaybePILToTensor = "PIL", ToPILImage = "tensor",
  ToImage = "either",
}

--- What the first step that changes how a picture is held takes.
---@param given table
---@return string?
local function first_taken(given)
  local name = given.__class_fullname__:match "[^.]*$"
  local taken = TAKES[name]
  for _, step in ipairs(SEQUENCES[name] and given.transforms or {}) do taken = taken or first_taken(step) end
  return taken
end

--- A table by type has "PIL" for the class of PIL's images, which are ours as much as tv_tensors.Image is.
---@param value any
---@param picture moondog.Picture
---@return any
local function by_our_types(value, picture)
  if type(value) ~= "table" or value[1] ~= nil then return value end
  local ours = {}
  for key, each in pairs(value) do ours[key] = each end
  if picture.is_pil then ours.Image = value.PIL end
  ours.PIL = nil
  return ours
end

local TAKE_NO_MASKS = names.set { "AutoAugment", "RandAugment", "TrivialAugmentWide", "AugMix" }
local NEED_THE_RANGE = names.set {
  "AugMix", "AutoAugment", "ColorJitter", "GaussianNoise", "RandAugment", "RandomAdjustSharpness", "RandomAutocontrast",
  "RandomEqualize", "RandomInvert", "RandomPhotometricDistort", "RandomPosterize", "RandomSolarize",
  "TrivialAugmentWide",
}

--- Rewrites the arguments that mean something else to `T`, or are stored in another form.
---@param step moondog.Described
---@param picture moondog.Picture
local function restore(step, picture)
  local name, given = step.name, step.arguments
  if picture.is_pil and given.antialias ~= nil then
    given.antialias = true
    if given.interpolation == "nearest" then given.interpolation = "nearest-exact" end
  end
  for _, key in ipairs { "size", "fill", "value" } do
    if type(given[key]) == "table" and #given[key] == 1 then given[key] = given[key][1] end
  end
  given.fill, given.inplace = by_our_types(given.fill, picture) or nil, nil
  if type(given.fill) == "number" and given.fill ~= 0 and step.module:find "v2" and not TAKE_NO_MASKS[name] then
    given.fill = { others = given.fill } -- there a bare number fills masks too
  end
  if name == "RandomErasing" and given.value == false then given.value = "random" end
  if name == "ScaleJitter" then given.target_size = { given.target_size[2], given.target_size[1] } end
  if name == "RandomChoice" and given.p and math.min(table.unpack(given.p)) == math.max(table.unpack(given.p)) then
    given.p = nil
  end
end

---@param call moondog.Call
---@return boolean
local function is_scaling(call) return call.name == "T.ToDtype" and call.made.dtype == "float32" and call.made.scale end

--- Writes the scaling that comes right before T.ToModelInput only once.
---@param steps moondog.Call[]
---@return moondog.Call[]
local function tidy(steps)
  local kept = {}
  for i, call in ipairs(steps) do
    if not (is_scaling(call) and steps[i + 1] and steps[i + 1].name == "T.ToModelInput") then kept[#kept + 1] = call end
  end
  return kept
end

---@param steps moondog.Call[]
---@return moondog.Call[]
local function at_least_one(steps) return steps[1] and tidy(steps) or { calls.make(T.Identity, {}) } end

--- Gives the call of T.Compose.
---@param walk moondog.Walk
---@param root table
---@param is_pil boolean what the pipeline is given, unless its steps tell
---@return moondog.Call
return function(walk, root, is_pil)
  local taken = first_taken(root)
  local picture, depth_in_chance = { is_pil = taken == "PIL" or taken ~= "tensor" and is_pil }, 0
  local convert

  --- For a container that counts its steps.
  ---@param step moondog.Described
  ---@return moondog.Call
  local function convert_to_one(step)
    local made = convert(step)
    if made.name then return made end
    return #made == 1 and made[1] or calls.make(T.Compose, {}, at_least_one(made))
  end

  ---@param step moondog.Described
  ---@return moondog.Call|moondog.Call[]
  function convert(step)
    local name, given = step.name, step.arguments
    if REFUSALS[name] then calls.refuse("%s", REFUSALS[name]) end
    if PRESETS[name] then step.transforms = PRESETS[name](given) end
    if PRESETS[name] or SEQUENCES[name] then return walk:steps(step, convert) end
    if HOLDERS[name] then
      if depth_in_chance > 0 and not (name == "ToDtype" or name == "ConvertImageDtype") then
        calls.refuse "it would change the kind of the result by chance. Move it out of its container"
      end
      given.dtype = by_our_types(given.dtype, picture)
      return HOLDERS[name](given, depth_in_chance > 0 and {} or picture)
    end
    if step.module:find "^timm" then return timm(step, picture.is_pil) end
    picture.is_normalized = picture.is_normalized or name == "Normalize"
    if name == "Normalize" and picture.is_scaled then
      picture.is_scaled = false
      if depth_in_chance == 0 then return calls.make(T.ToModelInput, { mean = given.mean, std = given.std }) end
    end
    local steps
    if step.transforms then
      depth_in_chance = depth_in_chance + 1
      steps = at_least_one(walk:steps(step, name == "RandomApply" and convert or convert_to_one))
      depth_in_chance = depth_in_chance - 1
    end
    restore(step, picture)
    local call = calls.make(T[name], given, steps)
    if picture.is_normalized and NEED_THE_RANGE[name] and given.clip ~= false then
      walk:warn(step, call, "torchvision takes normalized values for 0 to 1, and may clip them; moondog knows their "
        .. "range")
    end
    return call
  end

  local steps = at_least_one(walk:step(root, "", convert))
  -- The same scaling, which a run leaves out. Alone it stays, since it may be meant for floats of any range.
  if #steps > 1 and is_scaling(steps[#steps]) then steps[#steps] = calls.make(T.ToModelInput, { mean = 0, std = 1 }) end
  return calls.make(T.Compose, {}, steps)
end
