-- Runs a formula that is written for one frame of floats from 0 to 1 on any picture.
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"

local tensors = core.tensor_functions

local shares = {}

--- A level of each colour, as a number or a tensor that broadcasts over a frame.
---@param level number|number[]
---@param count integer
---@return number|moondog.Tensor
local function per_colour(level, count)
  if type(level) == "number" then return level end
  return core.tensor({ table.unpack(level, 1, count) }, { dtype = "float32" }):reshape(count, 1, 1)
end

--- Gives a frame's colours as float32 C x H x W, with black at 0 and white at 1. Of a clip it gives the first frame's.
---@param who string
---@param picture moondog.Tensor
---@return moondog.Tensor
function shares.of(who, picture)
  local range, count, frame = core.require_range(who, picture), levels.colour_count(picture), picture:as_tensor()
  while frame.ndim > 3 do frame = frame[1] end
  if frame.ndim < 3 then frame = frame:unsqueeze(1) end
  if picture.alpha then frame = frame:narrow(1, 1, count) end
  local black, white = per_colour(range[1], count), per_colour(range[2], count)
  if black == 0 and white == 1 then return frame:float() end
  return (black == 0 and frame:float() or frame:float() - black) / (white - black)
end

---@param who string
---@param picture moondog.Tensor one frame
---@param range table
---@param formula fun(frame: moondog.Tensor): moondog.Tensor
---@return moondog.Tensor
local function map_frame(who, picture, range, formula)
  local count = levels.colour_count(picture)
  local black, white = per_colour(range[1], count), per_colour(range[2], count)
  local values = formula(shares.of(who, picture)):as_tensor():clamp(0, 1) * (white - black)
  if black ~= 0 then values = values + black end
  values = (picture:is_floating_point() and values or values:round()):to(picture.dtype)
  if picture.alpha then return tensors.cat { values, picture:narrow(1, count + 1, 1) } end
  return picture.ndim < 3 and values[1] or values
end

--- Applies `formula` to `shares.of` each frame. The result is clamped, and has the picture's dtype, range and alpha.
---@param who string
---@param picture moondog.Tensor
---@param formula fun(frame: moondog.Tensor): moondog.Tensor
---@return moondog.Tensor
function shares.map(who, picture, formula)
  if picture:numel() == 0 then return picture end
  levels.warn_if_dim(who, picture)
  local range = core.require_range(who, picture)
  local function map_frames(frames)
    if frames.ndim <= 3 then return map_frame(who, core.with_range(frames, picture), range, formula) end
    local results = {}
    for i = 1, #frames do results[i] = map_frames(frames[i]) end
    return tensors.stack(results)
  end
  return core.with_range(core.wrap(map_frames(picture), picture), picture)
end

--- The same for a formula on uint8 frames, such as one of histograms. Finer pictures are rounded to 256 levels for it.
---@param who string
---@param picture moondog.Tensor
---@param formula fun(frame: moondog.Tensor): moondog.Tensor
---@return moondog.Tensor
function shares.map_bytes(who, picture, formula)
  if picture.dtype == "uint8" and picture.ndim == 3 and not picture.alpha and picture:numel() > 0 then
    return core.wrap(formula(picture:as_tensor()), picture)
  end
  return shares.map(who, picture, function(frame) return formula((frame:clamp(0, 1) * 255):round():byte()) / 255 end)
end

return shares
