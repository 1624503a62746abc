-- Reads, evaluates and prints: the loop of the REPL, of a breakpoint and of the stepper.
local catalogue = require "moondog.args.catalogue"
local complete = require "moondog.repl.complete"
local inspect = require "moondog.inspect"

local prompt = {}

local CHUNK = "=stdin"

--- From bindings/cli/console.c.
---@class moondog.Console
---@field read fun(prompt: string, complete: fun(typed: string): string?, string?): string|false|nil
---@field protect fun(fn: function): message: string?, traceback: string?, interrupted: boolean?
---@field catch_interrupts fun(wanted: boolean): boolean
---@field complain fun(text: string)
---@field columns fun(): integer
---@field list_folder fun(path: string): string[]
---@field is_terminal boolean
---@field sandboxed boolean
---@field debug boolean

---@class moondog.Prompt
---@field console moondog.Console
---@field name string comes before the ">"
---@field scope table the variables
---@field commands table<string, fun(): boolean?> words that are typed alone; one that gives true ends the loop
---@field after_error? fun()

--- The lines of a traceback that are in the user's own files and functions.
---@param traceback? string
---@return string
local function own_frames(traceback)
  local lines = {}
  for line in (traceback or ""):gmatch("\n(\t[^\n]*)") do
    local is_foreign = line:find("^\t[%[(]") or line:find("^\tstdin:%d+: in main chunk")
    if not is_foreign then lines[#lines + 1] = line end
  end
  return #lines == 0 and "" or "\nstack traceback:\n" .. table.concat(lines, "\n")
end

--- Calls `fn` as a line is run: an error is printed, and Ctrl-C stops it.
---@param self moondog.Prompt
---@param fn function
function prompt.attempt(self, fn)
  local message, traceback, interrupted = self.console.protect(fn)
  if not message then return end
  self.console.complain(message .. own_frames(traceback))
  if self.after_error and not interrupted then self.after_error() end
end

---@param ... any
function prompt.print(...)
  local texts, length = {}, 0
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    local entry = type(value) == "function" and catalogue.find(value)
    texts[i] = entry and ("function %s: %s"):format(entry.name, entry.summary or "") or inspect.value(value)
    length = length + (type(value) == "table" and #texts[i] > 20 and math.huge or #texts[i])
  end
  if #texts > 0 then print(table.concat(texts, length > 40 and "\n" or "\t")) end
end

--- Called at the end of a line, it keeps the line's local variables for later lines, so that a script can be
--- pasted as it is.
---@param scope table
---@return function
local function keeper_of_locals(scope)
  return function()
    for slot = 1, math.huge do
      local name, value = debug.getlocal(2, slot --[[@as integer]])
      if not name then return end
      if name:find("^[%a_]") then scope[name] = value end
    end
  end
end

---@param problem string
---@return boolean
local function wants_more(problem)
  return problem:find("near <eof>$") ~= nil and not problem:find("unfinished string")
end

--- Gives the chunk, or nil and the problem, and then whether more lines could mend it.
---@param self moondog.Prompt
---@param source string
---@return function?, string?, boolean?
local function compile(self, source)
  local expression, as_expression = load("return " .. source, CHUNK, "t", self.scope)
  if expression then return expression end
  local statement, as_statement = load(source, CHUNK, "t", self.scope)
  if statement then
    local keeping = not self.console.sandboxed and load(source .. "\n;(...)()", CHUNK, "t", self.scope)
    return keeping and function() return keeping(keeper_of_locals(self.scope)) end or statement
  end
  ---@cast as_expression string
  ---@cast as_statement string
  -- The better complaint is that of the reading which got further.
  local first = source:match("^%s*([%w_]+)")
  local is_statement = as_expression:find("<eof> expected") or as_expression:find("near '" .. (first or "") .. "'$")
    or first == "function"
  return nil, is_statement and as_statement or as_expression, wants_more(as_statement) or wants_more(as_expression)
end

--- A variable that holds data wins over a command of the same name.
---@param self moondog.Prompt
---@param line string
---@return function?
local function find_command(self, line)
  local word = line:match("^%s*(%a*)%s*$")
  local called = line:match("^%s*(%a+)%(%)%s*$")
  if called and self.scope[called] == nil then word = called end
  local command = self.commands[word]
  if command and (word == "" or self.scope[word] == nil or type(self.scope[word]) == "function") then return command end
end

---@param self moondog.Prompt
---@param ... any
local function take_results(self, ...)
  if select("#", ...) > 0 and (...) ~= nil then self.scope._ = ... end
  prompt.print(...)
end

--- After a tail call, a traceback has no name of ours for the chunk.
---@param chunk function
---@return any ...
local function call_unnamed(chunk) return chunk() end

--- Until the input ends, or a command ends it.
---@param self moondog.Prompt
function prompt.loop(self)
  local console, pending, problem, done = self.console, nil, nil, false
  local was_caught = console.catch_interrupts(true)
  local _ <close> = setmetatable({}, { __close = function() console.catch_interrupts(was_caught) end })
  local function completer(typed) return complete(self, pending or "", typed) end
  while not done do
    local line = console.read(self.name .. (pending and ">> " or "> "), completer)
    local command = line and not pending and find_command(self, line)
    if not line then
      if line == nil and pending then console.complain(problem --[[@as string]]) end
      done, pending = line == nil and not (pending and console.is_terminal), nil
    elseif command then
      prompt.attempt(self, function() done = command() == true end)
    else
      local source, chunk, is_unfinished = (pending or "") .. line, nil, nil
      prompt.attempt(self, function()
        chunk, problem, is_unfinished = compile(self, source)
        if chunk then take_results(self, call_unnamed(chunk)) end
      end)
      pending = is_unfinished and source .. "\n" or nil
      if problem and not pending then console.complain(problem) end
    end
  end
end

return prompt
