-- The user's functions on the stack, with their variables.
local core = require "moondog.core"

local frames = {}

local MOST_LEVELS = 200

---@class moondog.Frame
---@field place string "recipe.lua:12"
---@field name string
---@field source string
---@field line integer
---@field fn function
---@field order string[] the names of its local variables
---@field locals table<string, {slot: integer, value: any, is_changed: boolean?}>

---@param info debuginfo
---@return boolean
local function is_users(info)
  local is_typed_line = info.source == "=stdin" and info.what == "main"
  return info.what ~= "C" and not info.source:find("^=moondog/") and not is_typed_line
end

--- A container calls its steps without a name, but has found their names when it was made.
---@param level integer of the function, as the caller counts
---@param fn function
---@return string?
local function name_as_step(level, fn)
  if not debug.getinfo(level + 3, "") then return nil end
  local _, step = debug.getlocal(level + 3, 1)
  return type(step) == "table" and rawget(step, "callable") == fn and rawget(step, "variable") or nil
end

--- From the innermost outwards.
---@return moondog.Frame[]
function frames.capture()
  local list = {}
  for level = 2, MOST_LEVELS do
    local info = debug.getinfo(level, "Slnf")
    if not info then break end
    if is_users(info) then
      local frame = {
        place = ("%s:%d"):format(info.short_src, info.currentline), source = info.source, line = info.currentline,
        name = info.what == "main" and "the main chunk" or info.name or name_as_step(level, info.func)
          or "the function of line " .. info.linedefined,
        fn = info.func, order = {}, locals = {},
      }
      for slot = 1, math.maxinteger do
        local name, value = debug.getlocal(level, slot)
        if not name then break end
        if name:find("^[%a_]") then
          frame.order[#frame.order + 1] = not frame.locals[name] and name or nil
          frame.locals[name] = { slot = slot, value = value }
        end
      end
      list[#list + 1] = frame
    end
  end
  return list
end

--- Gives the functions, which must still be running, the values that were assigned to their variables.
---@param list moondog.Frame[]
function frames.write_back(list)
  local level = 1
  for _, frame in ipairs(list) do
    repeat level = level + 1 until is_users(debug.getinfo(level, "S"))
    for _, variable in next, frame.locals do
      if variable.is_changed then debug.setlocal(level, variable.slot, variable.value) end
    end
  end
end

---@param fn function
---@return table<string, integer>
local function upvalue_slots(fn)
  local slots = {}
  for slot = 1, debug.getinfo(fn, "u").nups do slots[debug.getupvalue(fn, slot)] = slot end
  slots._ENV = nil
  return slots
end

--- A table in which the frame's variables can be read and set. All other names are those of `outer`.
---@param frame moondog.Frame
---@param outer table
---@return table
function frames.scope(frame, outer)
  local upvalues, listed = upvalue_slots(frame.fn), setmetatable({}, { __index = outer })
  for name, slot in next, upvalues do listed[name] = select(2, debug.getupvalue(frame.fn, slot)) end
  for name, variable in next, frame.locals do listed[name] = variable.value end
  return setmetatable({}, {
    listed = listed,
    __index = function(_, name)
      if frame.locals[name] then return frame.locals[name].value end
      if upvalues[name] then return (select(2, debug.getupvalue(frame.fn, upvalues[name]))) end
      return outer[name]
    end,
    __newindex = function(_, name, value)
      local variable = frame.locals[name]
      if name == "_" or not (variable or upvalues[name]) then
        outer[name] = value
        return
      end
      listed[name] = value
      if variable then
        variable.value, variable.is_changed = value, true
      else
        debug.setupvalue(frame.fn, upvalues[name], value)
      end
    end,
  })
end

---@type moondog.Frame[]?
local at_error

--- From now on, each error leaves its frames for `frames.take_failed`.
function frames.watch_errors()
  core.observe_errors(function() at_error = frames.capture() end)
end

--- The frames as they were when the last error was raised.
---@return moondog.Frame[]
function frames.take_failed()
  local list = at_error or {}
  at_error = nil
  return list
end

return frames
