-- The REPL's ways in, for bindings/cli/console.c and md.breakpoint.
--
-- prompt.lua is the loop, with complete.lua and help.lua. debugger.lua, stepper.lua and workbench.lua each run it with
-- variables and commands of their own.
local core = require "moondog.core"
local debugger = require "moondog.repl.debugger"
local frames = require "moondog.repl.frames"
local help = require "moondog.repl.help"
local md = require "moondog"
local prompt = require "moondog.repl.prompt"
local stepper = require "moondog.repl.stepper"
local workbench = require "moondog.repl.workbench"

local repl = {}

local HELP = [[
Type Lua. The value of an expression is printed, and kept in `_`. Tab completes, Ctrl-C stops a line, Ctrl-D leaves.

md, T, F                  moondog, its transforms and its functions on one tensor
help(T.Resize)            parameters and an example; help(T) lists names, and help("crop") searches
show(image, target)       draws a sample with its labels
md.trace(pipeline, ...)   what each step did to a sample; show() draws that too
step(pipeline, ...)       the same, one step at a time
md.explain(image)         the work that is pending in a picture
md.breakpoint()           in a function, stops there with its variables]]

local overview = HELP
---@type table? the variables of the REPL that is running, which a breakpoint sees too
local session
local has_quit = false -- at a breakpoint, so that error needs no looking into

---@param console moondog.Console
---@param scope table
---@return table scope
local function furnish(console, scope)
  scope.md, scope.T, scope.F, scope.show = md, md.transforms, md.functional, md.show
  function scope.help(...)
    print(select("#", ...) == 0 and overview or help(..., math.min(console.columns(), 110) - 1))
  end
  scope.step = core.anchor(function(first, ...)
    local is_trace = type(first) == "table" and (getmetatable(first) or {}).__name == "Trace"
    if not is_trace and not core.is_callable(first) then
      core.fail("step: expected a pipeline and a sample, or a trace, got " .. core.describe(first))
    end
    stepper.run(console, session or scope, is_trace and first or md.trace(first, ...))
  end)
  return scope
end

--- Its variables are no globals, so a recipe or a script cannot come to depend on them unnoticed.
---@param console moondog.Console
---@return table
local function private_scope(console) return furnish(console, setmetatable({}, { __index = _G })) end

--- Opens the function in which the last error was raised, if it was one of the user's.
---@param console moondog.Console
function repl.after_error(console)
  local list = frames.take_failed()
  if #list > 0 and not has_quit then debugger(console, session or private_scope(console), list, false) end
  has_quit = false
end

---@param console moondog.Console
function repl.breakpoint(console)
  local list = frames.capture()
  if #list == 0 then core.fail("md.breakpoint() belongs in a function") end
  has_quit = debugger(console, session or private_scope(console), list, true)
  frames.write_back(list)
  if has_quit then core.fail("quit at a breakpoint") end
end

---@param console moondog.Console
---@param host? moondog.RecipeHost
function repl.run(console, host)
  -- A script's own globals stay as it left them.
  session = host and private_scope(console) or _G
  for name, value in next, host and {} or private_scope(console) do
    if rawget(_G, name) == nil then rawset(_G, name, value) end
  end
  local function leave() return true end
  local self = {
    console = console, name = "", scope = session,
    commands = { help = session.help, exit = leave, quit = leave },
    after_error = console.debug and function() repl.after_error(console) end or nil,
  }
  if console.is_terminal then print(("moondog %s, %s. Type help for a start."):format(md.version, _VERSION)) end
  console.catch_interrupts(true)
  if host then
    overview = HELP .. "\n" .. workbench.HELP
    workbench.open(self, host)
  end
  prompt.loop(self)
end

return repl
