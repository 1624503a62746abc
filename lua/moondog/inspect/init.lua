-- Values as text for people: tensors, samples and pipelines.
local core = require "moondog.core"
local steps = require "moondog.pipeline.steps"
local transform = require "moondog.pipeline.transform"

local inspect = {}

local MOST_ELEMENTS, MOST_ROWS, MOST_COLUMNS = 200, 12, 24
local MOST_ITEMS, MOST_FIELDS, DEEPEST, LINE = 40, 200, 5, 100

---@param value number|boolean
---@return string
function inspect.number(value)
  if math.type(value) ~= "float" then return tostring(value) end
  return value ~= value and "nan" or ("%.6g"):format(value)
end

--- The type, dtype, shape and metadata.
---@param tensor moondog.Tensor
---@return string
function inspect.heading(tensor)
  local words = { core.describe(tensor) }
  if core.type(tensor) == "Polygons" then
    words[1] = ("Polygons %s of %d objects, %d vertices"):format(tensor.dtype, #tensor, tensor.shape[1])
  end
  words[#words + 1] = tensor.format
  words[#words + 1] = tensor.canvas_size and ("on %dx%d"):format(table.unpack(tensor.canvas_size))
  if tensor.clamping_mode and tensor.clamping_mode ~= "soft" then
    words[#words + 1] = "clamping " .. tensor.clamping_mode
  end
  if tensor.semantic and tensor.ndim > 2 then words[#words + 1] = "semantic" end
  if tensor.sparse then words[#words + 1] = "sparse" end
  return table.concat(words, " ")
end

---@param values moondog.Tensor not empty
---@param is_mask boolean
---@return string
local function statistics(values, is_mask)
  if values.dtype == "bool" then return ("%d true"):format(values:sum()) end
  local ids = is_mask and not values:is_floating_point() and values:unique()
  if ids and #ids <= MOST_ROWS then return ("values {%s}"):format(table.concat(ids:tolist(), ", ")) end
  local finite = values:isfinite()
  local broken = values:numel() - finite:sum()
  if broken == values:numel() then return "no finite value" end
  if broken > 0 then values = values[finite] end
  local warning = broken > 0 and (", %d not finite"):format(broken) or ""
  return ("%s to %s, mean %.4g%s"):format(inspect.number(values:min() --[[@as number]]),
    inspect.number(values:max() --[[@as number]]), values:mean(), warning)
end

---@param list any nested lists, or an element
---@param width integer of an element
---@param indent string
---@return string
local function rows_text(list, width, indent)
  if type(list) ~= "table" then
    local text = inspect.number(list)
    return (" "):rep(width - #text) .. text
  end
  local parts = {}
  for i, element in ipairs(list) do parts[i] = rows_text(element, width, indent .. " ") end
  return "{" .. table.concat(parts, type(list[1]) == "table" and ",\n " .. indent or ", ") .. "}"
end

--- The heading, and then the values if they are few, else their range.
---@param tensor moondog.Tensor
---@return string
function inspect.tensor(tensor)
  local heading, count = inspect.heading(tensor), tensor:numel()
  if count == 0 or core.type(tensor) == "Polygons" then return heading end
  local values = core.peek(tensor)
  local columns = tensor.shape[tensor.ndim] or 1
  if count > MOST_ELEMENTS or columns > MOST_COLUMNS or count // columns > 2 * MOST_ROWS then
    return heading .. ", " .. statistics(values, core.type(tensor) == "Mask")
  end
  if count == columns then return heading .. " " .. rows_text(values:tolist(), 0, "") end
  local width = 0
  for _, element in ipairs(values:flatten()) do width = math.max(width, #inspect.number(element)) end
  return heading .. "\n" .. rows_text(values:tolist(), width, "")
end

---@param key any
---@return string
local function key_text(key)
  return type(key) == "string" and key:find("^[%a_][%w_]*$") and key or "[" .. inspect.literal(key) .. "]"
end

--- The list part of a table and then its other keys in order, each as text. A long table is cut short.
---@param value table
---@param text_of fun(element: any): string
---@return string[]
local function entries(value, text_of)
  local parts, keys, length = {}, {}, 0
  while rawget(value, length + 1) ~= nil do length = length + 1 end
  for i = 1, math.min(length, MOST_ITEMS) do parts[i] = text_of(rawget(value, i)) end
  if length > MOST_ITEMS then parts[#parts + 1] = ("... %d more"):format(length - MOST_ITEMS) end
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then keys[#keys + 1] = key end
  end
  table.sort(keys, function(a, b)
    if type(a) ~= type(b) then return type(a) < type(b) end
    if type(a) == "number" then return a < b end
    return tostring(a) < tostring(b)
  end)
  for i = 1, math.min(#keys, MOST_FIELDS) do
    parts[#parts + 1] = key_text(keys[i]) .. " = " .. text_of(rawget(value, keys[i]))
  end
  if #keys > MOST_FIELDS then parts[#parts + 1] = ("... %d more"):format(#keys - MOST_FIELDS) end
  return parts
end

---@param parts string[]
---@return string
local function braced(parts) return #parts == 0 and "{}" or "{ " .. table.concat(parts, ", ") .. " }" end

--- On one line if they fit, and else each on its own.
---@param parts string[]
---@return string
local function block(parts)
  local line = braced(parts)
  if #line <= LINE and not line:find("\n") then return line end
  return "{\n  " .. table.concat(parts, ",\n"):gsub("\n", "\n  ") .. ",\n}"
end

--- A value on one line, as Lua source where that can be done.
---@param value any
---@param depth? integer
---@return string
function inspect.literal(value, depth)
  if type(value) == "string" then return (("%q"):format(value):gsub("\n", "n")) end
  if type(value) == "number" then return inspect.number(value) end
  if core.type(value) then return core.describe(value) end
  if type(value) ~= "table" then return type(value) == "function" and "function" or tostring(value) end
  if transform.spec_of(value) then return transform.spec_of(value).name .. "(...)" end
  if depth == DEEPEST then return "{ ... }" end
  return braced(entries(value, function(element) return inspect.literal(element, (depth or 0) + 1) end))
end

--- A table's contents on one line.
---@param value table
---@return string
function inspect.fields(value) return table.concat(entries(value, inspect.literal), ", ") end

--- A transform as it might be written, without the arguments that have their defaults.
---@param instance table
---@return string
function inspect.transform(instance)
  local spec, parts = transform.spec_of(instance) --[[@as moondog.TransformSpec]], {}
  local is_container = spec.call and instance.steps
  for i, step in ipairs(is_container or {}) do
    parts[i] = transform.spec_of(step.callable) and inspect.transform(step.callable)
      or ("<%s>"):format(steps.short_name(step))
  end
  for _, declaration in ipairs(spec.args or {}) do
    local name, value = declaration[1], instance[declaration[1]]
    local text = transform.spec_of(value) and inspect.transform(value) or inspect.literal(value)
    local is_told = is_container and name == "transforms" or text == inspect.literal(declaration.default)
    if value ~= nil and not is_told then parts[#parts + 1] = name .. " = " .. text end
  end
  if not spec.args and spec.custom then parts = entries(instance, inspect.literal) end
  return #parts == 0 and spec.name .. "()" or spec.name .. " " .. block(parts)
end

--- Any value, as the REPL prints it.
---@param value any
---@param around? table<table, boolean> the tables that it is within
---@return string
function inspect.value(value, around)
  if type(value) == "string" and around then return inspect.literal(value) end
  local class = getmetatable(value)
  if type(value) ~= "table" or type(class) == "table" and rawget(class, "__tostring") then return tostring(value) end
  around = around or {}
  if around[value] then return "<a table that it is within>" end
  if #around == DEEPEST then return "{ ... }" end
  around[value], around[#around + 1] = true, true
  local parts = entries(value, function(element) return inspect.value(element, around) end)
  around[value], around[#around] = nil, nil
  return block(parts)
end

--- Rows of cells under a row of headings. A column with nothing under its heading is left out.
---@param rows string[][]
---@param right? table<integer, boolean> the columns that are set to the right
---@return string
function inspect.columns(rows, right)
  local widths, used, lines = {}, {}, {}
  local function width(cell) return utf8.len(cell) or #cell end
  for r, row in ipairs(rows) do
    for c, cell in ipairs(row) do
      widths[c], used[c] = math.max(widths[c] or 0, width(cell)), used[c] or r > 1 and cell ~= ""
    end
  end
  for r, row in ipairs(rows) do
    local cells = {}
    for c, cell in ipairs(row) do
      local padding = (" "):rep(widths[c] - width(cell))
      if used[c] then cells[#cells + 1] = right and right[c] and padding .. cell or cell .. padding end
    end
    lines[r] = table.concat(cells, "  "):match("^(.*%S)") or ""
  end
  return table.concat(lines, "\n")
end

--- Words in as many columns as fit, from the top down.
---@param words string[]
---@param width integer
---@return string
function inspect.grid(words, width)
  local longest, lines = 0, {}
  for _, word in ipairs(words) do longest = math.max(longest, #word + 2) end
  local height = math.ceil(#words / math.max(width // math.max(longest, 1), 1))
  for i, word in ipairs(words) do
    local row = (i - 1) % height + 1
    lines[row] = (lines[row] or "") .. word .. (words[i + height] and (" "):rep(longest - #word) or "")
  end
  return table.concat(lines, "\n")
end

return inspect
