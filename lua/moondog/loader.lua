-- md.loader: batches from a data set, made ahead on worker threads.
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local dataset_options = require "moondog.args.dataset_options"
local source = require "moondog.sample.source"
local valid = require "moondog.args.validators"

-- A hook, which is how `lua` takes Ctrl-C, runs only between calls of C.
local SECONDS_BETWEEN_HOOKS = 0.1

---@class moondog.LoaderState
---@field version integer
---@field epoch integer from 0
---@field batch integer the number that this epoch has given
---@field fingerprint string of all that decides which samples a batch has
---@field order? integer[] within an epoch that a sampler gave: its samples

---@class moondog.Loader
---@field dataset moondog.Dataset
---@field split? string the one that it serves, or "all"; nil if the data set has none
---@field indices integer[] the sample in each row of the latest batch, from 1
local Loader = {}

---@class moondog.LoaderInside
---@field handle userdata
---@field length? integer unless a sampler decides it
---@field sampler? any
---@field order? { epoch: integer, indices: integer[] } what the sampler last gave
---@field geometry? table of the latest batch
---@field is_padded boolean
---@field on_skip? fun(message: string)
---@field is_in_loop? boolean one has begun, and has not reached its epoch's end

---@type table<moondog.Loader, moondog.LoaderInside>
local opened = setmetatable({}, { __mode = "k" })

---@param loader moondog.Loader
---@return moondog.LoaderInside
local function inside(loader)
  return opened[loader] or core.fail("call a loader's methods with a colon, as in loader:batches()")
end

--- Gives the epoch's length. A sampler is first asked for the epoch's order, unless it has been.
---@param own moondog.LoaderInside
---@return integer
local function ensure_order(own)
  local length = core.loader_set_order(own.handle)
  if length then return length end
  local _, epoch = core.loader_tell(own.handle)
  local indices = own.order and own.order.epoch == epoch and own.order.indices
    or core.is_callable(own.sampler) and own.sampler(epoch) or own.sampler
  local is_list, tensor = pcall(core.tensor, indices)
  is_list = is_list and tensor.ndim == 1
  if not is_list or #tensor > 0 and (tensor:is_floating_point() or tensor.dtype == "bool") then
    args.fail("loader", "the sampler must give a list of indices from 1, got %s", core.describe(indices))
  end
  length = core.loader_set_order(own.handle, tensor:long() - 1)
  own.order = { epoch = epoch, indices = tensor:tolist() }
  return length
end

---@param loader moondog.Loader
---@param event "batch"|"end"|"waiting"
---@param indices moondog.Tensor
---@param skipped string[]
---@param geometry table
---@param ... any
---@return any ...
local function deliver(loader, event, indices, skipped, geometry, ...)
  local own = inside(loader)
  if event == "waiting" then return deliver(loader, core.loader_next(own.handle, SECONDS_BETWEEN_HOOKS)) end
  if event == "end" then
    own.is_in_loop = false
    return nil
  end
  loader.indices, own.geometry = (indices + 1):tolist(), geometry
  for _, message in ipairs(skipped) do own.on_skip(message) end
  return ...
end

--- The values of the next batch; or nil at the end of an epoch, and the next call begins the next epoch.
--- After a batch fails, the next call goes on with the batch after it.
---@return any ...
function Loader:next()
  local own = inside(self)
  ensure_order(own)
  return deliver(self, core.loader_next(own.handle, 0))
end

---@param loader moondog.Loader
---@param who string
---@return table
local function latest_geometry(loader, who)
  local geometry = inside(loader).geometry
  if not geometry then args.fail(who, "is about the latest batch, and there has been none") end
  ---@cast geometry table
  return geometry
end

--- How a row of the latest batch lies on its source, for `md.to_source`.
---@param row integer from 1
---@return moondog.Geometry
function Loader:geometry(row)
  local all = latest_geometry(self, "geometry")
  row = args.bind("geometry", { { "row", valid.integer(1, #all.sizes) } }, row).row
  return {
    source_size = all.source_sizes[row]:tolist(), size = all.sizes[row]:tolist(), reason = all.lost[row],
    padded_size = inside(self).is_padded and all.sizes:amax(1):tolist() or nil,
    matrix = not all.lost[row] and all.matrices[row]:flatten():tolist() or nil,
  }
end

--- Takes predictions for a row of the latest batch to its source.
---@param row integer from 1
---@param ... any
---@return any ...
function Loader:to_source(row, ...) return source.to_source(self:geometry(row), ...) end

--- B x H x W: true where a picture of the latest batch has pixels, and false in its padding.
---@return moondog.Tensor
function Loader:pixel_mask()
  local sizes, arange = latest_geometry(self, "pixel_mask").sizes, core.tensor_functions.arange
  local heights, widths = sizes:reshape(-1, 2, 1, 1):unbind(2)
  return arange(heights:max()):unsqueeze(2):lt(heights) & arange(widths:max()):lt(widths)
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
  local own = inside(self)
  local version, epoch, batch, fingerprint = core.loader_tell(own.handle)
  local order = batch > 0 and own.order and table.move(own.order.indices, 1, #own.order.indices, 1, {}) or nil
  return { version = version, epoch = epoch, batch = batch, fingerprint = ("%016x"):format(fingerprint), order = order }
end

---@param value any
---@return integer?
local function as_integer(value) return type(value) == "number" and math.tointeger(value) or nil end

--- Refuses the stored order of another fold, where the sampler is a list and so tells which samples it has.
---@param sampler any
---@param order integer[]
local function check_order(sampler, order)
  if sampler == nil or core.is_callable(sampler) then return end
  local has = {}
  for _, index in ipairs(core.tensor(sampler):tolist()) do has[index] = true end
  for _, index in ipairs(order) do
    if not has[index] then
      args.fail("load_state_dict", "the state is that of another sampler: this one does not have the sample %s", index)
    end
  end
end

---@param state moondog.LoaderState
function Loader:load_state_dict(state)
  local own = inside(self)
  local given = type(state) == "table" and state or {}
  local version, epoch, batch = as_integer(given.version), as_integer(given.epoch), as_integer(given.batch)
  local fingerprint = type(given.fingerprint) == "string" and tonumber(given.fingerprint, 16)
  if not (version and epoch and batch and fingerprint) then
    args.fail("load_state_dict", "expected what state_dict gave, got %s", core.describe(state))
  end
  if given.order then check_order(own.sampler, given.order) end
  core.loader_seek(own.handle, version, epoch, batch, fingerprint)
  own.is_in_loop, own.order = false, given.order and { epoch = epoch, indices = given.order }
end

--- Ends the threads now, and not when the loader is collected. Its batches stay valid.
function Loader:close()
  core.close_loader(inside(self).handle)
end

local metatable = { __name = "Loader", __index = Loader, __close = Loader.close }

function metatable.__len(loader)
  local own = inside(loader)
  return own.length or ensure_order(own)
end

function metatable.__tostring(loader)
  local split = loader.split and ", split " .. loader.split or ""
  local length = inside(loader).length or "a sampler's"
  return ("Loader of %s batches over %s%s"):format(length, tostring(loader.dataset), split)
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

local sampler = valid.such_that("integer[]|moondog.Tensor|fun(epoch: integer): integer[]|moondog.Tensor",
  "a list of indices from 1, or a function of the epoch that gives one", function(value)
    return type(value) == "table" or core.type(value) or core.is_callable(value)
  end)

---@type moondog.Validator
local weights = {
  type = "number[]|moondog.Tensor",
  check = function(value)
    local is_list, tensor = pcall(core.tensor, value, { dtype = "float64" })
    if is_list and tensor.ndim == 1 then return tensor end
    return nil, "a list with a number for each sample"
  end,
}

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
  { "sampler", sampler, optional = true, doc = "an epoch's samples within the split, or a function that gives them" },
  { "weights", weights, optional = true, doc = "draws samples with replacement, each as likely as its weight" },
  shared("balanced"),
  shared("repeats"),
  shared("uint8"),
  shared("channels_last"),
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
  local handle, split = core.open_loader(getmetatable(data).state_of(data).handle, given)
  for _, message in ipairs(core.dataset_warnings(getmetatable(data).state_of(data).handle)) do
    io.stderr:write("moondog: warning: ", message, "\n")
  end
  local loader = setmetatable({ dataset = data, split = split, indices = {} }, metatable)
  opened[loader] = {
    handle = handle, length = core.loader_set_order(handle), on_skip = on_skip, sampler = given.sampler,
    is_padded = given.collate == "pad",
  }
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
