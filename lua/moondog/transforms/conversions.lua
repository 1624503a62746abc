-- Transforms that change how values are held: dtype, range and type.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local recipe = require "moondog.recipe"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

--- The dtype for a leaf: false to leave it alone, and nil if a table by type does not say.
---@param self table
---@param type_name string
---@param leaf moondog.Tensor
---@return string|false|nil
local function dtype_for(self, type_name, leaf)
  local dtype = self.dtype
  if type(dtype) == "string" then return transform.PICTURES[type_name] and dtype or false end
  if not transform.SPATIAL[type_name] and dtype[type_name] == nil then return false end
  for _, key in ipairs { core.type(leaf), type_name, "others" } do
    if dtype[key] ~= nil then return dtype[key] end
  end
end

define {
  name = "ToDtype",
  summary = "Converts the dtype of pictures, or of each type that a table names.",
  example = 'T.ToDtype("float32", { scale = true })',
  args = {
    {
      "dtype", valid.by_type(valid.dtype),
      doc = 'one for pictures, or a table by type such as `{ Image = "float32", Mask = "int64", others = false }`',
    },
    args.of(F.to_dtype, "scale"),
  },
  concerns = function(self, type_name, leaf) return dtype_for(self, type_name, leaf) ~= false end,
  transform = function(self, leaf, _, type_name)
    local dtype = dtype_for(self, type_name, leaf)
      or args.fail("ToDtype", "dtype has no entry for %s. Add one, or `others = false` for the rest", type_name)
    return F.to_dtype(leaf, dtype, self.scale and transform.PICTURES[type_name])
  end,
}

define {
  name = "Normalize",
  summary = "Subtracts a mean from each channel of float pictures and divides by a deviation. Gives plain tensors.",
  example = 'T.Compose { T.ToDtype("float32", { scale = true }), T.Normalize({ 0.5 }, { 0.25 }) }',
  args = { args.of(F.normalize, "mean"), args.of(F.normalize, "std"), args.of(F.normalize, "inplace") },
  concerns = transform.PICTURES,
  transform = function(self, leaf) return F.normalize(leaf, self.mean, self.std, self.inplace) end,
}

local IMAGENET = { mean = { 0.485, 0.456, 0.406 }, std = { 0.229, 0.224, 0.225 } }

--- A statistic for the channels that a picture has. ImageNet's three, and three equal ones, suit any by their mean.
---@param name "mean"|"std"
---@param values number|number[]
---@param picture moondog.Tensor
---@return number|number[]
local function statistic_for(name, values, picture)
  if type(values) == "number" then return values end
  if #values == 1 or picture.ndim < 3 or #values == picture:size(-3) then return values end
  local is_usual, is_uniform = #values == 3, #values == 3
  for c, value in ipairs(values) do
    is_usual, is_uniform = is_usual and value == IMAGENET[name][c], is_uniform and value == values[1]
  end
  if not (is_usual or is_uniform) then
    args.fail("ToModelInput", "%s has %d values, and the picture has %d channels. Set `mean` and `std` to one "
      .. "value, or to one for each", name, #values, picture:size(-3))
  end
  return (values[1] + values[2] + values[3]) / 3
end

define {
  name = "ToModelInput",
  summary = "Scales pictures to float32 and normalizes them, unless the recipe's output is pictures, as under "
    .. "`moondog run` and `preview`, or a loader's `uint8`. The defaults are ImageNet's.",
  example = "T.ToModelInput()",
  args = {
    args.of(F.normalize, "mean", { default = IMAGENET.mean }),
    args.of(F.normalize, "std", { default = IMAGENET.std }),
  },
  concerns = transform.PICTURES,
  make_params = function() return recipe.context().normalizes end,
  transform = function(self, leaf)
    -- Floats are not scaled unless they know their range, so statistics for 0 to 1 need a look at them.
    local first_std = type(self.std) == "number" and self.std or self.std[1]
    if leaf:is_floating_point() and first_std <= 1 then core.require_range("ToModelInput", leaf) end
    local mean, std = statistic_for("mean", self.mean, leaf), statistic_for("std", self.std, leaf)
    return F.normalize(F.to_dtype(leaf, "float32", true), mean, std)
  end,
}

define {
  name = "ToImage",
  summary = "Gives the type Image to the plain tensors that are taken as images.",
  example = "T.ToImage()",
  concerns = function(_, type_name) return type_name == "Image" end,
  transform = function(_, leaf) return F.to_image(leaf) end,
}

define {
  name = "ToPureTensor",
  summary = "Takes the types off all tensors. Polygons, which are no use without theirs, keep it.",
  example = "T.ToPureTensor()",
  concerns = function(_, type_name) return type_name ~= "Tensor" and not core.traits.ragged[type_name] end,
  transform = function(_, leaf) return core.without_type(leaf:clone()) end,
}
