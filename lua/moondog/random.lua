-- Draws for transforms, all from the interpreter's stream.
local core = require "moondog.core"

local draw = core.random

local random = {}

--- From `low` to `high`, both included.
---@type fun(low: integer, high: integer): integer
random.integer = draw

---@type fun(): number
random.normal = core.normal

--- For a step that makes many values from one draw. A float holds it exactly.
---@return integer
function random.seed() return draw(0, 1 << 52) end

---@param p number
---@return boolean
function random.chance(p) return draw() < p end

---@param low number
---@param high number
---@return number
function random.uniform(low, high) return low + (high - low) * draw() end

---@param range number[]
---@return number
function random.within(range) return random.uniform(range[1], range[2]) end

--- Uniform in the logarithm, as suits a ratio.
---@param range number[]
---@return number
function random.log_within(range) return math.exp(random.uniform(math.log(range[1]), math.log(range[2]))) end

---@param count integer
---@return integer[]
function random.permutation(count)
  local order = {}
  for i = 1, count do
    local slot = draw(1, i)
    order[i] = order[slot]
    order[slot] = i
  end
  return order
end

--- A position in `weights`, each as likely as its weight.
---@param weights number[]
---@return integer
function random.weighted(weights)
  local total, last = 0, 1
  for i, weight in ipairs(weights) do
    total = total + weight
    if weight > 0 then last = i end
  end
  local left = draw() * total
  for i, weight in ipairs(weights) do
    left = left - weight
    if left < 0 then return i end
  end
  return last
end

return random
