-- Walks a trace one step at a time, forwards and back, with each step's results in variables.
local core = require "moondog.core"
local md = require "moondog"
local prompt = require "moondog.repl.prompt"
local report = require "moondog.trace.report"

local stepper = {}

local HELP = [[
Type Lua, or: next (n, Enter), back (b), first, last, show, quit (q).
`image`, `target`, `values` and `params` are those of the step.]]

--- Gives a sample's values the names that recipes give them.
---@param scope table
---@param values table as from table.pack
function stepper.name_values(scope, values)
  local second = values[2]
  scope.image, scope.label, scope.mask, scope.target, scope.values = values[1], nil, nil, nil, values
  scope[core.type(second) == "Mask" and "mask" or type(second) == "table" and "target" or "label"] = second
end

--- The steps in the order in which they ended. A container that ran steps adds nothing to them.
---@param trace moondog.Trace
---@return integer[]
local function stops_of(trace)
  local stops, open = { [0] = 0 }, {}
  for position = 1, #trace.steps + 1 do
    local depth = trace.steps[position] and trace.steps[position].depth or 0
    while #open > 0 and #open >= depth do
      local ended = table.remove(open)
      local step = trace.steps[ended]
      local is_told = ended < position - 1 and (step.kind == "container" or trace.steps[stops[#stops]].failed)
      if not is_told then stops[#stops + 1] = ended end
    end
    open[#open + 1] = position
  end
  return stops
end

---@param console moondog.Console
---@param outer table the other variables
---@param trace moondog.Trace
function stepper.run(console, outer, trace)
  if not trace.input then core.fail("step: a trace from a file holds no tensors") end
  local stops, at = stops_of(trace), 0
  local own = setmetatable({}, { __index = outer })
  local is_own = { image = true, label = true, mask = true, target = true, values = true, params = true, show = true }
  local scope = setmetatable({}, {
    listed = own,
    __index = function(_, name)
      if is_own[name] then return rawget(own, name) end
      return outer[name]
    end,
    __newindex = function(_, name, value) (is_own[name] and own or outer)[name] = value end,
  })

  local function go(to)
    if not stops[to] then return print(to < 0 and "This is the input." or "This is the last step.") end
    at = to
    local step, shown = trace.steps[stops[at]] or trace.source, at
    while shown > 0 and not trace.steps[stops[shown]].values do shown = shown - 1 end
    stepper.name_values(own, (trace.steps[stops[shown]] or trace.source).values)
    own.params = step.params
    print(report.rows(trace, stops[at], stops[at]))
    if step.failed and trace.error then print(tostring(trace.error) .. "\nThe variables hold what came before it.") end
  end
  function own.show(...)
    if select("#", ...) > 0 then return md.show(...) end
    md.show(table.unpack(own.values, 1, own.values.n))
  end
  local commands = { show = own.show }
  function commands.next() go(at + 1) end
  function commands.back() go(at - 1) end
  function commands.first() go(0) end
  function commands.last() go(#stops) end
  function commands.help() print(HELP) end
  function commands.quit() return true end
  commands[""], commands.n, commands.b, commands.q = commands.next, commands.next, commands.back, commands.quit

  if console.is_terminal then commands.help() end
  go(0)
  prompt.loop { console = console, name = "step", scope = scope, commands = commands }
end

return stepper
