-- Runs a pipeline and records its steps. It intercepts calls only while it runs, so code that is
-- not traced pays nothing.
local alignment = require "moondog.sample.alignment"
local core = require "moondog.core"
local extents = require "moondog.audit.extents"
local foreign = require "moondog.trace.foreign"
local geometry = require "moondog.trace.geometry"
local inspect = require "moondog.inspect"
local json = require "moondog.trace.json"
local recipe = require "moondog.recipe"
local sample = require "moondog.sample"
local steps = require "moondog.pipeline.steps"
local transform = require "moondog.pipeline.transform"

local record = {}

--- A sample at one moment.
---@class moondog.Moment
---@field values? table as from table.pack; not in a trace that was loaded, nor after a step that failed
---@field result? string its first picture, in a few words
---@field objects? integer those that are left, without the empty boxes
---@field empty? integer boxes without an area

---@class moondog.TraceStep: moondog.Moment
---@field name string
---@field depth integer from 1
---@field kind "transform"|"container"|"function"
---@field params? any what `make_params` gave
---@field drew? string the same in words
---@field drawn_for? table the facts of the sample that they may depend on
---@field skipped? boolean
---@field failed? boolean
---@field lost? integer objects
---@field seconds number with the steps within it, and with its pixels computed
---@field stream string the state of the random stream before it
---@field stream_after? string
---@field lua_random? string the state of Lua's own generator before it; this and the rest only in a foreign state
---@field lua_random_after? string
---@field input_digest? string of a step that the user wrote
---@field output_digest? string

--- What went into a step, for the audit.
---@class moondog.StepCall
---@field given moondog.Moment
---@field drawn table[] the other samples that it drew, each as from table.pack
---@field callable? any its transform or function
---@field is_users boolean the user's code had the sample in its hands

---@type table<moondog.TraceStep, moondog.StepCall>
record.calls = setmetatable({}, { __mode = "k" })

local OBJECT_TYPES = { BoundingBoxes = 1, Polygons = 2, Mask = 3, KeyPoints = 4 }
local PICTURE_TYPES = { Image = true, Video = true, Tensor = true }

---@param boxes moondog.Tensor
---@return integer
local function count_empty(boxes)
  local empty = 0
  for _, rectangle in ipairs(extents.of_boxes(boxes)) do
    if not rectangle then empty = empty + 1 end
  end
  return empty
end

---@param opened moondog.Sample
---@param moment moondog.Moment
local function count_objects(opened, moment)
  local best, rank = nil, math.huge
  for slot, kind in ipairs(opened.types) do
    local leaf = opened.leaves[slot]
    local has_rows = OBJECT_TYPES[kind] and leaf.ndim >= 2 and not (kind == "Mask" and leaf.semantic)
    if has_rows and OBJECT_TYPES[kind] < rank then best, rank = leaf, OBJECT_TYPES[kind] end
  end
  if not best then return end
  local are_boxes, empty = false, 0
  if rank == OBJECT_TYPES.BoundingBoxes then are_boxes, empty = pcall(count_empty, best) end
  moment.empty = are_boxes and empty or 0
  moment.objects = #best - moment.empty
end

---@param opened moondog.Sample
---@return string
local function describe_result(opened)
  local first, count = nil, 0
  for slot, kind in ipairs(opened.types) do
    if core.traits.picture[kind] then first, count = first or opened.leaves[slot], count + 1 end
  end
  first = first or opened.leaves[1]
  if not first then return sample.describe(opened.values) end
  return core.describe(first) .. (count > 1 and (" and %d more"):format(count - 1) or "")
end

--- Copies the values into `moment`, so that a later step cannot change them. No pixel is copied for that.
---@param opened moondog.Sample
---@param moment moondog.Moment
local function keep(opened, moment)
  moment.result = describe_result(opened)
  count_objects(opened, moment)
  for slot = 1, #opened.leaves do transform.replace_untouched(opened, slot) end
  moment.values = opened.values
end

---@param values table
---@return moondog.Sample
local function open_computed(values)
  local opened = sample.open(table.unpack(values, 1, values.n))
  for _, leaf in ipairs(opened.leaves) do core.settle(leaf) end
  return opened
end

--- What a transform's parameters may depend on, short of the values in the tensors.
---@param leaves moondog.Tensor[]
---@return table
local function facts_of(leaves)
  local facts = { labelled = false }
  for _, leaf in ipairs(leaves) do
    local kind = core.type(leaf)
    local has_size, height, width = pcall(core.spatial_size, leaf)
    if has_size and not facts.height then facts.height, facts.width = height, width end
    facts.labelled = facts.labelled or OBJECT_TYPES[kind] ~= nil
    if has_size and PICTURE_TYPES[kind] and not facts.channels then
      facts.channels = leaf.shape[leaf.ndim - 2] or 1
      facts.frames = leaf:numel() // math.max(facts.channels * height * width, 1)
    end
  end
  return facts
end

--- Whether parameters that were drawn for one sample are right for another.
---@param spec moondog.TransformSpec
---@param old table
---@param new table
---@return boolean
local function still_fit(spec, old, new)
  if spec.forward or old.height ~= new.height or old.width ~= new.width then return false end
  if not new.channels then return true end
  return old.frames == new.frames and (spec.geometric or old.channels == new.channels)
    and (old.labelled or not new.labelled or not spec.geometric)
end

--- Maps each step to the steps directly within it, and `list` itself to the outermost steps.
---@param list moondog.TraceStep[]
---@return table<table, moondog.TraceStep[]>
function record.nest(list)
  local within, parents = { [list] = {} }, { [0] = list }
  for _, step in ipairs(list) do
    table.insert(within[parents[step.depth - 1]], step)
    within[step], parents[step.depth] = {}, step
  end
  return within
end

--- A step that is running.
---@class moondog.OpenStep
---@field step moondog.TraceStep|table
---@field position integer among the trace's steps
---@field count integer of the steps directly within it so far
---@field model? table the same step in the trace that is being replayed

---@class moondog.Recorder
---@field steps moondog.TraceStep[]
---@field open moondog.OpenStep[]
---@field overhead number the seconds spent on recording
---@field follower moondog.Follower
---@field within? table<table, moondog.TraceStep[]> of the trace that is being replayed
local Recorder = {}
Recorder.__index = Recorder

--- Finds the same step in the trace that is being replayed. A container must run the recorded steps, while a plain
--- function may call other transforms for other data.
---@param parent moondog.OpenStep
---@param step moondog.TraceStep
---@return moondog.TraceStep?
function Recorder:find_model(parent, step)
  local model = parent.model and self.within[parent.model][parent.count]
  if model and model.kind == step.kind and (step.kind == "function" or model.name == step.name) then return model end
  if parent.model and parent.step.kind == "container" then
    core.fail(("replay: the pipeline runs %s where the trace has %s"):format(
      step.name, model and model.name or "no more steps"))
  end
end

--- Calls `run`, which gives packed values, as one step.
---@param name string
---@param kind string
---@param given table
---@param run fun(): table
---@param callable any the step's function or transform
---@return table
function Recorder:step(name, kind, given, run, callable)
  local entered, parent, before = core.seconds(), self.open[#self.open], {}
  local spec = transform.spec_of(callable)
  local is_users = not spec or spec.custom or spec.runs_user_code or false
  local step = { name = name, kind = kind, depth = #self.open, failed = true, seconds = 0 }
  parent.count = parent.count + 1
  local own = { step = step, position = #self.steps + 1, count = 0, model = self:find_model(parent, step) }
  if own.model then core.set_stream(own.model.stream) end
  step.stream = core.stream()
  self.steps[own.position], self.open[step.depth + 1] = step, own
  local _ <close> = setmetatable({}, { __close = function() self.open[step.depth + 1] = nil end })
  if is_users then alignment.survey(table.unpack(given, 1, given.n)) end -- so that the copies have records
  keep(sample.open(table.unpack(given, 1, given.n)), before)
  record.calls[step] = { given = before, drawn = {}, callable = callable, is_users = is_users }
  foreign.begin_step(step, own.model, (is_users or spec and spec.draws_with_user_code) and callable or nil, given)
  self.overhead = self.overhead + core.seconds() - entered

  local start = core.seconds() - self.overhead
  local results = run()
  local opened = open_computed(results)
  local ended = core.seconds()
  step.seconds, step.failed = ended - self.overhead - start, nil

  if own.model and own.model.stream_after then core.set_stream(own.model.stream_after) end
  step.stream_after = core.stream()
  foreign.end_step(step, own.model, opened.leaves)
  step.skipped = step.params == false or kind == "container" and own.count == 0 or nil
  self.follower:of(opened)
  keep(opened, step)
  step.lost = before.objects and math.max(before.objects - (step.objects or 0), 0)
  self.overhead = self.overhead + core.seconds() - ended
  return results
end

---@param draw function
---@param spec moondog.TransformSpec
---@param instance table
---@param leaves moondog.Tensor[]
---@param opened? moondog.Sample
---@return any params
function Recorder:draw(draw, spec, instance, leaves, opened)
  local own, facts = self.open[#self.open], facts_of(leaves)
  local model, step = own.model, own.step
  if model and model.drawn_for and still_fit(spec, model.drawn_for, facts) then
    -- The user's `transform` may draw too, and must find the stream where `make_params` left it.
    if spec.custom then pcall(draw, spec, instance, leaves) end
    step.params = model.params
  else
    step.params = draw(spec, instance, leaves, opened)
  end
  if type(step.params) == "table" and next(step.params) then step.drew = inspect.fields(step.params) end
  if step.params ~= nil and json.holds(step.params) then step.drawn_for = facts end
  return step.params
end

--- Gives a drawn sample back, having noted it for the steps that are running.
---@param ... any
---@return any ...
function Recorder:note_drawn(...)
  local drawn = {}
  keep(sample.open(...), drawn)
  for depth = 2, #self.open do table.insert(record.calls[self.open[depth].step].drawn, drawn.values) end
  return ...
end

--- Takes the calls of all transforms and steps until the result is closed.
---@param skipped? table a transform whose own call is no step
---@return table
function Recorder:intercept(skipped)
  local call_step = steps.call
  local restore = transform.intercept(function(call, spec, instance, ...)
    if rawequal(instance, skipped) then
      skipped = nil
      return call(instance, ...)
    end
    local given, kind = table.pack(...), spec.call and instance.steps and "container" or "transform"
    local results = self:step(spec.name, kind, given, function()
      return table.pack(call(instance, table.unpack(given, 1, given.n)))
    end, instance)
    return table.unpack(results, 1, results.n)
  end, function(...) return self:draw(...) end)
  local function record_step(step, given)
    if transform.spec_of(step.callable) then return call_step(step, given) end
    local function run() return call_step(step, given) end
    return self:step(steps.short_name(step), "function", given, run, step.callable)
  end
  steps.call = record_step
  return setmetatable({}, {
    __close = function()
      steps.call = call_step
      restore()
    end,
  })
end

--- Fills `trace`, and raises what the pipeline raises.
---@param trace moondog.Trace
---@param root moondog.Step the pipeline
---@param given table as from table.pack
---@param model? moondog.Trace whose draws to take
function record.run(trace, root, given, model)
  local pipeline, spec = root.callable, transform.spec_of(root.callable)
  local self = setmetatable({
    steps = trace.steps, overhead = 0, within = model and record.nest(model.steps),
  }, Recorder)
  local whole = { name = "the pipeline", kind = "container" }
  self.open = { { step = whole, position = 0, count = 0, model = model and model.steps } }
  local input = open_computed(given)
  self.follower = geometry.follow(input, function()
    local own = self.open[#self.open]
    return own.position == 0 and own.step.name or ("step %d (%s)"):format(own.position, own.step.name)
  end)
  keep(input, trace.source)
  trace.input = trace.source.values

  local is_whole = spec and not spec.custom and (spec.name == "Compose" or spec.name == "A.Compose")
  local _ <close> = self:intercept(is_whole and pipeline or nil)
  local _ <close> = recipe.filter_draws(function(...) return self:note_drawn(...) end)
  local _ <close> = foreign.enter(pipeline, model ~= nil)
  local function run()
    if spec then return table.pack(pipeline(table.unpack(given, 1, given.n))) end
    local who = ("the pipeline (%s)"):format(root.name)
    return table.pack(alignment.call(who, pipeline, table.unpack(given, 1, given.n)))
  end
  local results = spec and run() or self:step(steps.short_name(root), "function", given, run, pipeline)
  local expected = model and not model.error and self.within[model.steps][self.open[1].count + 1]
  if expected then core.fail(("replay: the pipeline ends where the trace has %s"):format(expected.name)) end
  trace.geometry = self.follower:of(sample.open(table.unpack(results, 1, results.n)))
  trace.output = results
end

return record
