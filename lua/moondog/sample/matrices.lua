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

return matrices
