-- The prompt within a function that has stopped, at a breakpoint or at an error.
local frames = require "moondog.repl.frames"
local inspect = require "moondog.inspect"
local prompt = require "moondog.repl.prompt"

local COMMANDS = "Type Lua, or: locals, where, up, down, %s."

---@param frame moondog.Frame
---@return string
local function source_line(frame)
  local file <close> = frame.source:find("^@") and io.open(frame.source:sub(2)) or nil
  if not file then return "" end
  local text
  for _ = 1, frame.line do text = file:read("l") end
  return text and ("\n%5d  %s"):format(frame.line, text) or ""
end

---@param frame moondog.Frame
local function print_locals(frame)
  for _, name in ipairs(frame.order) do
    local text = inspect.literal(frame.locals[name].value)
    print(("  %s = %s"):format(name, #text > 160 and text:sub(1, 160):gsub("%s*%S*$", " ...", 1) or text))
  end
end

--- Gives true if the user wants to give up the call.
---@param console moondog.Console
---@param outer table the variables that are not the function's
---@param list moondog.Frame[] not empty
---@param is_running boolean the function can go on
---@return boolean
return function(console, outer, list, is_running)
  local position, gives_up = 1, false
  local self = { console = console, name = "debug", commands = {} }
  local function go(to, verb)
    if not list[to] then return print(("This is the %s function."):format(to < 1 and "innermost" or "outermost")) end
    position, self.scope = to, frames.scope(list[to], outer)
    print(("%s %s, in %s%s"):format(verb, list[to].place, list[to].name, source_line(list[to])))
    print_locals(list[to])
  end
  local commands = self.commands
  function commands.locals() print_locals(list[position]) end
  function commands.up() go(position + 1, "At") end
  function commands.down() go(position - 1, "At") end
  function commands.where()
    for i, frame in ipairs(list) do
      print(("%s %s, in %s"):format(i == position and ">" or " ", frame.place, frame.name))
    end
  end
  function commands.continue() return true end
  function commands.quit()
    gives_up = true
    return true
  end
  function commands.help() print(COMMANDS:format(is_running and "continue (Ctrl-D), quit" or "quit (Ctrl-D)")) end
  commands.c, commands.q, commands.exit = commands.continue, commands.quit, commands.quit

  go(1, is_running and "Stopped at" or "Failed at")
  if console.is_terminal then commands.help() end
  prompt.loop(self)
  return gives_up
end
