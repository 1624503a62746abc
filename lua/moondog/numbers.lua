-- Rounding as Python does it, since sizes must come out as torchvision's.
local numbers = {}

--- To the nearest integer, and halves to the even one.
---@param value number
---@return integer
function numbers.round(value)
  local rounded = math.floor(value + 0.5)
  return rounded - value == 0.5 and rounded % 2 == 1 and rounded - 1 or rounded
end

--- Towards zero.
---@param value number
---@return integer
function numbers.truncate(value) return value < 0 and math.ceil(value) or math.floor(value) end

return numbers
