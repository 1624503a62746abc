-- A call by names, as Albumentations takes it: { image = , mask = , bboxes = , class_labels = , ... }.
--
-- There a key says what a value is, so plain values get a type for the length of the call. plain_rows.lua does that
-- for boxes and points.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local names = require "moondog.args.names"
local plain_rows = require "moondog.albumentations.plain_rows"

local WHO, KINDS = "A.Compose", plain_rows.KINDS

local plain_labels = {}

--- Applies `change` to a tensor, or to each of a list.
---@param value any
---@param change fun(tensor: moondog.Tensor): moondog.Tensor
---@return any
local function each_tensor(value, change)
  if core.type(value) then return change(value) end
  if type(value) ~= "table" or not core.type(value[1]) then return value end
  local changed = {}
  for i, tensor in ipairs(value) do changed[i] = each_tensor(tensor, change) end
  core.copy_metatable(changed, value)
  return changed
end

local MOST_COLOURS = 4

--- Every plane of a plain mask is a map of classes there, which no box belongs to.
---@param key string
---@param target string
---@param tensor moondog.Tensor
---@return moondog.Tensor
local function lend_raster(key, target, tensor)
  if core.type(tensor) ~= "Tensor" then return tensor end
  if tensor.ndim < 2 or tensor.ndim > 2 and tensor:size(-1) <= MOST_COLOURS and tensor:size(-3) > MOST_COLOURS then
    args.fail(WHO, "%s is %s, and must end in H x W: channels come first here. Use permute(3, 1, 2)", key,
      core.describe(tensor))
  end
  if target:find "^mask" then return core.with_type(tensor, "Mask", true) end
  return core.with_type(tensor.ndim == 2 and tensor:unsqueeze(1) or tensor, tensor.ndim > 3 and "Video" or "Image")
end

--- A mask of another size is more often transposed, or another picture's, than meant.
---@param named table
---@param keys string[]
local function check_sizes(named, keys)
  local first, size
  for _, key in ipairs(keys) do
    each_tensor(named[key], function(raster)
      local own = ("%dx%d"):format(F.get_size(raster))
      if size and own ~= size then
        args.fail(WHO, "%s is %s, and %s is %s. If that is meant, set is_check_shapes = false", key, own, first, size)
      end
      first, size = first or key, own
      return raster
    end)
  end
end

local USUAL_TARGETS = { "image", "images", "mask", "masks", "bboxes", "keypoints" }
plain_labels.TARGETS = USUAL_TARGETS

---@param value any
---@return boolean
local function is_plain(value)
  return core.type(value) == "Tensor" or type(value) == "table" and type(next(value) or 1) == "number"
    and (core.type(value[1]) or "Tensor") == "Tensor"
end

---@class moondog.Loan
---@field groups moondog.Group[]
---@field plain table<string, boolean> the keys of the pictures and masks that were plain
---@field lists string[] the keys of lists of masks

--- Fields such as `labels` belong to the boxes by their name, so they go with them even if `label_fields` is silent.
---@param given table
---@param targets table<string, string>
---@param groups moondog.Group[]
local function adopt_fields(given, targets, groups)
  local taken, found = {}, {}
  for _, group in ipairs(groups) do
    for _, field in ipairs(group.fields) do taken[field] = true end
  end
  for _, field in ipairs(core.classify(table.pack(given), "all", true)) do
    local is_free = rawequal(field.holder, given) and not (targets[field.key] or taken[field.key])
    if is_free and field.role == "per_object" then found[field.key] = #field.value end
  end
  for _, key in ipairs(names.sorted(found)) do
    for _, group in ipairs(groups) do
      if not taken[key] and KINDS[group.key] and found[key] == #given[group.key] then
        taken[key], group.fields[#group.fields + 1] = true, key
      end
    end
  end
end

--- Gives a copy of a call's one table in which all has a type, and what `take_back` needs. Nil if all had one.
---@param compose table
---@param given table
---@return table?, moondog.Loan?
function plain_labels.lend(compose, given)
  local targets, named, rasters, loan = {}, {}, {}, { groups = {}, plain = {}, lists = {} }
  for _, name in ipairs(USUAL_TARGETS) do targets[name] = name end
  for key, target in pairs(compose.additional_targets or {}) do targets[key] = target end
  for key, value in next, given do named[key] = value end
  for _, key in ipairs(names.sorted(targets)) do
    local target, value = targets[key], given[key]
    local kind, is_list = KINDS[target], type(value) == "table" and core.type(value[1])
    if kind and is_plain(value) then
      local rules = compose[kind.parameter]
      if not rules then
        args.fail(WHO, "%s has no type, so say what its columns mean: %s = %s", key, kind.parameter, kind.example)
      end
      local fields = { table.unpack(key == target and rules.label_fields or {}) }
      table.insert(loan.groups, { key = key, kind = kind, rules = rules, fields = fields })
    elseif not kind and (core.type(value) or is_list) then
      rasters[#rasters + 1], loan.plain[key] = key, is_plain(value) or nil
      named[key] = each_tensor(value, function(tensor) return lend_raster(key, target, tensor) end)
      if is_list and target == "masks" then table.insert(loan.lists, key) end
    end
  end
  if core.type(given.boxes) then loan.lists = {} end -- beside typed boxes they are those objects' masks
  if compose.is_check_shapes and #rasters > 1 then check_sizes(named, rasters) end
  if not (loan.groups[1] or next(loan.plain) or loan.lists[1]) then return nil end
  adopt_fields(given, targets, loan.groups)
  for _, group in ipairs(loan.groups) do plain_rows.lend(named, group) end
  for _, group in ipairs(loan.groups) do
    for _, field in ipairs(group.fields) do named[field] = nil end
  end
  -- As a list under such a name, they would count as objects.
  for _, key in ipairs(loan.lists) do named[key] = { class_maps = named[key] } end
  core.copy_metatable(named, given)
  return named, loan
end

--- Makes the result of the steps plain again, in place.
---@param named table
---@param given table what was lent
---@param loan moondog.Loan
function plain_labels.take_back(named, given, loan)
  for _, group in ipairs(loan.groups) do plain_rows.take_back(named, group) end
  for _, key in ipairs(loan.lists) do named[key] = named[key].class_maps end
  for key in pairs(loan.plain) do
    local was_flat = (core.type(given[key]) and given[key] or given[key][1]).ndim == 2
    named[key] = each_tensor(named[key], function(raster)
      return core.without_type(was_flat and raster.ndim == 3 and #raster == 1 and raster[1] or raster)
    end)
  end
end

return plain_labels
