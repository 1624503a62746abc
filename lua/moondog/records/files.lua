-- Reads text, JSON and XML. A byte-order mark and UTF-16 are taken care of, and an error names the line.
local fault = require("moondog.records.faults").public
local native = require("moondog.core").records
local path = require("moondog.records.paths").public

---@class moondog.Element
---@field tag string
---@field attributes table<string, string>
---@field text string
---@field line integer
---@field [integer] moondog.Element

local public = {}

---@param file string
---@return string
function public.read_text(file)
  local text = native.read_text(path.full_path(file))
  local is_valid, position = utf8.len(text)
  if not is_valid then
    local _, breaks = text:sub(1, position):gsub("\n", "")
    fault.fail(("%s:%d"):format(file, breaks + 1), "is not UTF-8 text; save the file as UTF-8")
  end
  return text
end

--- `for line, where in read_lines(file) do`. Lines come trimmed, and empty ones are passed over.
---@param file string
---@return fun(): string?, string?, integer?
function public.read_lines(file)
  local lines, number = (public.read_text(file):gsub("\r\n?", "\n") .. "\n"):gmatch("[ \t]*([^\n]*)\n"), 0
  return function()
    for line in lines do
      number = number + 1
      if line ~= "" then return line:match("^.*[^ \t]"), file .. ":" .. number, number end
    end
  end
end

--- Null leaves an object's member out, and is false in a list.
---@param file string
---@return any
function public.read_json(file) return native.parse_json(public.read_text(file), path.full_path(file)) end

---@param text string
---@param where? string a file, or "FILE:LINE", for the message
---@return any
function public.parse_json(text, where)
  local file, line = (where or "text"):match("^(.*):(%d+)$")
  return native.parse_json(text, path.full_path(file or where or "text"), math.tointeger(line or 1) - 1)
end

--- The value on each line, and where each stands.
---@param file string
---@return any[] values
---@return string[] places
function public.read_jsonl(file)
  local values, places = {}, {}
  for line, where in public.read_lines(file) do
    values[#values + 1], places[#places + 1] = public.parse_json(line, where), where
  end
  return values, places
end

--- The root element. Each is the list of its children.
---@param file string
---@return moondog.Element
function public.read_xml(file)
  local full = path.full_path(file)
  return native.parse_xml(native.read_text(full), full) -- it may declare another encoding
end

--- The first element below `element` that each of the tags leads to in turn.
---@param element? moondog.Element
---@param tag string
---@param ... string
---@return moondog.Element?
function public.child(element, tag, ...)
  for _, child in ipairs(element or {}) do
    if child.tag == tag and ... then return public.child(child, ...) end
    if child.tag == tag then return child end
  end
end

return { public = public }
