-- Lua values as JSON.
local names = require "moondog.args.names"

local json = {}

local DEEPEST = 16

---@param value table
---@return boolean
local function is_list(value)
  local count = 0
  for _ in next, value do count = count + 1 end
  for i = 1, count do
    if value[i] == nil then return false end
  end
  return true
end

--- Whether reading the value back from JSON gives the same.
---@param value any
---@param depth? integer
---@return boolean
function json.holds(value, depth)
  local kind = type(value)
  if kind == "number" then return value > -math.huge and value < math.huge end
  if kind == "string" then return utf8.len(value) ~= nil end
  if kind ~= "table" then return kind == "boolean" end
  if getmetatable(value) or depth == DEEPEST then return false end
  local listed = is_list(value)
  for key, element in next, value do
    if not (listed or type(key) == "string" and json.holds(key)) then return false end
    if not json.holds(element, (depth or 0) + 1) then return false end
  end
  return true
end

---@param text string
---@return string
local function quote(text)
  if not utf8.len(text) then text = text:gsub("[\128-\255]", "?") end
  text = text:gsub('["\\]', "\\%0"):gsub("[\0-\31]", function(byte) return ("\\u%04x"):format(byte:byte()) end)
  return '"' .. text .. '"'
end

--- As short as it can be and stay the same float.
---@param number number
---@return string
local function float_text(number)
  local text = ("%.15g"):format(number)
  if tonumber(text) ~= number then text = ("%.17g"):format(number) end
  text = text:gsub(",", ".") -- a host may have set a locale
  return text:find("[.e]") and text or text .. ".0"
end

--- On one line, with keys in order.
---@param value any
---@return string
function json.encode(value)
  if type(value) == "string" then return quote(value) end
  if math.type(value) == "float" then return float_text(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  if is_list(value) then
    for i, element in ipairs(value) do parts[i] = json.encode(element) end
    return "[" .. table.concat(parts, ", ") .. "]"
  end
  for i, key in ipairs(names.sorted(value)) do parts[i] = quote(key) .. ": " .. json.encode(value[key]) end
  return "{" .. table.concat(parts, ", ") .. "}"
end

return json
