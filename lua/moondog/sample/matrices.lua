-- The matrix of a picture's move, as `core.move_matrix` gives it: nine numbers, row by row.
local matrices = {}

---@param matrix number[]
---@param x number
---@param y number
---@return number x, number y
---@return boolean is_in_front of the horizon, without which the two mean nothing
function matrices.project(matrix, x, y)
  local w = matrix[7] * x + matrix[8] * y + matrix[9]
  return (matrix[1] * x + matrix[2] * y + matrix[3]) / w, (matrix[4] * x + matrix[5] * y + matrix[6]) / w,
    w * matrix[9] > 0
end

--- The move that makes all the given ones in turn. Each has six numbers or nine.
---@param first number[]
---@param second? number[]
---@param ... number[]
---@return number[]
function matrices.chain(first, second, ...)
  local a = { first[1], first[2], first[3], first[4], first[5], first[6], first[7] or 0, first[8] or 0, first[9] or 1 }
  if not second then return a end
  local b, both = matrices.chain(second), {}
  for row = 0, 6, 3 do
    for column = 1, 3 do
      both[row + column] = b[row + 1] * a[column] + b[row + 2] * a[3 + column] + b[row + 3] * a[6 + column]
    end
  end
  return matrices.chain(both, ...)
end

---@param x number
---@param y number
---@return number[]
function matrices.shift(x, y) return { 1, 0, x, 0, 1, y } end

--- The upright rectangle around a moved picture. It is endless if the horizon crosses that.
---@param matrix number[] nine numbers
---@param height number
---@param width number
---@return number left, number top, number right, number bottom
function matrices.bounds(matrix, height, width)
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  for corner = 0, 3 do
    local x, y, is_in_front = matrices.project(matrix, corner % 2 * width, corner // 2 * height)
    if not is_in_front then return -math.huge, -math.huge, math.huge, math.huge end
    left, top, right, bottom = math.min(left, x), math.min(top, y), math.max(right, x), math.max(bottom, y)
  end
  return left, top, right, bottom
end

--- The move back.
---@param matrix number[] six numbers or nine
---@return number[]
function matrices.invert(matrix)
  local a, b, c, d, e, f, g, h, i = table.unpack(matrices.chain(matrix))
  local back = {
    e * i - f * h, c * h - b * i, b * f - c * e,
    f * g - d * i, a * i - c * g, c * d - a * f,
    d * h - e * g, b * g - a * h, a * e - b * d,
  }
  local determinant = a * back[1] + b * back[4] + c * back[7]
  for at = 1, 9 do back[at] = back[at] / determinant end
  return back
end

return matrices
