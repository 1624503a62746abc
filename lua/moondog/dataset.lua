-- md.dataset: the samples of a data set on disk.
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
---@field kind string what `--kind` takes, such as "coco", or "lua"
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

local metatable = { __name = "Dataset", state_of = state_of, listed = Dataset } -- for md.loader, and for Tab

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

local declarations = {
  { "path", valid.string, doc = "a picture, a folder, a file of annotations, tar shards, or a `.lua` of records" },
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

local open = core.anchor(function(...)
  local given = args.bind("dataset", declarations, ...)
  return core.open_dataset(given.path, given.split, given.images, given.masks, given.kind, given.mode, given.range)
end)

catalogue.add(open, {
  name = "md.dataset",
  summary = "Opens a data set of any kind. `#dataset` counts its samples, `dataset:get(i)` gives the values of one, "
    .. "and `dataset.classes` has the names of the labels.",
  example = 'function(path) return md.dataset(path, { split = "train" }):get(1) end',
  args = declarations,
  returns = "moondog.Dataset",
})

return { open = open, adopt = adopt }
