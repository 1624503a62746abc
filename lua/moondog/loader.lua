-- md.loader: batches from a data set, made ahead on worker threads.
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local dataset_options = require "moondog.args.dataset_options"
local valid = require "moondog.args.validators"

-- A hook, which is how `lua` takes Ctrl-C, runs only between calls of C.
local SECONDS_BETWEEN_HOOKS = 0.1

---@class moondog.LoaderState
---@field version integer
---@field epoch integer from 0
---@field batch integer the number that this epoch has given
---@field fingerprint string of all that decides which samples a batch has

---@class moondog.Loader
---@field dataset moondog.Dataset
---@field split? string the one that it serves, or "all"; nil if the data set has none
---@field indices integer[] the sample in each row of the latest batch, from 1
local Loader = {}

---@class moondog.LoaderInside
---@field handle userdata
---@field length integer
---@field on_skip? fun(message: string)
---@field is_in_loop? boolean one has begun, and has not reached its epoch's end

---@type table<moondog.Loader, moondog.LoaderInside>
local opened = setmetatable({}, { __mode = "k" })

---@param loader moondog.Loader
---@return moondog.LoaderInside
local function inside(loader)
  return opened[loader] or core.fail("call a loader's methods with a colon, as in loader:batches()")
end

---@param loader moondog.Loader
---@param event "batch"|"end"|"waiting"
---@param indices moondog.Tensor
---@param skipped string[]
---@param ... any
---@return any ...
local function deliver(loader, event, indices, skipped, ...)
  local own = inside(loader)
  if event == "waiting" then return deliver(loader, core.loader_next(own.handle, SECONDS_BETWEEN_HOOKS)) end
  if event == "end" then
    own.is_in_loop = false
    return nil
  end
  loader.indices = (indices + 1):tolist()
  for _, message in ipairs(skipped) do own.on_skip(message) end
  return ...
end

--- The values of the next batch; or nil at the end of an epoch, and the next call begins the next epoch.
--- After a batch fails, the next call goes on with the batch after it.
---@return any ...
function Loader:next()
  return deliver(self, core.loader_next(inside(self).handle, 0))
end

--- One epoch: `for images, labels in loader:batches() do`. If the last loop was left early, so is its epoch.
---@return fun(): any ...
function Loader:batches()
  local own = inside(self)
  if own.is_in_loop then self:set_epoch(self:state_dict().epoch + 1) end
  own.is_in_loop = true
  return function() return self:next() end
end

local epoch_declarations = { { "epoch", valid.integer(0) } }

--- Goes to the epoch's first batch, unless a state within that epoch was just loaded.
---@param epoch integer from 0
function Loader:set_epoch(epoch)
  local own = inside(self)
  core.loader_set_epoch(own.handle, args.bind("set_epoch", epoch_declarations, epoch).epoch)
  own.is_in_loop = false
end

---@return moondog.LoaderState
function Loader:state_dict()
  local version, epoch, batch, fingerprint = core.loader_tell(inside(self).handle)
  return { version = version, epoch = epoch, batch = batch, fingerprint = ("%016x"):format(fingerprint) }
end

---@param value any
---@return integer?
local function as_integer(value) return type(value) == "number" and math.tointeger(value) or nil end

---@param state moondog.LoaderState
function Loader:load_state_dict(state)
  local own = inside(self)
  local given = type(state) == "table" and state or {}
  local version, epoch, batch = as_integer(given.version), as_integer(given.epoch), as_integer(given.batch)
  local fingerprint = type(given.fingerprint) == "string" and tonumber(given.fingerprint, 16)
  if not (version and epoch and batch and fingerprint) then
    args.fail("load_state_dict", "expected what state_dict gave, got %s", core.describe(state))
  end
  core.loader_seek(own.handle, version, epoch, batch, fingerprint)
  own.is_in_loop = false
end

--- Ends the threads now, and not when the loader is collected. Its batches stay valid.
function Loader:close()
  core.close_loader(inside(self).handle)
end

local metatable = { __name = "Loader", __index = Loader, __close = Loader.close }

function metatable.__len(loader)
  return inside(loader).length
end

function metatable.__tostring(loader)
  local split = loader.split and ", split " .. loader.split or ""
  return ("Loader of %d batches over %s%s"):format(#loader, tostring(loader.dataset), split)
end

---@param value any
---@return boolean
local function is_dataset(value)
  local own = getmetatable(value)
  return type(own) == "table" and own.__name == "Dataset"
end

--- The declaration of an option from the table in bindings/engine/loader/options.c, which also checks its value.
---@param name string
---@param more_types? string
---@param more_doc? string
---@return moondog.Declaration
local function shared(name, more_types, more_doc)
  local row = core.loader_options and core.loader_options[name] or { doc = "", optional = true } -- without data sets
  local type_name = row.choices and ('"%s"'):format(row.choices:gsub(", ", '"|"'))
    or row.default == false and "boolean" or "integer"
  local any = valid.such_that(type_name .. (more_types or ""), "", function(value) return value or not row.optional end)
  return { name, any, default = row.default, optional = row.optional, doc = row.doc .. (more_doc or "") }
end

local dataset = valid.such_that("string|moondog.Dataset", "a path or an md.dataset", function(value)
  return type(value) == "string" or is_dataset(value)
end)
local recipe = valid.such_that("string", "a file or a ready recipe's name, since each worker loads it by itself",
  function(value) return type(value) == "string" end)
local parameters = valid.such_that("table<string, any>", "a table of values by name", function(value)
  return core.is_named(value) or type(value) == "table" and next(value) == nil
end)
local seed = valid.such_that("integer", "an integer", as_integer)

local declarations = {
  { "dataset", dataset, doc = "a path as for `md.dataset`, or a data set" },
  { "recipe", recipe, optional = true, doc = "a file, or the name of a ready recipe" },
  shared("batch_size"),
  shared("shuffle"),
  { "seed", seed, default = 0, doc = "decides the order and all that the recipes draw" },
  shared("workers"),
  shared("rank"),
  shared("world_size"),
  shared("drop_last"),
  shared("collate"),
  shared("on_error", "|fun(message: string)", "; a function skips it, and takes the message that is else printed"),
  { "device", valid.string, default = "cpu", doc = 'where pictures are computed: "cpu", "cuda" or "cuda:N"' },
  shared("cache", "|string"),
  shared("fast"),
  shared("prefetch"),
  { "parameters", parameters, optional = true, doc = "what the recipe reads by `md.parameters`" },
  { "recipe_source", valid.string, optional = true, doc = "Lua source, in place of a file" },
  { "batch_recipe", recipe, optional = true, doc = "a recipe that is called on each whole batch, as for CutMix" },
  { "batch_parameters", parameters, optional = true, doc = "those of the batch recipe" },
  { "batch_recipe_source", valid.string, optional = true, doc = "its Lua source, in place of a file" },
  { "split", valid.string, optional = true, doc = 'the split to serve, by default the training one; "all" mixes them' },
  { "images", valid.string, optional = true, doc = "as for `md.dataset`, with a path" },
  { "masks", valid.string, optional = true, doc = "as for `md.dataset`, with a path" },
  { "kind", valid.string, optional = true, doc = "as for `md.dataset`, with a path" },
  dataset_options.mode,
  dataset_options.range,
}

---@param message string
local function print_skip(message) io.stderr:write("moondog: skipped ", message, "\n") end

local function open(...)
  local given = args.bind("loader", declarations, ...)
  if not (given.recipe or given.recipe_source) then args.fail("loader", "recipe is missing") end
  for _, name in ipairs { "images", "masks", "kind", "mode", "range" } do
    if given[name] and is_dataset(given.dataset) then
      args.fail("loader", ("the data set is open already: give `%s` to md.dataset"):format(name))
    end
  end
  local on_skip = print_skip
  if core.is_callable(given.on_error) then on_skip, given.on_error = given.on_error, "skip" end
  local data = is_dataset(given.dataset) and given.dataset or core.open_split(given.dataset, given)
  local handle, length, split = core.open_loader(getmetatable(data).state_of(data).handle, given)
  for _, message in ipairs(core.dataset_warnings(getmetatable(data).state_of(data).handle)) do
    io.stderr:write("moondog: warning: ", message, "\n")
  end
  local loader = setmetatable({ dataset = data, split = split, indices = {} }, metatable)
  opened[loader] = { handle = handle, length = length, on_skip = on_skip }
  return loader
end

return catalogue.add(core.anchor(open), {
  name = "md.loader",
  summary = "Makes batches from a data set on worker threads. `#loader` counts an epoch's batches, and "
    .. "`for images, labels in loader:batches() do` goes through them.",
  example = 'function(path) return md.loader(path, "classify", { batch_size = 64, shuffle = true }):next() end',
  args = declarations,
  returns = "moondog.Loader",
})
