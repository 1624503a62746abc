-- Writes values and calls as Lua that a person would have written.

--- A call of a constructor, as `calls.make` gives it.
---@class moondog.Call
---@field name string with its prefix
---@field positional any[]
---@field named { [1]: string, [2]: any }[] in the order of the parameters
---@field steps? moondog.Call[] of a container
---@field note? string a comment for the line above
---@field made? any what the call gives

local printer = {}

local WIDTH, INDENT = 120, "  "
local Call, Word = {}, {}

local KEYWORDS = require("moondog.args.names").set {
  "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in", "local", "nil", "not",
  "or", "repeat", "return", "then", "true", "until", "while",
}

---@param call moondog.Call
---@return moondog.Call
function printer.call(call) return setmetatable(call, Call) end

---@param value any
---@return boolean
function printer.is_call(value) return getmetatable(value) == Call end

--- A name of ours that is written as it is, such as A.INTER_CUBIC.
---@param text string
---@return table
function printer.word(text) return setmetatable({ text = text }, Word) end

--- The number with the fewest digits near `value` that `accepts` takes, or else `value`.
---@param value number
---@param accepts fun(candidate: number): boolean
---@return number
function printer.shortest(value, accepts)
  for digits = 1, 17 do
    local candidate = tonumber(("%%.%dg"):format(digits):format(value))
    if candidate and accepts(candidate) then return candidate end
  end
  return value
end

--- Reads back as exactly that number. A third is written as a fraction.
---@param value number
---@return string
function printer.number(value)
  if value ~= value then return "0 / 0" end
  if math.abs(value) == math.huge then return value > 0 and "math.huge" or "-math.huge" end
  if math.type(value) == "integer" or value % 1 == 0 and math.abs(value) < 1e15 then return ("%d"):format(value) end
  local text
  for digits = 1, 17 do
    text = ("%%.%dg"):format(digits):format(value)
    if tonumber(text) == value then break end
  end
  for denominator = 3, #text > 12 and math.abs(value) < 1000 and 360 or 0 do
    local numerator = math.floor(value * denominator + 0.5)
    if numerator / denominator == value then return ("%d / %d"):format(numerator, denominator) end
  end
  return (text:gsub("e([+-])0", "e%1"))
end

--- On one line, and as UTF-8 whatever its bytes are.
---@param text string
---@return string
local function quoted(text)
  local special = utf8.len(text) and '[\0-\31\127"\\]' or '[\0-\31\127-\255"\\]'
  local escaped = text:gsub(special, function(char)
    return char:find '["\\]' and "\\" .. char or char == "\n" and "\\n" or ("\\%03d"):format(char:byte())
  end)
  return '"' .. escaped .. '"'
end

---@param key any
---@return string
local function key_text(key)
  if type(key) ~= "string" then return ("[%s] = "):format(type(key) == "number" and printer.number(key) or key) end
  if key:find "^[A-Za-z_][A-Za-z0-9_]*$" and not KEYWORDS[key] then return key .. " = " end
  return ("[%s] = "):format(quoted(key))
end

-- ---- Layout
--
-- A piece is text, or a group: `open`, pieces with commas between them, and `close`.

---@alias moondog.Piece string|{ open: string, close: string, tall?: boolean, note?: string, [integer]: moondog.Piece }

---@param text string
---@param piece moondog.Piece
---@return moondog.Piece
local function prefixed(text, piece)
  if type(piece) == "string" then return text .. piece end
  piece.open = text .. piece.open
  return piece
end

local piece_of

---@param list any[]
---@param named { [1]: any, [2]: any }[]
---@return moondog.Piece
local function braces(list, named)
  local group = { open = "{", close = "}" }
  for _, value in ipairs(list) do group[#group + 1] = piece_of(value) end
  for _, pair in ipairs(named) do group[#group + 1] = prefixed(key_text(pair[1]), piece_of(pair[2])) end
  return group
end

---@param call moondog.Call
---@return moondog.Piece
local function piece_of_call(call)
  local positional = call.positional
  local group
  if call.steps then
    group = prefixed(call.name .. " ", braces(call.steps, call.named))
    group.tall = #call.steps > 1
  elseif #positional == 0 and call.named[1] then
    group = prefixed(call.name .. " ", braces({}, call.named))
  elseif #positional == 1 and type(positional[1]) == "table" and not getmetatable(positional[1]) then
    group = prefixed(call.name .. " ", braces(positional[1], call.named))
  else
    group = { open = call.name .. "(", close = ")" }
    for i, value in ipairs(positional) do group[i] = piece_of(value) end
    if call.named[1] then group[#group + 1] = braces({}, call.named) end
  end
  group.note = call.note
  return group
end

---@param value any
---@return moondog.Piece
function piece_of(value)
  if type(value) == "number" then return printer.number(value) end
  if type(value) == "string" then return quoted(value) end
  if type(value) ~= "table" then return tostring(value) end
  if getmetatable(value) == Word then return value.text end
  if printer.is_call(value) then return piece_of_call(value) end
  local named = {}
  for key, element in pairs(value) do
    if not (math.type(key) == "integer" and key >= 1 and key <= #value) then named[#named + 1] = { key, element } end
  end
  table.sort(named, function(a, b) return tostring(a[1]) < tostring(b[1]) end)
  return braces(value, named)
end

--- Nil for a piece that needs several lines.
---@param piece moondog.Piece
---@return string?
local function on_one_line(piece)
  if type(piece) == "string" then return piece end
  if piece.tall then return nil end
  local parts = {}
  for i, part in ipairs(piece) do
    parts[i] = not part.note and on_one_line(part)
    if not parts[i] then return nil end
  end
  local space = piece.close == "}" and parts[1] and " " or ""
  return piece.open .. space .. table.concat(parts, ", ") .. space .. piece.close
end

---@param lines string[]
---@param piece moondog.Piece
---@param indent string
---@param ending string
local function write(lines, piece, indent, ending)
  if piece.note then lines[#lines + 1] = indent .. "-- " .. piece.note end
  local text = on_one_line(piece)
  if type(piece) == "string" or text and #indent + #text + #ending <= WIDTH then
    lines[#lines + 1] = indent .. text .. ending
    return
  end
  local last = piece[#piece] --[[@as table]]
  local head = piece.close == ")" and type(last) == "table" and last.open == "{"
    and on_one_line(table.move(piece, 1, #piece - 1, 1, { open = piece.open, close = #piece > 1 and ", {" or "{" }))
  if head and #indent + #head <= WIDTH then -- the braces of the named arguments open on the line of the call
    piece = table.move(last, 1, #last, 1, { open = head, close = "})" })
  end
  lines[#lines + 1] = indent .. piece.open
  local may_join = false
  for i, part in ipairs(piece) do
    local comma = piece.close == ")" and i == #piece and "" or ","
    local is_element = type(part) == "string" and not part:find("=", 1, true)
    if may_join and is_element and #lines[#lines] + #part + 2 <= WIDTH then
      lines[#lines] = lines[#lines] .. " " .. part .. comma
    else
      write(lines, part, indent .. INDENT, comma)
    end
    may_join = is_element
  end
  lines[#lines + 1] = indent .. piece.close .. ending
end

--- The statement that returns a container, with a line for each of its steps.
---@param call moondog.Call
---@return string
function printer.returning(call)
  local lines, piece = {}, prefixed("return ", piece_of_call(call))
  piece.tall = #piece > 0
  write(lines, piece, "", "")
  return table.concat(lines, "\n") .. "\n"
end

return printer
