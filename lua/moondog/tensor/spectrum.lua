-- The lowest frequencies of frames. There are so few that products with tables of cosines and sines take the place of
-- a fast Fourier transform. Real values have the same amplitude at opposite frequencies, so half of them are left out.
local core = require "moondog.core"

local tensors = core.tensor_functions

local spectrum = {}

---@class moondog.Waves
---@field down moondog.Tensor U x 1: the frequencies along a column, in cycles a picture
---@field across moondog.Tensor 1 x V: those along a row, none of which is negative
---@field column_cosines moondog.Tensor U x H
---@field column_sines moondog.Tensor U x H
---@field row_waves moondog.Tensor W x 2V: the cosines, and then the sines

--- The waves of up to `highest` cycles each way.
---@param height integer
---@param width integer
---@param highest integer
---@return moondog.Waves
function spectrum.waves(height, width, highest)
  local function series(first, last) return tensors.arange(first, last + 1, 1, "float64") end
  local down, across = series(-highest, highest):unsqueeze(2), series(0, highest):unsqueeze(1)
  local in_column = down * series(0, height - 1) * (2 * math.pi / height)
  local in_row = series(0, width - 1):unsqueeze(2) * across * (2 * math.pi / width)
  return {
    down = down, across = across, column_cosines = in_column:cos(), column_sines = in_column:sin(),
    row_waves = tensors.cat({ in_row:cos(), in_row:sin() }, 2),
  }
end

--- How strong each wave is in a frame, and how far it is shifted: C x U x V.
---@param waves moondog.Waves
---@param frame moondog.Tensor
---@return moondog.Tensor amplitude, moondog.Tensor phase
function spectrum.analyse(waves, frame)
  local cosines, sines = waves.column_cosines, waves.column_sines
  local even, odd = frame:matmul(waves.row_waves):chunk(2, -1)
  local real, imaginary = cosines:matmul(even) - sines:matmul(odd), sines:matmul(even) + cosines:matmul(odd)
  return real:hypot(imaginary), imaginary:atan2(real)
end

--- The float32 frame that consists of these waves and their opposites.
---@param waves moondog.Waves
---@param amplitude moondog.Tensor
---@param phase moondog.Tensor
---@return moondog.Tensor
function spectrum.synthesize(waves, amplitude, phase)
  local cosines, sines = waves.column_cosines:t(), waves.column_sines:t()
  amplitude = amplitude * (waves.across:sign() + 1) / (#cosines * #waves.row_waves)
  local real, imaginary = amplitude * phase:cos(), amplitude * phase:sin()
  local even, odd = cosines:matmul(real) + sines:matmul(imaginary), cosines:matmul(imaginary) - sines:matmul(real)
  return tensors.cat({ even, odd }, -1):matmul(waves.row_waves:t()):float()
end

return spectrum
