-- torchvision's helpers for the `make_params` of a transform of one's own.
local T = require "moondog.transforms.namespace"
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local names = require "moondog.args.names"
local query = require "moondog.sample.query"
local valid = require "moondog.args.validators"

local LEAVES = {
  "flat_inputs",
  valid.such_that("moondog.Tensor[]", "a list of tensors", function(value) return type(value) == "table" end),
  doc = "a list of a sample's leaves, as `make_params` gets it",
}
local TYPES = { "types", valid.one_or_more(valid.type_name), variadic = true, doc = "the names of types" }

---@param entry moondog.Entry
---@param answer fun(given: table, who: string): ...
local function define(entry, answer)
  local name = entry.name
  entry.name = "T." .. name
  T[name] = catalogue.add(core.anchor(function(...) return answer(args.bind(name, entry.args, ...), name) end), entry)
end

define({
  name = "query_size",
  summary = "Gives the height and width that all leaves share.",
  example = "T.query_size { image, boxes }",
  args = { LEAVES },
  returns = "integer, integer",
}, function(given, who) return query.size(who, given.flat_inputs) end)

define({
  name = "query_chw",
  summary = "Gives the channels, height and width that all pictures share.",
  example = "T.query_chw { image, boxes }",
  args = { LEAVES },
  returns = "integer, integer, integer",
}, function(given, who) return query.dimensions(who, given.flat_inputs) end)

for name, type_name in pairs { get_bounding_boxes = "BoundingBoxes", get_keypoints = "KeyPoints" } do
  define({
    name = name,
    summary = ("Gives the first %s among the leaves, and fails if there are none."):format(type_name),
    example = ("T.%s { image, boxes, points }"):format(name),
    args = { LEAVES },
    returns = "moondog.Tensor",
  }, function(given, who)
    return query.all(given.flat_inputs, type_name)[1] or args.fail(who, "the sample has no %s", type_name)
  end)
end

---@param given { flat_inputs: moondog.Tensor[], types: string[] }
---@return integer
local function types_present(given)
  local count = 0
  for _, type_name in ipairs(given.types) do count = count + math.min(#query.all(given.flat_inputs, type_name), 1) end
  return count
end

define({
  name = "has_any",
  summary = "Tells whether a leaf has one of the types.",
  example = "T.has_any({ image, boxes }, \"Mask\", \"BoundingBoxes\")",
  args = { LEAVES, TYPES },
  returns = "boolean",
}, function(given) return types_present(given) > 0 end)

define({
  name = "has_all",
  summary = "Tells whether each of the types has a leaf.",
  example = "T.has_all({ image, boxes }, \"Image\", \"BoundingBoxes\")",
  args = { LEAVES, TYPES },
  returns = "boolean",
}, function(given) return types_present(given) == #given.types end)

define({
  name = "check_type",
  summary = "Tells whether a value has one of the types.",
  example = "T.check_type(image, { \"Image\", \"Video\" })",
  args = { { "obj", optional = true, doc = "any value" }, TYPES },
  returns = "boolean",
}, function(given) return names.set(given.types)[core.type(given.obj)] or false end)
