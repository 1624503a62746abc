-- Validators of arguments, as in `valid.integer(0)`. Each member is a moondog.Validator, or makes one.
local args = require "moondog.args"
local core = require "moondog.core"
local names = require "moondog.args.names"

local valid = {}

---@param type_name string
---@param wanted string
---@param accepts fun(value: any): any
---@return moondog.Validator
function valid.such_that(type_name, wanted, accepts)
  return {
    type = type_name,
    check = function(value)
      if accepts(value) then return value end
      return nil, wanted
    end,
  }
end

---@param low? number
---@param high? number
---@return string
local function bounds_text(low, high)
  if low and high then return (" from %s to %s"):format(low, high) end
  return low and (" of at least %s"):format(low) or high and (" of at most %s"):format(high) or ""
end

---@param value any
---@param low? number
---@param high? number
---@return boolean
local function is_number(value, low, high)
  if type(value) ~= "number" then return false end
  return math.abs(value) < math.huge and value >= (low or value) and value <= (high or value)
end

---@param low? number
---@param high? number
---@return moondog.Validator
function valid.number(low, high)
  local wanted = "a number" .. bounds_text(low, high)
  return valid.such_that("number", wanted, function(value) return is_number(value, low, high) end)
end

--- Whole floats become integers. None is beyond 32 bits.
---@param low? integer
---@param high? integer
---@return moondog.Validator
function valid.integer(low, high)
  local least, most = low or -0x7fffffff, high or 0x7fffffff
  return {
    type = "integer",
    check = function(value)
      local integer = is_number(value, least, most) and math.tointeger(value)
      if integer then return integer end
      if is_number(value, low, high) and value % 1 == 0 then return nil, "an integer" .. bounds_text(least, most) end
      return nil, "an integer" .. bounds_text(low, high)
    end,
  }
end

valid.probability = valid.number(0, 1)
valid.positive = valid.such_that("number", "a number above 0", function(value)
  return is_number(value) and value > 0
end)
valid.boolean = valid.such_that("boolean", "true or false", function(value) return type(value) == "boolean" end)
valid.string = valid.such_that("string", "a string", function(value) return type(value) == "string" end)
valid.tensor = valid.such_that("moondog.Tensor", "a tensor", core.type)
valid.callable = valid.such_that("moondog.Callable", "a function", core.is_callable)

--- One of `choices`, in any letter case. It is kept as spelt there.
---@param what string
---@param choices string[]
---@return moondog.Validator
function valid.choice(what, choices)
  return {
    type = '"' .. table.concat(choices, '"|"') .. '"',
    check = function(value, who)
      if type(value) ~= "string" then return nil, ('a name such as "%s"'):format(choices[1]) end
      for _, choice in ipairs(choices) do
        if choice:lower():gsub("_", "-") == value:lower():gsub("_", "-") then return choice end
      end
      args.fail(who, "%s", names.unknown(what, value, choices))
    end,
  }
end

valid.dtype = args.of(core.operations.to_dtype, "dtype")[2] --[[@as moondog.Validator]]

--- A list of `element`s, of one of `lengths` if any are given, and else not empty.
---@param element moondog.Validator
---@param ... integer
---@return moondog.Validator
function valid.list(element, ...)
  local lengths, allowed = { ... }, {}
  for _, length in ipairs(lengths) do allowed[length] = true end
  local wanted = #lengths == 0 and "a list that is not empty" or "a list of " .. table.concat(lengths, " or ")
  return {
    type = (element.type:find("|") and "(%s)[]" or "%s[]"):format(element.type),
    check = function(value, who)
      if type(value) ~= "table" or not (allowed[#value] or #lengths == 0 and #value > 0) then return nil, wanted end
      local list = {}
      for i = 1, #value do
        local kept, complaint = element.check(value[i], who)
        if complaint then return nil, ("%s, each %s"):format(wanted, complaint) end
        list[i] = kept
      end
      return list
    end,
  }
end

--- A list of `element`s, or one that is kept as a list of one.
---@param element moondog.Validator
---@return moondog.Validator
function valid.one_or_more(element)
  local list = valid.list(element)
  return {
    type = element.type .. "|" .. list.type,
    check = function(value, who) return list.check(type(value) == "table" and value or { value }, who) end,
  }
end

--- Two `element`s. `widen`, if it is given, makes them from one.
---@param element moondog.Validator
---@param widen? fun(value: any): any, any
---@return moondog.Validator
function valid.pair(element, widen)
  local list = valid.list(element, 2)
  return {
    type = widen and element.type .. "|" .. list.type or list.type,
    check = function(value, who)
      if not widen or type(value) ~= "number" then return list.check(value, who) end
      return list.check({ widen(value) }, who)
    end,
  }
end

valid.IN_ORDER = "a range {low, high} in that order"

--- A pair {low, high} in order.
---@param element moondog.Validator
---@param widen? fun(value: any): any, any
---@return moondog.Validator
function valid.range(element, widen)
  local pair = valid.pair(element, widen)
  return {
    type = pair.type,
    check = function(value, who)
      local range, complaint = pair.check(value, who)
      if complaint or range[1] <= range[2] then return range, complaint end
      return nil, type(value) == "number" and "a number that is not negative" or valid.IN_ORDER
    end,
  }
end

--- For `widen`: one value stands for both.
---@generic T
---@param value T
---@return T, T
function valid.twice(value) return value, value end

--- For `widen`: a value stands for the range from its negative to itself.
---@param value number
---@return number, number
function valid.either_way(value) return -value, value end

--- {height, width}, or one number for both.
valid.size = valid.pair(valid.integer(1), valid.twice)

--- The name of a built-in or a defined type.
---@type moondog.Validator
valid.type_name = {
  type = "string",
  check = function(value, who)
    if type(value) ~= "string" then return nil, 'the name of a type, such as "Image"' end
    if core.type_names[value] then return value end
    args.fail(who, "%s", names.unknown("type", value, names.sorted(core.type_names)))
  end,
}

--- An `element`, or a table of them by type name with `others` for the rest; `false` in it stands for None.
---@param element moondog.Validator
---@return moondog.Validator
function valid.by_type(element)
  return {
    type = ("%s|table<string, %s|false>"):format(element.type, element.type),
    check = function(value, who)
      if type(value) ~= "table" or type(next(value)) ~= "string" then return element.check(value, who) end
      local by_type = {}
      for _, name in ipairs(names.sorted(value)) do
        if name ~= "others" then valid.type_name.check(name, who) end
        local kept, complaint = false, nil
        if value[name] then kept, complaint = element.check(value[name], who) end
        if complaint then return nil, ("for %s %s"):format(name, complaint) end
        by_type[name] = kept
      end
      return by_type
    end,
  }
end

return valid
