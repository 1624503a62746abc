-- Values as text for people: tensors, samples and pipelines.
local core = require "moondog.core"

local inspect = {}

local MOST_ELEMENTS, MOST_ROWS, MOST_COLUMNS = 200, 12, 24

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
  return ("%s to %s, mean %.4g%s"):format(inspect.number(values:min() --[[@as number]]),
    inspect.number(values:max() --[[@as number]]), values:mean(), broken > 0 and (", %d not finite"):format(broken) or "")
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

return inspect
