-- A.Compose, and the parameters that tell it about boxes and points.
local A = require "moondog.albumentations.namespace"
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local container = require "moondog.pipeline.container"
local containers = require "moondog.albumentations.containers"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local inputs = require "moondog.sample.inputs"
local parameters = require "moondog.albumentations.parameters"
local plain_labels = require "moondog.albumentations.plain_labels"
local random = require "moondog.pipeline.random"
local recipe = require "moondog.recipe"
local sieve = require "moondog.albumentations.sieve"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local MASK_INTERPOLATION = parameters.MASK_INTERPOLATION

--- Adds a constructor of parameters to `A`. Gives a validator of its results, for which a bare table serves too.
---@param entry moondog.Entry
---@return moondog.Validator
local function define_parameters(entry)
  -- The metatable keeps a result from being taken for the named arguments of Compose.
  local class = { __name = entry.name }
  local function construct(...) return setmetatable(args.bind(entry.name, entry.args, ...), class) end
  entry.returns = "table"
  A[entry.name:sub(3)] = catalogue.add(core.anchor(construct), entry)
  return {
    type = "table",
    check = function(value)
      if getmetatable(value) == class then return value end
      if core.is_named(value) then return construct(value) end
      return nil, "a table such as " .. entry.example
    end,
  }
end

local field_names = valid.one_or_more(valid.string)

---@type moondog.Declaration
local LABEL_FIELDS = {
  "label_fields",
  {
    type = field_names.type,
    check = function(value, who)
      if type(value) == "table" and next(value) == nil then return value end
      return field_names.check(value, who)
    end,
  },
  optional = true, doc = "the keys of further lists that have an entry for each row",
}

local EACH_TIME = { "check_each_transform", valid.boolean, default = true, doc = "judges after each step, not once" }

local bbox_params = define_parameters {
  name = "A.BboxParams",
  summary = "Tells `A.Compose` how plain boxes are written, and which boxes to drop.",
  example = 'A.BboxParams("coco", { min_visibility = 0.3 })',
  args = {
    {
      "format", valid.choice("format", { "pascal_voc", "coco", "albumentations", "yolo" }),
      doc = "of plain `bboxes`: corners, or a corner and the size; as shares of the sides, corners, or the centre and "
        .. "the size. Typed boxes know their own",
    },
    LABEL_FIELDS,
    { "min_area", valid.number(0), default = 0, doc = "the least area, in pixels" },
    { "min_visibility", valid.probability, default = 0, doc = "the least share of a box that the steps have left" },
    { "min_width", valid.number(0), default = 0, doc = "the least width, in pixels" },
    { "min_height", valid.number(0), default = 0, doc = "the least height, in pixels" },
    EACH_TIME,
    { "clip", valid.boolean, default = false, doc = "cuts plain boxes that leave the picture, which is else an error" },
    { "filter_invalid_bboxes", valid.boolean, default = false, doc = "also drops those with no area" },
    { "max_accept_ratio", valid.number(1), optional = true, doc = "the greatest longer side over the shorter" },
  },
}

local keypoint_params = define_parameters {
  name = "A.KeypointParams",
  summary = "Tells `A.Compose` how plain points are written, and whether to drop those that are not seen.",
  example = 'A.KeypointParams("xy", { remove_invisible = false })',
  args = {
    {
      "format", valid.choice("format", { "xy", "yx", "xya", "xys", "xyas", "xysa", "xyz" }),
      doc = "the columns of plain `keypoints`, of which `a` is an angle and `s` a scale",
    },
    LABEL_FIELDS,
    { "remove_invisible", valid.boolean, default = true, doc = "drops loose points off the canvas or in holes" },
    { "angle_in_degrees", valid.boolean, default = true, doc = "and not in radians" },
    EACH_TIME,
  },
}

local target = valid.choice("target", plain_labels.TARGETS)

---@type moondog.Validator
local targets_by_key = {
  type = "table<string, string>",
  check = function(value, who)
    local wanted, kept = 'a table such as { image2 = "image", depth = "mask" }', {}
    if type(value) ~= "table" then return nil, wanted end
    for key, name in pairs(value) do
      kept[key] = type(key) == "string" and target.check(name, who)
      if not kept[key] then return nil, wanted end
    end
    return kept
  end,
}

-- As in Albumentations, a box that has left the picture is dropped whatever the parameters.
local ANY_BOX_IN_VIEW = A.BboxParams("pascal_voc", { check_each_transform = false })

--- Runs the steps on a sample in which all has a type.
---@param self table
---@param groups? moondog.Group[]
---@param ... any
---@return any ...
local function run_typed(self, groups, ...)
  if sieve.is_in_use() and not (self.bbox_params or self.keypoint_params) then
    return containers.run(self, self.steps, ...)
  end
  local boxes = self.bbox_params or ANY_BOX_IN_VIEW
  local _ <close> = sieve.use {
    compose = self, boxes = boxes, points = self.keypoint_params, groups = groups,
  }
  local values = sieve.apply(table.pack(containers.run(self, self.steps, ...)), true)
  return table.unpack(values, 1, values.n)
end

---@param self table
---@param ... any
---@return any ...
local function run(self, ...)
  local named, loan
  if select("#", ...) == 1 and type((...)) == "table" then named, loan = plain_labels.lend(self, ...) end
  if not loan then return run_typed(self, nil, ...) end
  named = run_typed(self, loan.groups[1] and loan.groups, named)
  plain_labels.take_back(named, (...), loan)
  return named
end

--- Adds the keys of the fields that steps take as inputs of their own, such as "mosaic_metadata".
---@param list any[]
---@param keys string[]
---@return string[] keys
local function input_keys(list, keys)
  for _, step in ipairs(list) do
    local spec = transform.spec_of(step)
    if spec and spec.uses_up then keys[#keys + 1] = step[spec.uses_up] end
    if spec and step.steps then input_keys(step.transforms, keys) end
  end
  return keys
end

--- A typed box to crop to lies on the picture, and must move with it.
---@param value any
---@return boolean
local function has_boxes_type(value) return core.type(value) == "BoundingBoxes" end

--- Keeps those fields from the other steps. A call by names gets them back as they were.
---@param self table
---@param ... any
---@return any ...
local function run_with_inputs(self, ...)
  local values, fields = table.pack(...), {}
  for _, key in ipairs(self.input_keys) do fields[key] = fields[key] or inputs.take(values, key, has_boxes_type) end
  local _ <close> = inputs.hold(fields)
  local results = table.pack(run(self, table.unpack(values, 1, values.n)))
  for key, value in pairs(results.n == 1 and type((...)) == "table" and type(results[1]) == "table" and fields or {}) do
    results[1][key] = rawget(..., key) and value
  end
  return table.unpack(results, 1, results.n)
end

--- Has draws come from the stream of the Compose, until the result is closed.
---@param self table
---@return table
local function use_own_stream(self)
  local outer = core.stream()
  if self.stream then core.set_stream(self.stream) else core.seed(self.seed) end
  return setmetatable({}, {
    __close = function()
      self.stream = core.stream()
      core.set_stream(outer)
    end,
  })
end

define.plain(container.complete({
  name = "Compose",
  summary = "Runs its steps in order, and drops the boxes that they have lost. Called with one table, it also takes "
    .. "plain `bboxes` and `keypoints`.",
  example = 'A.Compose { A.RandomCrop(40, 40), A.HorizontalFlip(), bbox_params = A.BboxParams("coco") }',
  args = {
    containers.TRANSFORMS,
    { "bbox_params", bbox_params, optional = true, doc = "see `A.BboxParams`" },
    { "keypoint_params", keypoint_params, optional = true, doc = "see `A.KeypointParams`" },
    {
      "additional_targets", targets_by_key, optional = true,
      doc = 'what further plain fields are, as in `{ image2 = "image" }`; typed ones need no entry',
    },
    define.chance(1),
    { "is_check_shapes", valid.boolean, default = true, doc = "in a call by names, all must have one size" },
    { "strict", valid.boolean, default = false, doc = "has no effect: a wrong argument is always an error" },
    { "mask_interpolation", MASK_INTERPOLATION[2], optional = true, doc = MASK_INTERPOLATION.doc },
    {
      "seed", valid.integer(0), optional = true,
      doc = "gives it a stream of its own in a script. In a run or a loader, each sample has one already",
    },
    { "save_applied_params", valid.boolean, default = false, doc = "must be false: `md.trace` records all draws" },
  },
  keeps_order = true,
  init = function(self)
    if self.save_applied_params then
      args.fail("A.Compose", "save_applied_params is not supported. md.trace(pipeline, sample) records all draws")
    end
    self.input_keys = input_keys(self.transforms, {})
  end,
  call = function(self, ...)
    local _ <close> = self.seed and not recipe.context().index and use_own_stream(self) or nil
    if not random.usually(self.p) then return container.skip(self, ...) end
    return (self.input_keys[1] and run_with_inputs or run)(self, ...)
  end,
}, "A.Compose"))
