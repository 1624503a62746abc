-- What a recipe can ask of whoever runs it: its parameters, and the sample in hand.
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local names = require "moondog.args.names"

local recipe = {}

---@class moondog.Context
---@field output "tensors"|"pictures" what the results are for: training, or files that people look at
---@field normalizes boolean pictures are wanted as a model's floats: not for files, nor by a loader with `uint8`
---@field epoch integer from 0
---@field index? integer the sample's position in its split, from 1
---@field copy integer from 1
---@field path? string the file that the picture comes from
---@field split? string the name of the sample's split, if it is in one
---@field length? integer the number of samples in that split, or in a data set that has none
---@field classes? table<integer, string> class names by id
---@field binary_masks? true the data set's masks are background (0) and one class (1), with no label to ignore
---@field draw? fun(index?: integer): ... gives an untransformed sample of that split, at random unless `index` names it

---@class moondog.Loading
---@field given table<string, any>
---@field declared table<string, boolean>

---@type moondog.Loading?
local loading
local surroundings = { output = "tensors" }
local epoch, index, copy, path
---@type table[]?
local drawn

--- Refuses a word for a number, and anything but a boolean for `true`. Other changes of type are useful: a list for a
--- size, a value for a `false`, and `false` for "none".
---@param name string
---@param default any
---@param value any
---@return any
local function overridden(name, default, value)
  if value == nil then return default end
  local is_numeric = type(default) == "number" or type(default) == "table" and type(default[1]) == "number"
  if is_numeric and (type(value) == "string" or value == true) or default == true and type(value) ~= "boolean" then
    core.fail(("the parameter %s must be like its default, %s, got %s"):format(
      name, core.describe(default), core.describe(value)))
  end
  return value
end

---@generic T: table
---@param defaults T
---@return T
function recipe.parameters(defaults)
  if type(defaults) ~= "table" or defaults[1] ~= nil then
    core.fail("parameters: expected a table of defaults by name, got " .. core.describe(defaults))
  end
  local values = {}
  for _, name in ipairs(names.sorted(defaults)) do
    values[name] = overridden(name, defaults[name], (loading and loading.given or {})[name])
    if loading then loading.declared[name] = true end
  end
  return values
end

catalogue.add(recipe.parameters, {
  name = "md.parameters",
  summary = "Declares a recipe's parameters while it loads, and gives their values: the defaults, or what --set "
    .. "or the host put in their place.",
  example = "md.parameters { size = 640, flip = 0.5 }",
  args = { { "defaults", doc = "the default of each parameter, by name" } },
  returns = "table",
})

---@return moondog.Context
function recipe.context()
  return {
    output = surroundings.output,
    normalizes = surroundings.output == "tensors" and not surroundings.keeps_bytes,
    epoch = epoch or 0,
    index = index,
    copy = copy or 1,
    path = path,
    split = surroundings.split,
    length = surroundings.length,
    classes = surroundings.classes,
    binary_masks = surroundings.binary_masks,
    draw = surroundings.draw,
  }
end

catalogue.add(recipe.context, {
  name = "md.context",
  summary = 'Tells a step the `epoch`, `index`, `copy` and `path` in hand, and the `output` wanted ("tensors" or '
    .. '"pictures"). Over a data set it also has its `classes`, the sample\'s `split` with its `length`, and '
    .. "`draw()`, which gives another untransformed sample of that split. `index` and `draw(index)` count within it.",
  example = "md.context().output",
  args = {},
  returns = "moondog.Context",
})

---@type (fun(...: any): ...)?
local draw_filter

--- For traces and audits: until the result is closed, each sample that is drawn goes through `filter`.
---@param filter? fun(...: any): ...
---@return table
function recipe.filter_draws(filter)
  local outer = draw_filter
  draw_filter = filter
  return setmetatable({}, { __close = function() draw_filter = outer end })
end

--- Calls `draw` for another sample. If that draws in its turn, only what it gives is filtered.
---@param draw fun(index?: integer): ...
---@param ... any
---@return any ...
function recipe.draw_with(draw, ...)
  local filter = draw_filter
  if not filter then return draw(...) end
  local _ <close> = recipe.filter_draws(nil)
  return filter(draw(...))
end

local MOST_DRAWS_KEPT = 32 -- more than any collage takes, and a bound for a recipe that goes through them all

--- The samples that were last drawn for the one in hand, each packed. They are input as much as it is.
---@return table[]
function recipe.drawn() return drawn or {} end

---@param ... any
---@return any ...
local function note_drawn(...)
  drawn = drawn or {}
  if #drawn == MOST_DRAWS_KEPT then table.remove(drawn, 1) end
  drawn[#drawn + 1] = table.pack(...)
  return ...
end

---@param name string
---@param loaded moondog.Loading
local function refuse_undeclared(name, loaded)
  local declared = names.sorted(loaded.declared)
  for _, given in ipairs(names.sorted(loaded.given)) do
    if not loaded.declared[given] then
      local hint = #declared == 0 and ". The recipe declares none: see md.parameters" or ""
      core.fail(("%s: %s%s"):format(name, names.unknown("parameter", given, declared), hint))
    end
  end
end

---@param name string
---@param callable any
local function check_callable(name, callable)
  local entry, metatable = catalogue.find(callable), getmetatable(callable)
  if entry and entry.constructor then
    core.fail(("%s returns %s itself. Call it to make a transform: %s()"):format(name, entry.name, entry.name))
  elseif type(callable) ~= "function" and not (type(metatable) == "table" and metatable.__call) then
    core.fail(("%s must return a transform or a function, as in `return T.Compose { ... }`, and returned %s"):format(
      name, callable == nil and "nothing" or core.describe(callable)))
  end
end

--- Runs a recipe's chunk. Gives its callable, and the function that says which of its samples is in hand.
---@param chunk function
---@param name string
---@param parameters? table<string, any>
---@param own? table the fields of md.context() that the host fills in
---@return function callable
---@return fun(epoch?: integer, index?: integer, copy?: integer, path?: string) enter
function recipe.load(chunk, name, parameters, own)
  local draw = own and own.draw
  own = own or surroundings
  if draw then own.draw = core.anchor(function(...) return note_drawn(recipe.draw_with(draw, ...)) end) end
  ---@type any[]
  local outer = { loading, surroundings, epoch, index, copy, path }
  local _ <close> = setmetatable({}, {
    __close = function() loading, surroundings, epoch, index, copy, path = table.unpack(outer, 1, 6) end,
  })
  local function enter(...)
    surroundings, drawn, epoch, index, copy, path = own, nil, ...
  end

  local this = { given = parameters or {}, declared = {} }
  loading = this
  enter()
  local callable = chunk()
  refuse_undeclared(name, this)
  check_callable(name, callable)
  return callable, enter
end

return recipe
