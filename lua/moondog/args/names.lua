-- Suggests the right name for a wrong one.
local core = require "moondog.core"

local names = {}

---@type table<table, fun(wanted?: string)>
local fillers = {}

--- Leaves a guarded namespace to be filled when it is read.
---@param namespace table
---@param filler fun(wanted?: string) adds names until `wanted` is among them, or else all
function names.defer(namespace, filler) fillers[namespace] = filler end

--- Gives the table with all its names, for `next`.
---@param set table
---@return table
function names.filled(set)
  if fillers[set] then fillers[set]() end
  return set
end

---@param set table<any, any>
---@return string[] sorted its string keys
function names.sorted(set)
  local sorted = {}
  for name in next, names.filled(set) do
    if type(name) == "string" then sorted[#sorted + 1] = name end
  end
  table.sort(sorted)
  return sorted
end

---@param list string[]
---@return table<string, boolean>
function names.set(list)
  local set = {}
  for _, name in ipairs(list) do set[name] = true end
  return set
end

---@param valid string[]
---@param name string
---@return string?
function names.nearest(valid, name)
  local nearest, least = nil, math.huge
  for _, candidate in ipairs(valid) do
    local distance = core.name_distance(candidate, name)
    if distance < least then nearest, least = candidate, distance end
  end
  return nearest
end

--- The complaint about a `what` that is not among `valid`.
---@param what string
---@param name any
---@param valid string[]
---@return string
function names.unknown(what, name, valid)
  local complaint = ("unknown %s %s"):format(what, core.describe(name))
  if #valid == 0 then return complaint end
  return ('%s. Did you mean "%s"? (one of: %s)'):format(
    complaint, names.nearest(valid, tostring(name)), table.concat(valid, ", "))
end

--- Makes reading a missing name of `namespace` an error where it is written.
---@generic T: table
---@param namespace T
---@param prefix string
---@param advice? table<string, string> what to do instead, for names that are left out on purpose
---@return T
function names.guard(namespace, prefix, advice)
  return setmetatable(namespace, {
    __pairs = function() return next, names.filled(namespace), nil end,
    __index = function(_, name)
      -- Debuggers and printers look up keys such as 1 and __name, which must not raise.
      if type(name) ~= "string" or name:sub(1, 1) == "_" then return nil end
      if fillers[namespace] then fillers[namespace](name) end
      if rawget(namespace, name) then return rawget(namespace, name) end
      if advice and advice[name] then core.fail(("%s.%s does not exist. %s"):format(prefix, name, advice[name])) end
      core.fail(("%s.%s does not exist. Did you mean %s.%s?"):format(
        prefix, name, prefix, names.nearest(names.sorted(namespace), name)))
    end,
  })
end

return names
