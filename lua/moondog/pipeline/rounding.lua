-- Rounding as Python does it, since sizes must come out as torchvision's.
local rounding = {}

--- To the nearest integer, and halves to the even one.
---@param value number
---@return integer
function rounding.round(value)
  local rounded = math.floor(value + 0.5)
  return rounded - value == 0.5 and rounded % 2 == 1 and rounded - 1 or rounded
end

--- Towards zero.
---@param value number
---@return integer
function rounding.truncate(value) return value < 0 and math.ceil(value) or math.floor(value) end

return rounding
