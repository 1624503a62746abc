-- Makes constructors of transforms that draw their parameters once and apply them across a sample.
--
-- A transform is a spec: its arguments, `make_params`, which draws from random.lua, and `transform`, which is called
-- for each leaf. Containers such as Compose call their steps through steps.lua.
local alignment = require "moondog.sample.alignment"
local args = require "moondog.args"
local border = require "moondog.args.border"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local custom_types = require "moondog.tensor.custom_types"
local derived = require "moondog.sample.derived"
local names = require "moondog.args.names"
local sample = require "moondog.sample"
local stale = require "moondog.sample.stale"
local untyped = require "moondog.sample.untyped"
local valid = require "moondog.args.validators"

---@alias moondog.Concerns table<string, boolean>|fun(self: table, type_name: string, leaf: moondog.Tensor): boolean

---@class moondog.TransformSpec
---@field name string
---@field summary? string
---@field example? string
---@field args? moondog.Declaration[] each becomes a field of the transform
---@field init? fun(self: table) checks that involve several arguments
---@field concerns? moondog.Concerns the types that it is given; by default `transform.SPATIAL`
---@field geometric? boolean it moves pixels, so stale labels are an error
---@field counts_pixels? boolean and it does so by numbers of pixels, so a mask must have the size of the picture
---@field keeps_positions? boolean it changes labels where they are, so what has no type may stay
---@field cuts_boxes? boolean it changes their size without being geometric
---@field uses_up? string the parameter that names a field to take out of the sample; it becomes `opened.taken`
---@field make_params? fun(self: table, leaves: moondog.Tensor[], opened: moondog.Sample?): any all its draws; `false`
---  skips the step. A lone picture comes without `opened`
---@field transform? fun(self: table, leaf: moondog.Tensor, params: any, type_name: string): any
---@field move? fun(self: table, params: any): moondog.Move? with a `border_mode`: see sample/reflections.lua
---@field forward? fun(self: table, opened: moondog.Sample, params: any) in place of `transform`: edits the sample
---@field after_skip? fun(self: table, opened: moondog.Sample) with `forward`: edits a sample that it skips
---@field call? fun(self: table, ...: any): ... in place of all the above, for containers
---@field custom? boolean a user wrote it
---@field runs_user_code? boolean on the sample itself, and not as the steps of a container
---@field draws_with_user_code? boolean `make_params` calls a function of the user's

local lone_picture_type, type_names = core.lone_picture_type, core.type_names

local transform = {}

transform.PICTURES = core.traits.picture
transform.SPATIAL = core.traits.spatial

---@type table<table, moondog.TransformSpec> by the metatable of a constructor's transforms
local specs = setmetatable({}, { __mode = "k" })

--- The spec of a transform, or nil for any other value.
---@param value any
---@return moondog.TransformSpec?
function transform.spec_of(value)
  return specs[getmetatable(value)]
end

--- Whether a transform acts on this leaf. Unless `spec.concerns` is a function, it acts on every custom type, and the
--- type's kernels decide what happens.
---@param spec moondog.TransformSpec
---@param self table
---@param type_name string "Image" for a plain tensor that is taken as one
---@param leaf moondog.Tensor
---@return boolean
function transform.is_concerned(spec, self, type_name, leaf)
  local concerns = spec.concerns or transform.SPATIAL
  if type(concerns) == "function" then return concerns(self, type_name, leaf) end
  return concerns[type_name] or type_names[type_name] == "custom"
end

--- Puts what was made from a leaf in its place.
---@param opened moondog.Sample
---@param slot integer
---@param result any
function transform.replace(opened, slot, result)
  stale.inherit(opened.leaves[slot], result)
  sample.replace(opened, slot, result)
end

--- Gives a leaf a handle of its own, so that writing to it never changes the input.
---@param opened moondog.Sample
---@param slot integer
function transform.replace_untouched(opened, slot)
  transform.replace(opened, slot, opened.leaves[slot]:clone())
end

---@param spec moondog.TransformSpec
---@param self table
---@param leaves moondog.Tensor[]
---@param opened? moondog.Sample
---@return any params
local function draw(spec, self, leaves, opened)
  if spec.custom then return spec.make_params and spec.make_params(self, leaves) or {} end
  return spec.make_params and spec.make_params(self, leaves, opened)
end

---@param spec moondog.TransformSpec
---@return boolean
local function moves(spec) return spec.geometric and not spec.keeps_positions or false end

local NOTHING_UNTYPED = { lent = {}, custom = {} }

--- Makes sure that the step moves all that lies on the picture.
---@param spec moondog.TransformSpec
---@param self table
---@param opened moondog.Sample
---@return moondog.Untyped
local function prepare_untyped(spec, self, opened)
  local takes_plain = spec.custom and function(leaf) return transform.is_concerned(spec, self, "Tensor", leaf) end
    or nil
  local found = untyped.prepare(spec.name, opened, not spec.forward, takes_plain) or NOTHING_UNTYPED
  for slot, kind in ipairs(spec.forward and opened.types or {}) do
    local leaf = opened.leaves[slot]
    if type_names[kind] == "custom" and (found.custom[slot] or custom_types.is_movable(leaf)) then
      custom_types.need_kernel("resize", leaf) -- a collage places by it
    end
  end
  return found
end

--- Gives the transformed leaf. One that is left as it was gets a new handle, so that writes do not reach the input.
---@param spec moondog.TransformSpec
---@param self table
---@param leaf moondog.Tensor
---@param type_name string
---@param params any
---@param fits_picture? boolean of a custom type
---@return any
local function transform_leaf(spec, self, leaf, type_name, params, fits_picture)
  local result
  if params == false then
    result = leaf
  elseif type_names[type_name] == "custom" and not (spec.custom or spec.runs_user_code) then
    local must_move = moves(spec) and (fits_picture or custom_types.is_movable(leaf))
    result = custom_types.leniently(must_move, spec.transform, self, leaf, params, type_name)
  else
    result = spec.transform(self, leaf, params, type_name)
  end
  if result == nil then args.fail(spec.name, "its function returned nothing for %s", core.describe(leaf)) end
  if result == leaf and not self.inplace then return leaf:clone() end
  return result
end

---@param spec moondog.TransformSpec
---@param self table
---@param ... any
---@return any ...
local function run_on_sample(spec, self, ...)
  local opened = spec.uses_up and sample.open_without(self[spec.uses_up], ...) or sample.open(...)
  if spec.geometric then stale.check(spec.name, opened, spec.counts_pixels) end
  local extra = moves(spec) and prepare_untyped(spec, self, opened) or NOTHING_UNTYPED
  local leaves, slots, types = {}, {}, opened.types
  for slot = 1, #types do
    if transform.is_concerned(spec, self, types[slot], opened.leaves[slot]) then
      leaves[#leaves + 1], slots[#slots + 1] = opened.leaves[slot], slot
    end
  end

  local params = draw(spec, self, leaves, opened)
  if spec.forward and params ~= false then
    spec.forward(self, opened, params)
  else
    local objects = params ~= false and (spec.geometric or spec.cuts_boxes) and derived.survey(opened) or nil
    for _, slot in ipairs(slots) do
      local result = transform_leaf(spec, self, opened.leaves[slot], types[slot], params, extra.custom[slot])
      transform.replace(opened, slot, extra.lent[slot] and core.type(result) and core.without_type(result) or result)
    end
    local move = spec.move and params ~= false and border.REPEATS[self.border_mode] and spec.move(self, params)
    if move then require("moondog.sample.reflections").add(spec.name, opened, self.border_mode, move, objects) end
    derived.refresh(objects)
    if spec.after_skip then spec.after_skip(self, opened) end
  end
  return sample.close(opened)
end

--- A picture with perhaps a class label is the commonest call. Skipping the walk over the sample halves its cost.
---@param spec moondog.TransformSpec
---@return fun(self: table, ...: any): ...
local function caller_of(spec)
  if spec.forward then return function(self, ...) return run_on_sample(spec, self, ...) end end
  local concerns, draws = spec.concerns or transform.SPATIAL, spec.make_params or spec.custom
  local always = type(concerns) == "table" and concerns or {}
  return function(self, ...)
    local picture, type_name = ..., lone_picture_type(...)
    if not (always[type_name] or type_name and transform.is_concerned(spec, self, type_name, picture)) then
      return run_on_sample(spec, self, ...)
    end
    local params = draws and draw(spec, self, { picture })
    return transform_leaf(spec, self, picture, type_name, params), select(2, ...)
  end
end

--- The transform that a container is about to call. The container checks it, and can name its position.
---@type any
transform.checked_by_container = nil

--- Makes the call of a transform that runs a user's code check that labels follow the pixels.
---@param spec moondog.TransformSpec
---@param call fun(self: table, ...: any): ...
---@return fun(self: table, ...: any): ...
local function watching(spec, call)
  if not (spec.custom or spec.runs_user_code) then return call end
  return function(self, ...)
    if not rawequal(self, transform.checked_by_container) then
      return alignment.call(spec.name, function(...) return call(self, ...) end, ...)
    end
    transform.checked_by_container = nil
    return call(self, ...)
  end
end

--- For md.trace: until the returned function is called, every call of a transform and every draw goes through
--- these. Each is given the function that it stands in for.
---@param around_call fun(call: function, spec: moondog.TransformSpec, self: table, ...: any): ...
---@param around_draw fun(draw: function, spec: moondog.TransformSpec, self: table, leaves: moondog.Tensor[]): any
---@return function restore
function transform.intercept(around_call, around_draw)
  names.filled(require "moondog.transforms")
  local calls, plain_draw = {}, draw
  for class, spec in next, specs do
    local call = class.__call
    calls[class], class.__call = call, core.anchor(function(...) return around_call(call, spec, ...) end)
  end
  draw = function(...) return around_draw(plain_draw, ...) end
  return function()
    draw = plain_draw
    for class, call in next, calls do class.__call = call end
  end
end

--- Without declarations, a custom transform takes any named arguments, and keeps positional ones by position.
---@param ... any
---@return table
local function bind_freely(...)
  local self, count = { ... }, select("#", ...)
  local named = self[count]
  if core.is_named(named) then
    self[count] = nil
    for name, value in next, named do self[name] = value end
  end
  return self
end

--- What a user writes to make the transform. A spec of another table than `T` has that in its name.
---@param spec moondog.TransformSpec
---@return string
function transform.full_name(spec)
  return (spec.custom or spec.name:find(".", 1, true)) and spec.name or "T." .. spec.name
end

--- Gives the constructor.
---@param spec moondog.TransformSpec
---@return function
function transform.define(spec)
  local class = {
    __name = spec.name,
    __call = core.anchor(watching(spec, spec.call or caller_of(spec))),
    __tostring = function(self) return require("moondog.inspect").transform(self) end,
  }
  specs[class] = spec
  local function construct(...)
    local self = spec.custom and not spec.args and bind_freely(...) or args.bind(spec.name, spec.args or {}, ...)
    if spec.init then spec.init(self) end
    return setmetatable(self, class)
  end
  return catalogue.add(core.anchor(construct), {
    name = transform.full_name(spec),
    summary = spec.summary,
    example = spec.example,
    args = spec.args or {},
    constructor = true,
  })
end

local declaration = valid.such_that("table", 'a declaration such as { "p", default = 0.5 }', function(value)
  return type(value) == "table" and type(value[1]) == "string" and (value[2] == nil or type(value[2]) == "function")
end)

local CUSTOM_FIELDS = {
  { "name", valid.string, default = "Transform", doc = "what messages and traces call it" },
  { "make_params", valid.callable, optional = true, doc = "`function(self, leaves)`: makes all draws, once a sample" },
  { "transform", valid.callable, doc = "`function(self, leaf, params)`: gives what takes the leaf's place" },
  { "args", valid.list(declaration), optional = true, doc = "parameters, each `{ name, check, default = , doc = }`" },
  { "concerns", valid.list(valid.type_name), optional = true, doc = "the types that it is given; all by default" },
  { "geometric", valid.boolean, default = false, doc = "it moves pixels, so stale labels are an error" },
  { "summary", valid.string, optional = true, doc = "a sentence for `help`" },
}

--- md.Transform
transform.define_custom = catalogue.add(core.anchor(function(...)
  local spec = args.bind("Transform", CUSTOM_FIELDS, ...)
  if spec.concerns then
    local wanted = names.set(spec.concerns)
    spec.concerns = function(_, type_name) return wanted[type_name] end
  end
  spec.custom = true
  return transform.define(spec)
end), {
  name = "md.Transform",
  summary = "Gives a constructor of transforms that walk any sample as the built-in ones do.",
  example = "md.Transform { name = \"Mirror\", transform = function(_, leaf) return F.horizontal_flip(leaf) end }",
  args = CUSTOM_FIELDS,
  returns = "fun(...): moondog.Transform",
})

return transform
