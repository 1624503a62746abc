-- Traces in files. docs/debugging.md describes the format.
local args = require "moondog.args"
local core = require "moondog.core"
local json = require "moondog.trace.json"
local names = require "moondog.args.names"

local file = {}

local FORMAT, VERSION = "moondog-trace", 2

---@alias moondog.FieldCheck fun(value: any): any

---@param name string
---@return moondog.FieldCheck
local function is(name) return function(value) return type(value) == name or math.type(value) == name end end

---@param check moondog.FieldCheck
---@return moondog.FieldCheck
local function maybe(check) return function(value) return value == nil or check(value) end end

---@param count integer
---@param check moondog.FieldCheck
---@return moondog.FieldCheck
local function list_of(count, check)
  return function(value)
    for i = 1, count do
      if type(value) ~= "table" or not check(value[i]) then return false end
    end
    return #value == count
  end
end

---@type moondog.FieldCheck
local function is_stream(value) return type(value) == "string" and value:find("^%x+:%x+$") end

---@type moondog.FieldCheck
local function is_generator(value) return type(value) == "string" and #value == 64 and not value:find("%X") end

local text, count, flag = maybe(is "string"), maybe(is "integer"), maybe(is "boolean")
local size = list_of(2, function(side) return math.type(side) == "integer" and side >= 0 and side <= 1 << 28 end)

local MOMENT = { result = text, objects = count, empty = count }
local STEP = {
  name = is "string", depth = is "integer", seconds = is "number", stream = is_stream, stream_after = maybe(is_stream),
  kind = function(kind) return kind == "transform" or kind == "container" or kind == "function" end,
  result = text, objects = count, empty = count, lost = count, skipped = flag, failed = flag,
  drew = text, drawn_for = maybe(is "table"), params = function() return true end,
  lua_random = maybe(is_generator), lua_random_after = maybe(is_generator), input_digest = text, output_digest = text,
}
local FINDING = {
  step = is "integer", kind = is "string", severity = is "string", field = is "string", message = is "string",
  size = is "number",
}
local FOLLOWED = { matrix = list_of(9, is "number"), source_size = size, size = size }
local LOST = { lost_by = is "string", reason = is "string" }
local WHOLE = { steps = is "table", findings = maybe(is "table"), error = text }

---@param value table
---@param fields table<string, moondog.FieldCheck>
---@return table
local function pick(value, fields)
  local picked = {}
  for name in next, fields do picked[name] = value[name] end
  return picked
end

--- Writes each step on a line of its own, so that a diff of two traces is readable. Version 2 adds only findings and
--- what a foreign state records, so any other trace is written as version 1, which more programs read.
---@param trace moondog.Trace
---@return string
function file.text(trace)
  local lines, version = {}, 1
  for i, step in ipairs(trace.steps) do
    local kept = pick(step, STEP)
    if not step.drawn_for then kept.params = nil end
    if step.lua_random or step.input_digest then version = VERSION end
    lines[i] = "    " .. json.encode(kept)
  end
  local ending = trace.error and '"error": ' .. json.encode(tostring(trace.error))
    or '"geometry": ' .. json.encode(trace.geometry)
  if trace.findings[1] then
    version, ending = VERSION, ('"findings": %s,\n  %s'):format(json.encode(trace.findings), ending)
  end
  return ('{\n  "format": "%s",\n  "version": %d,\n  "source": %s,\n  "steps": [\n%s\n  ],\n  %s\n}\n')
    :format(FORMAT, version, json.encode(pick(trace.source, MOMENT)), table.concat(lines, ",\n"), ending)
end

---@param path string
---@return table
function file.load(path)
  local read = core.read_json("load_trace", path)
  if read.format ~= FORMAT or math.type(read.version) ~= "integer" or read.version < 1 then
    args.fail("load_trace", "%s is no trace of moondog", path)
  elseif read.version > VERSION then
    args.fail("load_trace", "%s has version %d of the format, and this moondog reads up to %d. Use a newer one",
      path, read.version, VERSION)
  end
  local function checked(what, value, fields)
    if type(value) ~= "table" then args.fail("load_trace", "%s is damaged: %s is missing", path, what) end
    for _, name in ipairs(names.sorted(fields)) do
      if not fields[name](value[name]) then
        args.fail("load_trace", '%s is damaged: "%s" of %s is %s', path, name, what, core.describe(value[name]))
      end
    end
    return pick(value, fields)
  end

  local trace, depth = checked("the trace", read, WHOLE), 0
  trace.source, trace.steps = checked("the source", read.source, MOMENT), {}
  for i, step in ipairs(read.steps) do
    trace.steps[i] = checked("step " .. i, step, STEP)
    if step.depth < 1 or step.depth > depth + 1 then
      args.fail("load_trace", "%s is damaged: step %d has the depth %d, after %d", path, i, step.depth, depth)
    end
    depth = step.depth
  end
  trace.findings = {}
  for i, finding in ipairs(read.findings or {}) do
    trace.findings[i] = checked("finding " .. i, finding, FINDING)
    if not trace.steps[finding.step] then
      args.fail("load_trace", "%s is damaged: finding %d is about step %d", path, i, finding.step)
    end
  end
  if not trace.error then
    local is_lost = type(read.geometry) == "table" and read.geometry.lost_by
    trace.geometry = checked("the geometry", read.geometry, is_lost and LOST or FOLLOWED)
  end
  return trace
end

return file
