-- Makes the shortest call of a constructor that gives some arguments, by its declarations in the catalogue.
--
-- Arguments are plain data in which `false` stands for None. Each call is also made, so what the constructor cannot
-- honour is refused here, in the constructor's words.
local catalogue = require "moondog.args.catalogue"
local names = require "moondog.args.names"
local printer = require "moondog.convert.printer"

local calls = {}

local Refusal = {}

--- Gives up the step in hand.
---@param format string
---@param ... any
function calls.refuse(format, ...) error(setmetatable({ reason = format:format(...) }, Refusal)) end

--- Why a step was given up, from what was raised. A file that holds a word where a list belongs ends up here too.
---@param raised any
---@return string
function calls.reason(raised)
  if getmetatable(raised) == Refusal then return raised.reason end
  return (tostring(raised):gsub("^[^\n]-:%d+: ", ""):gsub("^[%w.]+: ", ""))
end

--- Whether two plain values are the same.
---@param a any
---@param b any
---@return boolean
function calls.same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in next, a do
    if not calls.same(value, b[key]) then return false end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  return true
end

--- What a transform keeps of a value, or nil if it refuses it.
---@param declaration moondog.Declaration
---@param value any
---@return any
local function kept(declaration, value)
  local kind = declaration[2]
  if value == nil or not kind or value == false and declaration.nullable then return value end
  local ok, result = pcall(type(kind) == "table" and kind.check or kind --[[@as function]], value, "")
  if ok then return result end
end

--- The values that a range may have been widened from.
---@param value any
---@return any[]
local function narrower(value)
  if type(value) ~= "table" then return {} end
  if value.x ~= nil then return table.move(narrower(value.x), 1, 2, 1, { [3] = value.x }) end
  local high = value[#value]
  if #value > 2 or type(high) ~= "number" then return {} end
  return { high, printer.shortest(high - 1, function(change) return 1 + change == high end) }
end

--- The simplest value that the transform cannot tell from this one; nil for its default.
---@param declaration moondog.Declaration
---@param value any
---@return any
local function simplest(declaration, value)
  local defaults_to_none = declaration.optional and declaration.default == nil
  if value == false and defaults_to_none and catalogue.type_of(declaration) ~= "boolean" then return nil end
  local meant = kept(declaration, value)
  if meant == nil or printer.is_call(value) then return value end
  if calls.same(meant, kept(declaration, declaration.default)) then return nil end
  local candidates = narrower(value)
  for i = 1, 3 do
    if candidates[i] and calls.same(meant, kept(declaration, candidates[i])) then return candidates[i] end
  end
  return value
end

--- Whether a value can stand without its name. A table by keys would be taken for the named arguments.
---@param declaration moondog.Declaration
---@param value any
---@return boolean
local function goes_by_position(declaration, value)
  local is_obvious = catalogue.is_required(declaration) or declaration[1] == "size"
  if type(value) ~= "table" or printer.is_call(value) then return is_obvious end
  return is_obvious and value[1] ~= nil and not declaration.ambiguous
end

---@param constructor function
---@return moondog.Declaration[]
function calls.declarations(constructor) return assert(catalogue.find(constructor)).args end

--- `spell` may give a name to write in place of a value.
---@param constructor function
---@param arguments table<string, any>
---@param steps? moondog.Call[] of a container
---@param spell? fun(name: string, value: any): any
---@return moondog.Call
function calls.make(constructor, arguments, steps, spell)
  local entry = assert(catalogue.find(constructor))
  local call = printer.call { name = entry.name, positional = {}, named = {}, steps = steps }
  local given, known = {}, {}
  for slot, declaration in ipairs(entry.args) do
    local name = declaration[1]
    local value = arguments[name]
    if value ~= nil then value = simplest(declaration, value) end
    known[name], given[name] = true, value
    if printer.is_call(value) then given[name] = value.made end
    if value ~= nil then
      local written = spell and spell(name, value) or value
      if not steps and #call.positional == slot - 1 and goes_by_position(declaration, value) then
        call.positional[slot] = written
      else
        table.insert(call.named, { name, written })
      end
    end
  end
  for _, name in ipairs(names.sorted(arguments)) do
    if not known[name] then calls.refuse("%s has no argument %q", entry.name, name) end
  end
  if steps then
    given.transforms = {}
    for i, step in ipairs(steps) do given.transforms[i] = step.made end
  end
  if next(given) then call.made = constructor(given) else call.made = constructor() end
  return call
end

return calls
