-- md.trace: what each step of a pipeline did to a sample.
--
-- record.lua runs the pipeline and notes each step, also for a replay. Meanwhile geometry.lua follows the pixels, and
-- foreign.lua records what stock Lua adds. report.lua prints a trace, and file.lua stores it through json.lua.
local args = require "moondog.args"
local core = require "moondog.core"
local file = require "moondog.trace.file"
local findings = require "moondog.audit.findings"
local record = require "moondog.trace.record"
local report = require "moondog.trace.report"
local source = require "moondog.sample.source"
local steps = require "moondog.pipeline.steps"

local traces = {}

---@class moondog.Trace
---@field steps moondog.TraceStep[] in the order in which they began
---@field source moondog.Moment
---@field input? table the values that the pipeline was given, as from table.pack
---@field output? table those that it returned
---@field error? any what it raised instead
---@field geometry? moondog.Geometry of the output
---@field findings moondog.Finding[] in the order of their steps
local Trace = {}

local metatable = { __name = "Trace", __index = Trace, __tostring = report.whole }

---@type table<moondog.Trace, moondog.Step>
local pipelines = setmetatable({}, { __mode = "k" })

---@param who string
---@param pipeline any
---@return moondog.Step
local function prepare(who, pipeline)
  if not core.is_callable(pipeline) then
    args.fail(who, "expected a transform or a function, got %s", core.describe(pipeline))
  end
  steps.kind.check(pipeline, who)
  return steps.prepare(who, { pipeline })[1]
end

---@param who string
---@param trace any
local function check_self(who, trace)
  if getmetatable(trace) ~= metatable then args.fail(who, "call a trace's methods with a colon: trace:%s(...)", who) end
end

---@param who string
---@param trace moondog.Trace
local function check_complete(who, trace)
  check_self(who, trace)
  if trace.error then args.fail(who, "the pipeline failed: %s", tostring(trace.error)) end
end

---@param who string
---@param path any
local function check_path(who, path)
  if type(path) ~= "string" then args.fail(who, "expected the path of a file, got %s", core.describe(path)) end
end

---@param who "trace"|"audit"
---@param pipeline any
---@param ... any
---@return moondog.Trace
local function make(who, pipeline, ...)
  local trace, root = setmetatable({ steps = {}, source = {} }, metatable), prepare(who, pipeline)
  if select("#", ...) == 0 then args.fail(who, "give it a sample too: md.%s(pipeline, image, target)", who) end
  pipelines[trace] = root
  local ok, problem = xpcall(record.run, core.note_error, trace, root, table.pack(...))
  if not ok and not trace.input then core.raise_again(problem) end
  if not ok then trace.error = problem or ("error raised with %s"):format(problem) end
  trace.findings = findings.of(trace, root.callable, who == "audit")
  return trace
end

---@param pipeline any
---@param ... any
---@return moondog.Trace
function traces.new(pipeline, ...) return make("trace", pipeline, ...) end

--- A trace that also calls steps again, on pictures with markers.
---@param pipeline any
---@param ... any
---@return moondog.Trace
function traces.audit(pipeline, ...) return make("audit", pipeline, ...) end

---@param path string
---@param pipeline? any
---@return moondog.Trace
function traces.load(path, pipeline)
  check_path("load_trace", path)
  local trace = setmetatable(file.load(path), metatable)
  pipelines[trace] = pipeline ~= nil and prepare("load_trace", pipeline) or nil
  return trace
end

--- A trace that has left Lua, with no more than `to_source` reads.
---@param geometry? moondog.Geometry
---@param problem? string
---@return moondog.Trace
function traces.of_geometry(geometry, problem)
  return setmetatable({ steps = {}, source = {}, findings = {}, geometry = geometry, error = problem }, metatable)
end

--- What the pipeline returned.
---@return any ...
function Trace:results()
  check_complete("results", self)
  if not self.output then args.fail("results", "a trace from a file holds no tensors. Replay it on the sample") end
  return table.unpack(self.output, 1, self.output.n)
end

--- Does the same to another sample. Where its size differs, a step makes its parameters anew from the same
--- random numbers. The caller's random stream stays as it is.
---@param ... any
---@return any ...
function Trace:replay(...)
  check_self("replay", self)
  local root, stream = pipelines[self], core.stream()
  if not root then args.fail("replay", "needs the pipeline: md.load_trace(path, pipeline)") end
  local _ <close> = setmetatable({}, { __close = function() core.set_stream(stream) end })
  local again = { steps = {}, source = {} }
  record.run(again --[[@as moondog.Trace]], root, table.pack(...), self)
  return table.unpack(again.output, 1, again.output.n)
end

--- Takes boxes, points, polygons and maps on the pipeline's output to where they are on its input. They may be in
--- tables, beside scores and other values, which stay as they are.
---@param ... any
---@return any ...
function Trace:to_source(...)
  check_complete("to_source", self)
  local geometry = self.geometry --[[@as moondog.Geometry]]
  if geometry.lost_by then args.fail("to_source", "%s cannot be undone: %s", geometry.lost_by, geometry.reason) end
  return source.take_back(geometry, ...)
end

--- Writes it as JSON, without the tensors.
---@param path string
function Trace:save(path)
  check_self("save", self)
  check_path("save", path)
  core.write_trace(path, file.text(self))
end

for name, method in next, Trace do Trace[name] = core.anchor(method) end

return traces
