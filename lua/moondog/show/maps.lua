-- Turns dense maps and optical flow into colours, since their values are none.
local core = require "moondog.core"

local tensors = core.tensor_functions

local maps = {}

-- From the least value to the greatest. Each is lighter than the one before, and none is the black of a hole.
local RAMP = { { 40, 25, 110 }, { 30, 115, 175 }, { 50, 190, 140 }, { 250, 235, 80 } }

---@param values moondog.Tensor
---@return moondog.Tensor
local function is_finite(values) return values:abs():lt(math.huge) end

--- Several planes, such as a heat map for each joint, are shown as their greatest value.
---@param map moondog.Tensor C x H x W
---@param is_sparse boolean
---@return moondog.Tensor picture, string legend
local function paint_values(map, is_sparse)
  local plane = map:amax(1) --[[@as moondog.Tensor]]
  local known = is_sparse and is_finite(plane) & plane:ne(0) or is_finite(plane)
  local values = plane[known]
  local least, greatest = 0, 0
  if #values > 0 then least, greatest = values:min(), values:max() end
  local position = (tensors.where(known, plane, least) - least) * ((#RAMP - 1) / math.max(greatest - least, 1e-30))
  local picture = tensors.zeros { 3, 1, 1 }
  for i, colour in ipairs(RAMP) do
    picture = picture + (1 - (position - (i - 1)):abs()):clamp(0, 1) * core.tensor(colour):reshape { 3, 1, 1 }
  end
  return picture * known, ("%.4g to %.4g"):format(least, greatest)
end

--- Still pixels are white, and the fastest have a full colour: red to the right, and cyan to the left.
---@param flow moondog.Tensor 2 x H x W
---@return moondog.Tensor picture, string legend
local function paint_vectors(flow)
  local known = is_finite(flow[1]) & is_finite(flow[2])
  local x, y = tensors.where(known, flow[1], 0), tensors.where(known, flow[2], 0)
  local speed = (x * x + y * y):sqrt()
  local fastest, channels = speed:max(), {}
  for channel = 1, 3 do
    local angle = (channel - 1) * 2 * math.pi / 3
    local against = (speed - x * math.cos(angle) - y * math.sin(angle)) / math.max(1.5 * fastest, 1e-30)
    channels[channel] = (1 - against):clamp(0, 1) * 255 * known
  end
  return tensors.stack(channels), ("up to %.3g px"):format(fastest)
end

--- One picture for a map, or one for each of a batch or clip of them.
---@param leaf moondog.Tensor a DenseMap or OpticalFlow
---@param most integer
---@return { picture: moondog.Tensor, legend: string }[]
function maps.paint(leaf, most)
  if leaf:numel() == 0 then return {} end
  local shape, painted = leaf.shape, {}
  local frames = leaf:as_tensor():reshape { -1, shape[#shape - 2] or 1, shape[#shape - 1], shape[#shape] }
  for i = 1, math.min(#frames, most) do
    local frame = frames[i]:to("float32")
    local picture, legend
    if core.traits.vectors[core.type(leaf)] then
      picture, legend = paint_vectors(frame)
    else
      picture, legend = paint_values(frame, leaf.sparse)
    end
    painted[i] = { picture = picture:round():to("uint8"), legend = legend }
  end
  return painted
end

return maps
