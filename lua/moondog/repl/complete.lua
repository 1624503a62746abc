-- What Tab offers: variables, fields, methods, the names of arguments, and files within a string.
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local inspect = require "moondog.inspect"
local names = require "moondog.args.names"

local MOST_LISTED = 300
local KEYWORDS = { "break", "else", "elseif", "false", "function", "local", "repeat", "return", "then", "true", "until",
  "while" }
local TENSOR_FIELDS = { "shape", "ndim", "dtype", "device", "format", "canvas_size", "clamping_mode", "semantic",
  "flip_pairs" }
local PATH = "[%a_][%w_.:%[%]]*"

--- Runs no code of the user's, which could fail or never end. A metatable may offer a table as `listed`.
---@param value any
---@return table<any, any>[] the tables in which its keys are looked up, in order
local function tables_of(value)
  local tables = {}
  while #tables < 16 do
    local class = getmetatable(value)
    if type(value) == "table" then tables[#tables + 1] = value end
    if type(class) ~= "table" then break end
    value = rawget(class, "listed") or rawget(class, "__index")
    if type(value) ~= "table" then break end
  end
  return tables
end

---@param value any
---@return table<any, any>
local function members_of(value)
  local members = {}
  if core.type(value) then
    for name, method in next, core.tensor_methods do members[name] = method end
    for _, name in ipairs(TENSOR_FIELDS) do
      local exists, field = pcall(function() return value[name] end)
      if exists then members[name] = field end
    end
  end
  for _, holder in ipairs(tables_of(value)) do
    for key, member in next, names.filled(holder) do
      if members[key] == nil then members[key] = member end
    end
  end
  return members
end

---@param scope table
---@param path string such as "trace.steps[2]"
---@return any
local function resolve(scope, path)
  local value = scope
  for key in path:gmatch("[%w_]+") do value = members_of(value)[key:find("^%d+$") and tonumber(key) or key] end
  return value
end

--- Gives the code without its strings and comments, and the contents of a string that is still open.
---@param text string
---@return string, string?
local function strip_strings(text)
  local code, position = "", 1
  while true do
    local start, _, quote = text:find("([\"'])", position)
    local comment = text:find("--", position, true)
    if comment and comment < (start or math.huge) then
      code, position = code .. text:sub(position, comment - 1), text:find("\n", comment) or #text + 1
    elseif not start then
      return code .. text:sub(position)
    else
      local finish = start + 1
      while text:sub(finish, finish) ~= quote do
        if finish > #text then return code, text:sub(start + 1) end
        finish = finish + (text:sub(finish, finish) == "\\" and 2 or 1)
      end
      code, position = code .. text:sub(position, start - 1) .. '""', finish + 1
    end
  end
end

---@param console moondog.Console
---@param typed string
---@return string stem, string[] offers
local function files(console, typed)
  local folder, stem = typed:match("^(.-)([^/]*)$")
  local offers = {}
  for _, name in ipairs(console.list_folder(folder == "" and "." or folder)) do
    local is_hidden = name:find("^%.") and not stem:find("^%.")
    if not (is_hidden or name == "./" or name:find("[%c\"'\\]")) then offers[#offers + 1] = name end
  end
  return stem, offers
end

--- The parameters of the call in whose table a name is about to be written.
---@param scope table
---@param code string what comes before that name
---@return moondog.Declaration[]
local function parameters_at(scope, code)
  if not code:find("[{,]%s*$") then return {} end
  code = code:gsub("%b()", "0"):gsub("%b{}", "0")
  local callee = code:match("(" .. PATH .. ")%s*{[^({]*$") or code:match("(" .. PATH .. ")%s*%([^({]*{[^({]*$")
  local entry = callee and catalogue.find(resolve(scope, callee))
  return entry and entry.args or {}
end

---@param self moondog.Prompt
---@param code string
---@return string stem, string[] offers
local function words(self, code)
  local stem = code:match("[%w_]*$")
  local before, offers = code:sub(1, #code - #stem), {}
  local path, separator = before:match("(" .. PATH .. ")([.:])$")
  if before:find("%.%.$") then path = nil end
  if not path and before:find("[.:]$") and not before:find("%.%.$") then return stem, offers end
  local owner = self.scope
  if path then owner = resolve(self.scope, path:match(".*%.%.(.*)") or path) end
  for name, member in next, members_of(owner) do
    local is_method = type(member) == "function"
    local fits = separator == ":" and is_method or separator ~= ":" and not (is_method and core.type(owner))
    if type(name) == "string" and name:find("^[%a_][%w_]*$") and fits and (stem:find("^_") or not name:find("^_")) then
      offers[#offers + 1] = name
    end
  end
  if path then return stem, offers end
  table.move(KEYWORDS, 1, #KEYWORDS, #offers + 1, offers)
  for name in next, before:find("%S") and {} or self.commands do offers[#offers + 1] = name ~= "" and name or nil end
  local named = {}
  for _, declaration in ipairs(parameters_at(self.scope, before)) do
    if declaration[1]:sub(1, #stem) == stem then named[#named + 1] = declaration[1] .. " = " end
  end
  return stem, #named > 0 and named or offers
end

--- Gives the text to insert, or else nil and a list of what could follow.
---@param self moondog.Prompt
---@param earlier string the lines of an unfinished statement
---@param typed string the line up to the cursor
---@return string?, string?
return function(self, earlier, typed)
  if not typed:find("%S") then return "  " end -- it indents, as in pasted code
  local code, open_string = strip_strings(earlier .. typed)
  local stem, offers
  if open_string then stem, offers = files(self.console, open_string) else stem, offers = words(self, code) end
  local fitting = {}
  for _, offer in ipairs(offers) do fitting[offer] = offer:sub(1, #stem) == stem or nil end
  fitting = names.sorted(fitting)
  if #fitting == 0 then return nil end

  local first, last, shared = fitting[1], fitting[#fitting], #stem
  while shared < #first and first:byte(shared + 1) == last:byte(shared + 1) do shared = shared + 1 end
  while shared > #stem and (first:byte(shared + 1) or 0) & 0xc0 == 0x80 do shared = shared - 1 end -- whole characters
  if shared > #stem then return first:sub(#stem + 1, shared) end
  if #fitting == 1 then return nil end
  local more = #fitting > MOST_LISTED and ("\n... and %d more"):format(#fitting - MOST_LISTED) or ""
  local listed = { table.unpack(fitting, 1, math.min(#fitting, MOST_LISTED)) }
  return nil, inspect.grid(listed, self.console.columns()) .. more
end
