-- Linear algebra across the channels of a frame, which is C x H x W. Matrices are lists of rows.
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"

local tensors = core.tensor_functions

local channels = {}

-- Arithmetic on so many channels is fused. For more, one product of matrices costs less than a step for each pair.
local MOST_FUSED = 4

--- How many values a draw for each colour needs, so that it serves all these pictures.
---@param pictures moondog.Tensor[]
---@return integer
function channels.most_colours(pictures)
  local most = 1
  for _, picture in ipairs(pictures) do most = math.max(most, levels.colour_count(picture)) end
  return most
end

--- A value for each channel, which broadcasts over a frame.
---@param values number[]
---@return moondog.Tensor
function channels.column(values) return core.tensor(values, { dtype = "float32" }):reshape(-1, 1, 1) end

---@param frame moondog.Tensor
---@param fn fun(plane: moondog.Tensor, channel: integer): moondog.Tensor
---@return moondog.Tensor
function channels.map(frame, fn)
  local planes = {}
  for c = 1, #frame do planes[c] = fn(frame[c], c) end
  return tensors.stack(planes)
end

--- Gives a channel for each row of `matrix`: the sum of the frame's channels with those weights.
---@param frame moondog.Tensor of float32
---@param matrix number[][]
---@return moondog.Tensor
function channels.mix(frame, matrix)
  if #frame > MOST_FUSED then
    local mixed = core.tensor(matrix, { dtype = "float32" }):matmul(frame:flatten(2))
    return core.wrap(mixed:reshape(#matrix, frame:size(2), frame:size(3)), frame)
  end
  local planes = {}
  for row, weights in ipairs(matrix) do
    planes[row] = frame[1] * weights[1]
    for c = 2, #frame do planes[row] = planes[row] + frame[c] * weights[c] end
  end
  return tensors.stack(planes)
end

---@param centred moondog.Tensor
---@return number[][]
local function covariance_of(centred)
  if #centred > MOST_FUSED then
    local rows = centred:flatten(2)
    return (rows:matmul(rows:t()) / rows:size(2)):tolist()
  end
  local covariance = {}
  for i = 1, #centred do
    covariance[i] = {}
    for j = 1, i do
      covariance[i][j] = (centred[i] * centred[j]):mean()
      covariance[j][i] = covariance[i][j]
    end
  end
  return covariance
end

---@param a number[]
---@param b number[]
---@param cosine number
---@param sine number
local function rotate(a, b, cosine, sine)
  for k = 1, #a do a[k], b[k] = cosine * a[k] - sine * b[k], sine * a[k] + cosine * b[k] end
end

--- Jacobi's method: turns a symmetric matrix in one plane after another, until only its diagonal is left.
---@param matrix number[][] its diagonal becomes the eigenvalues
---@return number[][] eigenvectors
local function diagonalize(matrix)
  local vectors, trace = tensors.eye(#matrix):tolist(), 0
  for i, row in ipairs(matrix) do trace = trace + row[i] end
  repeat
    local has_turned = false
    for i = 1, #matrix do
      for j = i + 1, #matrix do
        if math.abs(matrix[i][j]) > 1e-9 * trace then
          local angle = math.atan(2 * matrix[i][j] / (matrix[j][j] - matrix[i][i])) / 2
          local cosine, sine = math.cos(angle), math.sin(angle)
          rotate(vectors[i], vectors[j], cosine, sine)
          rotate(matrix[i], matrix[j], cosine, sine)
          for _, row in ipairs(matrix) do
            row[i], row[j] = cosine * row[i] - sine * row[j], sine * row[i] + cosine * row[j]
          end
          has_turned = true
        end
      end
    end
  until not has_turned
  return vectors
end

--- The principal axes of a frame's colours, by falling variance. Each has a length of 1, and points towards white.
---@param frame moondog.Tensor of float32
---@return number[][] axes, number[] variances, moondog.Tensor mean
function channels.principal_axes(frame)
  local mean = frame:mean({ 2, 3 }, true) --[[@as moondog.Tensor]]
  local covariance = covariance_of(frame - mean)
  local axes, variance_of, variances = diagonalize(covariance), {}, {}
  for i, axis in ipairs(axes) do
    local sum = 0
    for _, weight in ipairs(axis) do sum = sum + weight end
    for c = 1, sum < 0 and #axis or 0 do axis[c] = -axis[c] end
    variance_of[axis] = covariance[i][i] > 0 and covariance[i][i] or 0
  end
  table.sort(axes, function(a, b) return variance_of[a] > variance_of[b] end)
  for i, axis in ipairs(axes) do variances[i] = variance_of[axis] end
  return axes, variances, mean
end

return channels
