-- Goes through the steps of a described pipeline, and collects all that cannot be converted.
--
-- A step is described as `A.to_dict` does it: a table with `__class_fullname__`, its arguments by name, and the
-- `transforms` of a container. Python adds `__refusal__` to a step that plain data cannot describe.
local calls = require "moondog.convert.calls"
local printer = require "moondog.convert.printer"

---@class moondog.Described
---@field name string its class, without the module
---@field module string
---@field arguments table<string, any>
---@field transforms? table[]
---@field parent? moondog.Described its container
---@field position string such as "2.1"; empty for the whole pipeline

---@class moondog.Walk
---@field faults string[]
---@field caveats string[]
local Walk = {}
Walk.__index = Walk

-- Takes the place of a step that failed, so that its container is still examined.
local STAND_IN = printer.call { name = "", positional = {}, named = {}, made = function(...) return ... end }

---@param given any
---@param position string
---@return moondog.Described
local function open(given, position)
  local full_name = type(given) == "table" and given.__class_fullname__
  if type(full_name) ~= "string" then calls.refuse "it has no __class_fullname__" end
  local step = { arguments = {}, position = position, transforms = given.transforms }
  step.module, step.name = tostring(full_name):match "^(.-)%.?([^.]*)$"
  for key, value in pairs(given) do
    if key ~= "__class_fullname__" and key ~= "transforms" then step.arguments[tostring(key)] = value end
  end
  local list = step.transforms or {}
  if type(list) ~= "table" or #list == 0 and next(list) then calls.refuse "its transforms are no list" end
  return step
end

---@param position string
---@param name string|false
---@param text string
---@return string
local function remark(position, name, text)
  local place = position == "" and "the pipeline" or "step " .. position
  return ("%s%s: %s"):format(place, name and ", " .. name or "", text)
end

--- Notes that a step's call does not do quite the same.
---@param step moondog.Described
---@param call moondog.Call
---@param caveat string
function Walk:warn(step, call, caveat)
  call.note = caveat
  table.insert(self.caveats, remark(step.position, step.name, caveat))
end

--- Gives the calls that `convert` makes of a step: one, or else a list of any length.
---@param given any
---@param position string
---@param convert fun(step: moondog.Described): moondog.Call|moondog.Call[]
---@param parent? moondog.Described
---@return moondog.Call[]
function Walk:step(given, position, convert, parent)
  local slot = #self.faults + 1 -- a container's fault comes before those of its steps
  local ok, result = pcall(function()
    local step = open(given, position)
    step.parent = parent
    if not given.__refusal__ then return convert(step) end
    self:steps(step, convert)
    calls.refuse("%s", given.__refusal__)
  end)
  if ok then return printer.is_call(result) and { result } or result end
  local name = type(given) == "table" and given.__class_fullname__
  name = type(name) == "string" and name:match "[^.]*$"
  table.insert(self.faults, slot, remark(position, name, calls.reason(result)))
  return { STAND_IN }
end

--- The same for each step of a container.
---@param container moondog.Described
---@param convert fun(step: moondog.Described): moondog.Call|moondog.Call[]
---@return moondog.Call[]
function Walk:steps(container, convert)
  local all, prefix = {}, container.position == "" and "" or container.position .. "."
  for i, given in ipairs(container.transforms or {}) do
    local made = self:step(given, prefix .. i, convert, container)
    table.move(made, 1, #made, #all + 1, all)
  end
  return all
end

---@return moondog.Walk
return function() return setmetatable({ faults = {}, caveats = {} }, Walk) end
