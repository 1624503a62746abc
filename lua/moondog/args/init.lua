-- Binds the arguments of a call to declared parameters: by position, and then by name from a last table.
--
-- A function declares each parameter once, with a validator from validators.lua (fill.lua and border.lua have those
-- that many transforms share). The same declaration goes into catalogue.lua, for help() and the reference pages.
-- names.lua suggests the right name for a wrong one.
local core = require "moondog.core"
local names = require "moondog.args.names"

--- `check` gives the value to keep, or nil and what the value must be.
---@class moondog.Validator
---@field type string in LuaCATS
---@field check fun(value: any, who: string): any, string?

---@class moondog.Declaration
---@field [1] string its name
---@field [2]? moondog.Validator|fun(value: any, who: string): any, string?
---@field doc? string a phrase that starts in lower case and has no full stop
---@field default? any
---@field optional? boolean it may be left out, and is then nil
---@field nullable? boolean `false` stands for None, and is kept as `false`
---@field variadic? boolean last only: further arguments join it in a list
---@field ambiguous? boolean first only: a bare list could as well be the first few arguments, so it is refused

local args = {}

---@param who string
---@param format string
---@param ... any
function args.fail(who, format, ...)
  core.fail(who .. ": " .. format:format(...))
end

--- The declaration of a parameter of an `F` function, so that a transform checks and documents it alike.
---@param fn function
---@param name string
---@param changes? table fields to set in it
---@return moondog.Declaration
function args.of(fn, name, changes)
  local declaration = core.parameter_declaration(fn, name) or error("no parameter " .. name)
  for field, value in pairs(changes or {}) do declaration[field] = value end
  return declaration
end

-- A transform must not change when the caller later changes the list that it was made from.
---@param value any
---@param depth integer
---@return any
local function snapshot(value, depth)
  if type(value) ~= "table" or getmetatable(value) or depth == 0 then return value end
  local copy = {}
  for key, element in next, value do copy[key] = snapshot(element, depth - 1) end
  return copy
end

--- Whether a list also has named keys. They are refused, since a validator of lists would silently ignore them.
---@param value any
---@return boolean
local function is_mixed(value)
  if type(value) ~= "table" or getmetatable(value) or value[1] == nil then return false end
  for key in next, value do
    if type(key) == "string" and key ~= "n" then return true end -- table.pack adds that one
  end
  return false
end

---@param who string
---@param declaration moondog.Declaration
---@param value any
---@return any
local function checked(who, declaration, value)
  local name, kind = declaration[1], declaration[2]
  if value == nil then
    value = declaration.default
    if value == nil and not declaration.optional then args.fail(who, "%s is missing", name) end
  end
  if value == nil or not kind then return value end
  if value == false and declaration.nullable then return false end
  local check = type(kind) == "table" and kind.check or kind
  local kept, wanted = check(value, who)
  if wanted and value == false and declaration.optional then return nil end
  if wanted and type(value) == "table" and #value == 1 then -- a list of one serves as its element
    local element, refused = check(value[1], who)
    if not refused then kept, wanted = element, nil end
  end
  if wanted then args.fail(who, "%s must be %s, got %s", name, wanted, core.describe(value)) end
  if type(kind) == "table" and is_mixed(value) then
    args.fail(who, '%s has both a list and the key "%s". Write the one or the other, as in { Image = { 1, 2, 3 } }',
      name, names.sorted(value)[1])
  end
  return snapshot(kept, 2)
end

--- Splits a constructor's sole table into its named arguments and its first one: the list part, or a table by type.
---@param mixed table
---@return table named, table? first
local function split(mixed)
  local named, first = {}, {}
  for key, value in next, mixed do
    local is_name = type(key) == "string" and key ~= "others" and not core.type_names[key]
    local part = is_name and named or first
    part[key] = value
  end
  return named, next(first) ~= nil and first or nil
end

---@param who string
---@param declarations moondog.Declaration[]
---@param given table as from table.pack; the named arguments are moved into their positions
---@param named table
local function place_named(who, declarations, given, named)
  local slots, valid = {}, {}
  for slot, declaration in ipairs(declarations) do slots[declaration[1]], valid[slot] = slot, declaration[1] end
  if #named > 0 then args.fail(who, "the table of named arguments also has a list part: %s", core.describe(named)) end
  for _, name in ipairs(names.sorted(named)) do
    local slot = slots[name]
    if not slot then args.fail(who, "%s", names.unknown("argument", name, valid)) end
    if given[slot] ~= nil then args.fail(who, "%s is given both by position and by name", name) end
    given[slot] = named[name]
  end
end

---@param value any
---@return boolean
local function is_empty_table(value)
  return type(value) == "table" and next(value) == nil and not getmetatable(value)
end

--- Gives the checked values by name.
---@param who string
---@param declarations moondog.Declaration[]
---@param ... any
---@return table<string, any>
function args.bind(who, declarations, ...)
  local given = table.pack(...)
  local count, named = given.n, nil
  local last = declarations[count]
  if core.is_named(given[count]) then
    named, given[count], count = given[count], nil, count - 1
    if count == 0 then named, given[1] = split(named) end
  elseif is_empty_table(given[count]) and (not last or last.optional or last.default ~= nil) then
    given[count] = nil -- options that all came out nil
  end
  if count > #declarations and #declarations > 0 and declarations[#declarations].variadic then
    given[#declarations], count = { table.unpack(given, #declarations, count) }, #declarations
  end
  local first = declarations[1]
  if first and first.ambiguous and given.n == 1 and type(given[1]) == "table" and #given[1] > 1 then
    args.fail(who, "%s could be the range of %s, or several arguments. Write %s { %s = {...} } or %s(a, b)",
      core.describe(given[1]), first[1], who, first[1], who)
  end
  for position = math.max(count, given[1] ~= nil and 1 or 0), #declarations + 1, -1 do
    if given[position] ~= nil then
      local hint = first and first[1] == "transforms" and (". Its steps go in braces: %s { a, b }"):format(
        who:find(".", 1, true) and who or "T." .. who) or ""
      args.fail(who, "takes at most %d argument%s, got %d%s", #declarations, #declarations == 1 and "" or "s",
        position, hint)
    end
  end
  if named then place_named(who, declarations, given, named) end

  local bound = {}
  for slot, declaration in ipairs(declarations) do bound[declaration[1]] = checked(who, declaration, given[slot]) end
  return bound
end

return args
