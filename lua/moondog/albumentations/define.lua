-- Adds transforms to `A`. Each acts with the chance `p`, which is its last parameter unless the spec places it.
local A = require "moondog.albumentations.namespace"
local args = require "moondog.args"
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"
local random = require "moondog.pipeline.random"
local shares = require "moondog.tensor.shares"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

---@class moondog.AlbumentationsSpec: moondog.TransformSpec
---@field p? number the default of that parameter; 0.5 if it is left out
---@field rgb? boolean it needs three colours
---@field effect? fun(self: table, picture: moondog.Tensor, params: table): moondog.Tensor see `define.effect`
---@field make? fun(self: table): table see `define.adapter`

local define = {}

--- The declaration of `p`, for a spec that has it elsewhere than last.
---@param default number
---@return moondog.Declaration
function define.chance(default)
  return { "p", valid.probability, default = default, doc = "the chance that it acts" }
end

--- Has a parameter take `false` for None, and a range from high to low, from which Albumentations draws the same.
---@param declaration moondog.Declaration
---@return moondog.Declaration
local function lenient(declaration)
  local copy, kind = {}, declaration[2] --[[@as moondog.Validator]]
  for field, value in pairs(declaration) do copy[field] = value end
  copy[2] = {
    type = kind.type,
    check = function(value, who)
      if value == false and declaration.optional then return nil end
      local kept, complaint = kind.check(value, who)
      if complaint == valid.IN_ORDER then return kind.check({ value[2], value[1] }, who) end
      return kept, complaint
    end,
  }
  return copy
end

--- Adds a spec as it is. Messages and traces call it "A.Name", since `T` has some of the names with other meanings.
---@param spec moondog.AlbumentationsSpec
function define.plain(spec)
  local name, declarations, has_chance = spec.name, {}, false
  for i, declaration in ipairs(spec.args or {}) do
    declarations[i], has_chance = lenient(declaration), has_chance or declaration[1] == "p"
  end
  local first, second = declarations[1], declarations[2]
  -- Braces around the first two arguments would make one range of them.
  if second and first[2].type == second[2].type and first[2].type:find "^[ni]" then first.ambiguous = true end
  if not has_chance then declarations[#declarations + 1] = define.chance(spec.p or 0.5) end
  spec.name, spec.args, spec.example = "A." .. name, declarations, spec.example or ("A.%s { p = 1 }"):format(name)
  A[name] = transform.define(spec)
end

--- A transform of any types. Its `make_params` runs only when it acts.
---@param spec moondog.AlbumentationsSpec
function define.sample(spec)
  local draw = spec.make_params
  function spec.make_params(self, leaves, opened)
    ---@type any
    local only = not leaves[1] and opened and opened.values.n == 1 and opened.values[1]
    if core.type(only) == "Tensor" and only.ndim == 2 then
      args.fail(spec.name, "%s has no type, and might be anything. Give a gray picture as md.Image(values)",
        core.describe(only))
    end
    if not (random.usually(self.p) and leaves[1]) then return false end
    if draw then return draw(self, leaves, opened) end
    return {}
  end
  define.plain(spec)
end

--- A transform that moves pixels, and all labels with them.
---@param spec moondog.AlbumentationsSpec
function define.geometry(spec)
  spec.geometric = true
  define.sample(spec)
end

--- A transform of pictures alone, which it is given as they are.
---@param spec moondog.AlbumentationsSpec
function define.pixels(spec)
  local apply = assert(spec.transform)
  function spec.concerns(_, type_name) return transform.PICTURES[type_name] end
  function spec.transform(self, picture, params, type_name)
    if spec.rgb and levels.colour_count(picture) ~= 3 then
      args.fail(spec.name, "needs an RGB picture, got %s", core.describe(picture))
    end
    return apply(self, picture, params, type_name)
  end
  define.sample(spec)
end

--- A transform of pictures that is a formula. `effect` is given each frame as float32 C x H x W, with black at 0, white
--- at 1 and no alpha. Its result is clamped to that, and gets the picture's dtype, range and alpha back.
---@param spec moondog.AlbumentationsSpec
function define.effect(spec)
  function spec.transform(self, picture, params)
    return shares.map(spec.name, picture, function(frame) return spec.effect(self, frame, params) end)
  end
  define.pixels(spec)
end

--- A transform that `T` has under other arguments. `make` gives the one of `T` that always acts, once all are bound.
---@param spec table a moondog.AlbumentationsSpec
function define.adapter(spec)
  local check, make = spec.init, assert(spec.make)
  spec.init = function(self)
    if check then check(self) end
    self.inner = make(self)
    self.inner_spec = transform.spec_of(self.inner)
  end
  spec.concerns = function(self, type_name, leaf)
    return transform.is_concerned(self.inner_spec, self.inner, type_name, leaf)
  end
  spec.make_params = function(self, leaves)
    local draw = self.inner_spec.make_params
    if draw then return draw(self.inner, leaves) end
    return {}
  end
  spec.move = function(self, params) return self.inner_spec.move and self.inner_spec.move(self.inner, params) end
  spec.transform = function(self, ...) return self.inner_spec.transform(self.inner, ...) end
  define.sample(spec)
end

--- A transform that `T` has under the same name, arguments and defaults.
---@param constructor function
---@param changes? table fields of its spec that differ
function define.same(constructor, changes)
  local spec = {}
  for field, value in pairs(transform.spec_of(constructor()) --[[@as table]]) do spec[field] = value end
  for field, value in pairs(changes or {}) do spec[field] = value end
  spec.example = spec.example:gsub("^T", "A")
  define.plain(spec)
end

return define
