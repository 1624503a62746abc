-- md.dataset: the samples of a data set on disk or of a list of records, and subsets and joins of those.
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local dataset_options = require "moondog.args.dataset_options"
local valid = require "moondog.args.validators"

---@class moondog.DatasetProblem
---@field severity "warning"|"error"
---@field kind string a fixed phrase to count problems by
---@field message string the file, the line or id, and the cause
---@field sample? integer

---@class moondog.Dataset
---@field kind string what `--kind` takes, such as "coco"; or "lua", "records" or "joined"
---@field reason string why it is taken for that kind
---@field classes table<integer, string> names by label
---@field channels? integer of every picture, unless the mode is "unchanged"
---@field dtype? string likewise
---@field splits string[]
---@field joints string[] the names of the key points
---@field skeleton integer[][] pairs of joints that a limb joins
---@field flip_pairs integer[][] pairs of joints that swap in a mirror
local Dataset = {}

---@type table<moondog.Dataset, {handle: userdata, length: integer}>
local opened = setmetatable({}, { __mode = "k" })

---@param dataset moondog.Dataset
---@return {handle: userdata, length: integer}
local function state_of(dataset)
  return opened[dataset] or core.fail("call a data set's methods with a colon, as in dataset:get(1)")
end

---@param dataset moondog.Dataset
---@param index integer
---@return userdata handle
---@return integer position
local function locate(dataset, index)
  local state = state_of(dataset)
  local position = type(index) == "number" and math.tointeger(index)
  if position and position < 0 then position = state.length + 1 + position end
  if not position or position < 1 or position > state.length then
    core.fail(("there is no sample %s: the data set has %d, counted from 1"):format(core.describe(index), state.length))
  end
  return state.handle, position --[[@as integer]]
end

--- The values that a recipe is called with. A negative index counts from the end.
---@param index integer
---@return moondog.Tensor image
---@return any label_mask_or_target
function Dataset:get(index)
  return core.dataset_sample(locate(self, index))
end

---@param index integer
---@return string path of the sample's picture
---@return string? split
function Dataset:path(index)
  return core.dataset_item(locate(self, index))
end

--- `for index, image, target in dataset:samples() do`
---@return fun(): integer?, moondog.Tensor?, any
function Dataset:samples()
  local index, length = 0, state_of(self).length
  return function()
    index = index + 1
    if index <= length then return index, self:get(index) end
  end
end

--- What was wrong in the annotations. `moondog check` also decodes the pictures.
---@return moondog.DatasetProblem[]
function Dataset:problems()
  return core.dataset_problems(state_of(self).handle)
end

--- The class of each sample, as `int64` with -1 for none, or its plain label. Nil if whole pictures have no labels.
---@return moondog.Tensor?
function Dataset:labels()
  return core.dataset_labels(state_of(self).handle)
end

--- The samples at `indices`, which may repeat, as a data set of one split. The classes keep their labels.
---@param indices integer[]|moondog.Tensor
---@return moondog.Dataset
function Dataset:subset(indices)
  local handle = state_of(self).handle
  local list = core.type(indices) and indices --[[@as moondog.Tensor]]:tolist() or indices
  if type(list) ~= "table" or core.is_named(list) or getmetatable(list) then
    args.fail("subset", "expected a list of indices, got %s", core.describe(indices))
  end
  local positions = {}
  for i = 1, #list do positions[i] = select(2, locate(self, list[i])) end
  return core.dataset_subset(handle, positions)
end

--- This data set's samples and then the others', as `+` gives them. Classes are merged by name.
---@param ... moondog.Dataset
---@return moondog.Dataset
function Dataset:concat(...)
  local handles = table.pack(self, ...)
  for i = 1, handles.n do
    local state = opened[handles[i]] or args.fail("concat", "expected data sets, got %s", core.describe(handles[i]))
    handles[i] = state.handle
  end
  return core.dataset_join(table.unpack(handles))
end

local metatable = { __name = "Dataset", state_of = state_of, listed = Dataset } -- for md.loader, and for Tab
metatable.__add = Dataset.concat

-- dataset[i] is the sample's values as a list, and nil past the end, so that ipairs works.
function metatable.__index(dataset, key)
  if type(key) ~= "number" then return Dataset[key] end
  if key <= #dataset then return { dataset:get(key) } end
end

function metatable.__len(dataset)
  return state_of(dataset).length
end

function metatable.__tostring(dataset)
  return ("Dataset %s, %d samples"):format(dataset.kind, #dataset)
end

local source = valid.such_that("string|table", "a string, or a list of records", function(value)
  return type(value) == "string" or type(value) == "table" and not getmetatable(value)
end)

local declarations = {
  { "path", source, doc = "a picture, a folder, a file of annotations, tar shards, a `.lua` of records, or records" },
  { "split", valid.string, optional = true, doc = "read only this split" },
  { "images", valid.string, optional = true, doc = "the folder of the pictures, if the annotations do not lead to it" },
  { "masks", valid.string, optional = true, doc = "the masks' folder, the name of such folders, or their names' end" },
  { "kind", valid.string, optional = true, doc = "what to read it as, whatever else is there" },
  dataset_options.mode,
  dataset_options.range,
}

---@param handle userdata
---@param facts table
---@param length integer
---@return moondog.Dataset
local function adopt(handle, facts, length)
  opened[facts] = { handle = handle, length = length }
  return setmetatable(facts, metatable)
end

--- Whether it is records with keys such as `classes`, which would be taken for arguments by name.
---@param first any
---@return boolean
local function is_described(first)
  if type(first) ~= "table" then return false end
  for _, key in ipairs(require("moondog.records.lists").DESCRIPTION) do
    if first[key] ~= nil then return true end
  end
  return first.plain_labels ~= nil
end

--- Whether some label can be no class.
---@param records any
---@return boolean
local function has_plain_labels(records)
  for _, record in ipairs(type(records) == "table" and records or {}) do
    local label = type(record) == "table" and record.label
    if type(label) == "table" or core.type(label) or math.type(label) == "float" and label % 1 ~= 0 then
      return true
    end
  end
  return false
end

---@param records table
---@param given table<string, any> the other arguments
---@return moondog.Dataset
local function of_records(records, given)
  if given.masks or given.kind then args.fail("dataset", "`masks` and `kind` are for a path, not for records") end
  local set = {}
  for key, value in pairs(records) do set[key] = value end
  set.plain_labels = nil
  local description, next_record = require("moondog.records.lists").read("the data set", set, given.images, true)
  description.plain_labels = records.plain_labels or has_plain_labels(records.records or records)
  local root = require("moondog.records.paths").root
  return core.dataset_of_records(description, next_record, root, given.split, given.mode, given.range)
end

local open = core.anchor(function(...)
  if is_described(...) then return of_records(..., args.bind("dataset", declarations, "", select(2, ...))) end
  local given = args.bind("dataset", declarations, ...)
  if type(given.path) == "table" then return of_records(given.path, given) end
  return core.open_dataset(given.path, given.split, given.images, given.masks, given.kind, given.mode, given.range)
end)

catalogue.add(open, {
  name = "md.dataset",
  summary = "Opens a data set of any kind, or makes one of records. `#dataset` counts its samples, `dataset:get(i)` "
    .. "gives the values of one, and `dataset.classes` has the names of the labels. `dataset:subset(indices)` and `+` "
    .. "make others of it.",
  example = 'function(path) return md.dataset(path, { split = "train" }):get(1) end',
  args = declarations,
  returns = "moondog.Dataset",
})

return { open = open, adopt = adopt }
