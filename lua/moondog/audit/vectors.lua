-- Whether a user's code has moved optical flow as if it were a picture, so that its vectors point as they did.
local project = require("moondog.sample.matrices").project

local vectors = {}

local GRID = 8 -- vectors are compared at this many places along each side
local LEAST_CHANGE = 0.5 -- in pixels; a vector that should change less tells nothing

--- The vector at a point, in the first frame. Gives nothing off the canvas.
---@param flow moondog.Tensor
---@param x number
---@param y number
---@return number? u, number? v
local function vector_at(flow, x, y)
  if not (x >= 0 and x < flow:size(-1) and y >= 0 and y < flow:size(-2)) then return end
  local pair = flow:narrow(-1, math.floor(x) + 1, 1):narrow(-2, math.floor(y) + 1, 1):flatten()
  return pair[1], pair[2]
end

---@param flow moondog.Tensor
---@return boolean
function vectors.can_read(flow)
  return flow.ndim >= 3 and flow:size(-3) == 2 and flow:is_floating_point() and flow.device == "cpu"
end

--- Gives a fault if most of the vectors that the picture's move should have changed are as they were.
---@param matrix number[] of that move
---@param given moondog.Tensor
---@param made moondog.Tensor
---@param path string of `made`
---@return moondog.PartingFault?
function vectors.find_unturned(matrix, given, made, path)
  local telling, unturned = 0, 0
  for place = 0, GRID * GRID - 1 do
    local x = (place % GRID + 0.5) * given:size(-1) // GRID + 0.5
    local y = (place // GRID + 0.5) * given:size(-2) // GRID + 0.5
    local new_x, new_y = project(matrix, x, y)
    local u, v = vector_at(given, x, y)
    local new_u, new_v = vector_at(made, new_x, new_y)
    if u and v and new_u and new_v then
      local end_x, end_y = project(matrix, x + u, y + v)
      local change = ((end_x - new_x - u) ^ 2 + (end_y - new_y - v) ^ 2) ^ 0.5
      if change > LEAST_CHANGE then
        telling = telling + 1
        unturned = unturned + (((new_u - u) ^ 2 + (new_v - v) ^ 2) ^ 0.5 < change / 4 and 1 or 0)
      end
    end
  end
  if unturned < GRID or unturned <= telling / 2 then return nil end
  return {
    size = unturned / telling,
    message = ("moves the picture, and leaves the vectors of the flow in %s as they were. F and T mirror, turn and "
      .. "scale those of an md.OpticalFlow"):format(path),
  }
end

return vectors
