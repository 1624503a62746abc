-- The steps of a container: checks them when it is made, and calls them so that no value is lost unnoticed.
local alignment = require "moondog.sample.alignment"
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local derived = require "moondog.sample.derived"
local sample = require "moondog.sample"
local stale = require "moondog.sample.stale"
local transform = require "moondog.pipeline.transform"

---@class moondog.Step
---@field callable any
---@field container string
---@field position integer
---@field written_at string "file:line: " of the container, or ""
---@field name string such as "Resize", or "blur, recipe.lua:4"
---@field variable? string the name of a plain function, where one is known
---@field parameter_count? integer of a Lua function without `...`
---@field keeps_shape boolean by construction, so its results need no check
---@field may_lose_types boolean it runs a user's code on labels
---@field takes_some_types boolean it is a Lambda for the types that it names
---@field hands_over? boolean so is the step that always follows it

local steps = {}

---@param who string
---@param list table
---@param position integer
local function check_step(who, list, position)
  local step = list[position]
  if step == nil then args.fail(who, "step %d is nil. Is a name misspelt, or defined further down?", position) end
  if not core.is_callable(step) then
    args.fail(who, "step %d cannot be called: it is %s", position, core.describe(step))
  end
  local entry = catalogue.find(step)
  if entry and entry.constructor then
    args.fail(who, "step %d is the constructor %s, and not a transform. Call it: %s()",
      position, entry.name, entry.name)
  end
end

---@type moondog.Validator
steps.kind = {
  type = "moondog.Callable[]",
  check = function(list, who)
    if core.is_callable(list) then list = { list } end
    if type(list) ~= "table" or next(list) == nil then return nil, "a list of one or more steps" end
    local last = 0
    for key in next, list do
      if math.type(key) ~= "integer" or key < 1 then return nil, "a list of steps" end
      last = math.max(last, key)
    end
    for position = 1, last do check_step(who, list, position) end
    return list
  end,
}

---@param step moondog.Step
local function identify(step)
  local callable = step.callable
  local spec, entry = transform.spec_of(callable), catalogue.find(callable)
  step.keeps_shape = spec ~= nil
  step.may_lose_types = not spec or spec.custom or spec.runs_user_code or false
  step.takes_some_types = spec ~= nil and spec.name == "Lambda" and not spec.custom and callable.types ~= nil
  if spec or entry then
    step.name = (spec or entry).name
    return
  end
  local class = getmetatable(callable)
  local is_object = type(callable) ~= "function"
  local fn = is_object and type(class) == "table" and rawget(class, "__call") or callable
  local variable, source, count, is_vararg
  if type(fn) == "function" then variable, source, count, is_vararg = core.inspect_function(fn) end
  if is_object then variable = type(class) == "table" and rawget(class, "__name") or nil end
  step.name = variable and source and variable .. ", " .. source or variable or source or "a C function"
  step.variable = variable
  if count and not is_vararg then step.parameter_count = is_object and count - 1 or count end
end

--- Call it while the container is being constructed: only then can names and the line be found.
---@param container string
---@param callables any[]
---@return moondog.Step[]
function steps.prepare(container, callables)
  local prepared, written_at = {}, core.position()
  for position, callable in ipairs(callables) do
    prepared[position] = { callable = callable, container = container, position = position, written_at = written_at }
    identify(prepared[position])
  end
  return prepared
end

--- For a container that runs its steps in their order. One Lambda may move the pictures and the next one the labels, so
--- such steps are judged together.
---@param prepared moondog.Step[]
function steps.chain(prepared)
  for i = 2, #prepared do
    prepared[i - 1].hands_over = prepared[i - 1].takes_some_types and prepared[i].takes_some_types
  end
end

---@param step moondog.Step
---@return string
function steps.describe(step)
  return ("step %d of %s (%s)"):format(step.position, step.container, step.name)
end

--- Its name, without the folder of a function's file.
---@param step moondog.Step
---@return string
function steps.short_name(step) return (step.name:gsub("[^,]*/", step.variable and " " or "")) end

---@param step moondog.Step
---@param given table
---@return string
local function opening(step, given)
  return ("%s%s was given %s"):format(step.written_at, steps.describe(step), sample.describe(given))
end

--- Says how the function's parameters differ from the call, if they do.
---@param step moondog.Step
---@param given table
---@return string
local function signature_hint(step, given)
  local count = step.parameter_count
  if not count or count == given.n then return "" end
  local hint = ("\nThe function has %d parameter%s and is called with %d value%s."):format(
    count, count == 1 and "" or "s", given.n, given.n == 1 and "" or "s")
  if given.n == 1 and type(given[1]) == "table" and count > 1 then
    return hint .. " A sample in one table is never unpacked: take that table, or call the pipeline with its values."
  end
  return hint
end

--- A hint for the error of a function that expected a target table, and was given a class label or a mask.
---@param step moondog.Step
---@param given table
---@param problem string
---@return string
local function target_hint(step, given, problem)
  local second = math.type(given[2]) and "a class label" or core.type(given[2]) == "Mask" and "a Mask"
  local lacks_field = problem:find("attempt to index", 1, true) or problem:find("%f[%w]nil%f[%W]")
  if not (second and lacks_field and step.parameter_count == given.n) then return "" end
  return ("\nIts second value is %s here, and not a table with boxes and labels."):format(second)
end

---@param step moondog.Step
---@param given table
---@param results table
---@return boolean
local function has_call_shape(step, given, results)
  if step.keeps_shape or results.n == given.n then return true end
  if results.n < given.n or given.n == 1 and type(given[1]) == "table" then return false end
  for surplus = given.n + 1, results.n do
    if results[surplus] ~= nil then return false end
  end
  results.n = given.n
  return true
end

---@param step moondog.Step
---@param given table
---@param results table
local function refuse_shape(step, given, results)
  local name = step.variable or "fn"
  local advice = results.n < given.n
      and ('Return every value, or wrap the function: T.Lambda(%s, "Image").'):format(name)
    or ("Return as many values as it is given, or mark the change as meant: T.Restructure(%s)."):format(name)
  error(("%s\nand returned %d. %s%s"):format(opening(step, given), results.n, advice, signature_hint(step, given)), 0)
end

---@param step moondog.Step
---@param given table
---@param ok boolean
---@param ... any
---@return table
local function collect(step, given, ok, ...)
  if ok then return table.pack(...) end
  local problem = ...
  if type(problem) == "string" then
    problem = ("%s\nand failed: %s%s%s"):format(opening(step, given), problem, signature_hint(step, given),
      target_hint(step, given, problem))
  end
  return core.raise_again(problem)
end

--- Collects a step's results in the table that held its arguments, which saves an allocation for each step.
---@param step moondog.Step
---@param given table
---@param ok boolean
---@param ... any
---@return table
local function collect_in_place(step, given, ok, ...)
  local count = select("#", ...)
  if not ok or count > 2 then return collect(step, given, ok, ...) end
  given.n, given[1], given[2] = count, ...
  return given
end

--- Labels that a step has parted from their picture, and that the next step may yet bring back.
---@class moondog.OpenFault
---@field before moondog.Survey
---@field path string
---@field message string

--- Fails if the step has parted labels from their picture.
---@param step moondog.Step
---@param before moondog.Survey
---@param after moondog.Survey
---@param open? moondog.OpenFault
---@return moondog.OpenFault?
local function check_alignment(step, before, after, open)
  before = open and open.before or before
  local fault = alignment.find_fault(before, after)
  if not fault then return nil end
  local message = open and open.path == fault.path and open.message
    or alignment.explain(step.written_at .. steps.describe(step), fault)
  if not step.hands_over then error(message, 0) end
  return { before = before, path = fault.path, message = message }
end

--- Runs one step. Values go in and come out as from table.pack, perhaps in the same table.
---@param step moondog.Step
---@param given table
---@return table
function steps.call(step, given)
  if not step.may_lose_types then
    return collect_in_place(step, given, xpcall(step.callable, core.note_error, table.unpack(given, 1, given.n)))
  end
  local before, opened = alignment.survey(table.unpack(given, 1, given.n))
  local labels = opened and stale.survey(opened)
  transform.checked_by_container = step.keeps_shape and step.callable or nil
  local results = collect(step, given, xpcall(step.callable, core.note_error, table.unpack(given, 1, given.n)))
  if not has_call_shape(step, given, results) then refuse_shape(step, given, results) end
  if not (labels or before) then return results end
  local after = alignment.look(table.unpack(results, 1, results.n))
  if labels then stale.compare(labels, after.opened, function() return steps.describe(step) end) end
  if before then results.open_fault = check_alignment(step, before, after, given.open_fault) end
  local objects = labels and derived.survey(labels.opened)
  if objects and derived.refresh_after_user(objects, after.opened) then
    table.move(after.opened.values, 1, results.n, 1, results)
  end
  return results
end

return steps
