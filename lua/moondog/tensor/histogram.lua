-- Histograms of uint8 values, as lists from 0 to 255 that `t:map` can look levels up in.
local histogram = {}

--- For each level, how many of the values are at most that. The list also has a 0 at -1.
---@param values moondog.Tensor
---@param ignored? integer a level that is not counted
---@return table<integer, integer>
function histogram.cumulative(values, ignored)
  local counts, up_to = values:flatten():bincount(256):tolist(), { [-1] = 0 }
  for level = 0, 255 do up_to[level] = up_to[level - 1] + (level == ignored and 0 or counts[level + 1]) end
  return up_to
end

--- The first level from each end with which `count` values are reached, and at least one. Without values they cross.
---@param up_to table<integer, integer> from `histogram.cumulative`
---@param count number
---@return integer low, integer high
function histogram.bounds(up_to, count)
  local low, high, least = 0, 255, math.max(count, 1)
  while low < 255 and up_to[low] < least do low = low + 1 end
  while high > 0 and up_to[255] - up_to[high - 1] < least do high = high - 1 end
  return low, high
end

return histogram
