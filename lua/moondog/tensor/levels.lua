-- For transforms that compute with brightness: shares of white as a picture's own values, and back.
local core = require "moondog.core"

local levels = {}

--- The number of channels that are not alpha.
---@param picture moondog.Tensor
---@return integer
function levels.colour_count(picture)
  return (picture.ndim < 3 and 1 or picture:size(-3)) - (picture.alpha and 1 or 0)
end

---@param level number|number[]
---@param channel integer
---@return number
local function of_channel(level, channel) return type(level) == "table" and level[channel] or level --[[@as number]] end

--- Whether the channels are bands, which like gray have no hue or saturation.
---@param picture moondog.Tensor
---@return boolean
function levels.has_bands(picture)
  local count = levels.colour_count(picture)
  return count ~= 1 and count ~= 3
end

local DIM_WHITE = 1 << 14
local has_looked = false

--- Scans of 12 bits come in files of 16, which do not say so. For steps that would be far off on those, this looks
--- at the first picture of 16 bits whose range is not stated.
---@param who string
---@param picture moondog.Tensor
function levels.warn_if_dim(who, picture)
  if has_looked or picture.dtype ~= "uint16" or picture.range[2] ~= 65535 then return end
  has_looked = true
  local greatest = picture:max()
  if greatest == 0 or greatest >= DIM_WHITE then return end
  local message = ("moondog: warning: %s takes 65535 for white, and this picture reaches only %d. If it has fewer "
    .. "bits, say so: --range 0,4095 for a data set, or md.Image(t, { range = { 0, 4095 } })"):format(who, greatest)
  if io and io.stderr then io.stderr:write(message, "\n") else warn(message) end -- the sandbox has only its log
end

--- An opaque colour, given in levels of 255, in a picture's range. Each has one value, or one for each channel.
---@param who string
---@param picture moondog.Tensor
---@param colour number[]
---@return number[]
function levels.fill(who, picture, colour)
  levels.warn_if_dim(who, picture)
  local black, white = table.unpack((core.require_range(who, picture)))
  local colours, values = levels.colour_count(picture), {}
  for c = 1, (picture.alpha or colour[2] or type(white) == "table") and picture:size(-3) or 1 do
    local share = c > colours and 1 or (colour[c] or colour[1]) / 255
    local value = of_channel(black, c) + (of_channel(white, c) - of_channel(black, c)) * share
    values[c] = picture:is_floating_point() and value or math.floor(value + 0.5)
  end
  return values
end

--- A colour, given as shares of white, in a picture's own values: one for each channel but alpha.
---@param who string
---@param picture moondog.Tensor
---@param red number
---@param green number
---@param blue number
---@return number[]
function levels.colour(who, picture, red, green, blue)
  local black, white = table.unpack((core.require_range(who, picture)))
  local count, values = levels.colour_count(picture), {}
  local luma = red == green and green == blue and red or 0.299 * red + 0.587 * green + 0.114 * blue
  for c = 1, count do
    local share = count == 3 and select(c, red, green, blue) or luma
    local value = of_channel(black, c) + (of_channel(white, c) - of_channel(black, c)) * share
    values[c] = picture:is_floating_point() and value or math.floor(value + 0.5)
  end
  return values
end

--- Black, and the distance to white, as tensors that broadcast over the picture.
---@param who string
---@param picture moondog.Tensor
---@return moondog.Tensor black, moondog.Tensor span
local function scale_of(who, picture)
  local range = core.require_range(who, picture)
  local black, white = core.tensor(range, { dtype = "float64" }):reshape(2, -1, 1, 1):unbind()
  return black, white - black
end

--- The mean brightness of the colours, as a share of white.
---@param who string
---@param picture moondog.Tensor
---@return number
function levels.mean(who, picture)
  local black, span = scale_of(who, picture)
  local channels = picture.ndim < 3 and 1 or picture:size(-3)
  local planes = picture:as_tensor():reshape(-1, channels, picture:size(-2) * picture:size(-1))
  local shares = (planes:double():mean { 1, 3 } - black:flatten()) / span:flatten()
  return shares:narrow(1, 1, levels.colour_count(picture)):mean() --[[@as number]]
end

--- uint8 levels in the dtype and range of `picture`.
---@param who string
---@param bytes moondog.Tensor
---@param picture moondog.Tensor
---@return moondog.Tensor
function levels.like(who, bytes, picture)
  if picture.dtype == "uint8" then return bytes end
  local black, span = scale_of(who, picture)
  return (bytes:double() / 255 * span + black):to(picture.dtype)
end

return levels
