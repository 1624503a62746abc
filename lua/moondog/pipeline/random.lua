-- Draws for transforms, all from the interpreter's stream. A draw whose outcome is certain is passed over, since
-- `moondog run` tells preprocessing from augmentation by whether a recipe draws.
local core = require "moondog.core"

local draw, pass = core.random, core.pass_draw

local random = {}

--- From `low` to `high`, both included.
---@type fun(low: integer, high: integer): integer
random.integer = draw

---@type fun(): number
random.normal = core.normal

--- For a step that makes many values from one draw. A float holds it exactly.
---@return integer
function random.seed() return draw(0, 1 << 52) end

--- Calls `make` on a stream that `seed` starts, and leaves the interpreter's own as it was. So each picture of a sample
--- can get the same `md.rand`, and a trace has only the seed to store.
---@generic T
---@param seed integer
---@param make fun(...: any): T
---@param ... any for `make`
---@return T
function random.from_seed(seed, make, ...)
  local outer = core.stream()
  local _ <close> = setmetatable({}, { __close = function() core.set_stream(outer) end })
  core.seed(seed)
  return make(...)
end

--- For a step that augments: it counts as random even where `p` is 1.
---@param p number
---@return boolean
function random.chance(p)
  if p > 0 then return draw() < p end
  pass()
  return false
end

--- For a step that is preprocessing where `p` is 1.
---@param p number
---@return boolean
function random.usually(p)
  if p < 1 then return random.chance(p) end
  pass()
  return true
end

---@param low number
---@param high number
---@return number
function random.uniform(low, high)
  if low ~= high then return low + (high - low) * draw() end
  pass()
  return low + 0.0
end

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

--- The logarithm of a gamma variate, which for a small shape is too small for a float itself. The method is
--- Marsaglia and Tsang's, for a shape that is 1 higher, and a power of a uniform variate takes it back down.
---@param shape number
---@return number
local function log_gamma_variate(shape)
  local d = shape + 2 / 3
  while true do
    local x = random.normal()
    local v = (1 + x / (3 * math.sqrt(d))) ^ 3
    if v > 0 and math.log(1 - draw()) < x * x / 2 + d * (1 - v + math.log(v)) then
      return math.log(d * v) + math.log(1 - draw()) / math.max(shape, 1e-300)
    end
  end
end

--- Shares that sum to 1, and are the more even the greater `alpha` is. The first of two has a beta distribution.
---@param alpha number
---@param count integer
---@return number[]
function random.dirichlet(alpha, count)
  local shares, greatest, total = {}, -math.huge, 0
  for i = 1, count do
    shares[i] = log_gamma_variate(alpha)
    greatest = math.max(greatest, shares[i])
  end
  for i = 1, count do
    shares[i] = math.exp(shares[i] - greatest)
    total = total + shares[i]
  end
  for i = 1, count do shares[i] = shares[i] / total end
  return shares
end

return random
