-- Erosion, dilation, and what is made of the two, with OpenCV's windows and borders.
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.functional.define"
local types = require "moondog.tensor.types"
local valid = require "moondog.args.validators"

local RASTERS = { "Tensor", "Image", "Video", "Mask" }
local LARGEST_WINDOW, LONGEST_REACH = 1023, 1 << 28

local sides, rows = valid.pair(valid.integer(1), valid.twice), valid.list(valid.list(valid.number()))

---@type moondog.Validator
local kernel = {
  type = "integer|integer[]|number[][]|moondog.Tensor",
  check = function(value, who)
    if core.type(value) then return value end
    local size = sides.check(value, who)
    if size then return size end
    local cells = rows.check(value, who)
    if cells then return core.tensor(cells, { dtype = "float64" }) end
    return nil, "a size, { width, height }, or rows of 0 and 1"
  end,
}

local KERNEL = {
  "kernel", kernel, default = 3,
  doc = "the window: its side, `{ width, height }`, or rows in which the cells that count are not 0",
}
local SHAPE = {
  "shape", valid.choice("shape", { "rectangle", "ellipse", "cross" }), default = "rectangle",
  doc = "of a window that is given by its size",
}
local ITERATIONS = {
  "iterations", valid.integer(0, 10000), default = 1, doc = "how often each erosion and dilation is made",
}

--- The cells of cv2.getStructuringElement.
---@param shape string
---@param width integer
---@param height integer
---@return moondog.Tensor
local function cells_of(shape, width, height)
  local across, down, reaches = width // 2, height // 2, {}
  for y = -down, height - 1 - down do
    local reach = y == 0 and across or 0
    if shape == "ellipse" then reach = down > 0 and across * math.sqrt((down * down - y * y) / (down * down)) or 0 end
    reaches[#reaches + 1] = { reach }
  end
  local columns = core.tensor_functions.arange(-across, width - across)
  return columns:abs():le(core.tensor(reaches, { dtype = "float64" }):round())
end

--- Gives a function that erodes or dilates with the window that was asked for.
---@param who string
---@param given table
---@return fun(input: moondog.Tensor, erodes: boolean): moondog.Tensor
local function filter_of(who, given)
  local window, times = given.kernel, given.iterations
  if times == 0 then return function(input) return input:clone() end end
  if not core.type(window) then
    local width, height = window[1], window[2]
    if given.shape == "rectangle" then -- repeating it makes a larger one
      local reach = { width // 2, height // 2, (width - 1) // 2, (height - 1) // 2 }
      for i = 1, 4 do reach[i] = math.min(reach[i] * times, LONGEST_REACH) end
      return function(input, erodes) return core.internal.rectangle_morphology(input, erodes, reach) end
    end
    if math.max(width, height) > LARGEST_WINDOW then
      args.fail(who, "only a rectangle may have a side above %d, got %d x %d", LARGEST_WINDOW, width, height)
    end
    window = cells_of(given.shape, width, height)
  elseif given.shape ~= "rectangle" then
    args.fail(who, "shape is for a kernel that is given by its size, and this one has its own cells")
  end
  return function(input, erodes)
    for _ = 1, times do input = core.internal.morphology(input, erodes, window) end
    return input
  end
end

--- Unsigned values stop at 0.
---@param a moondog.Tensor
---@param b moondog.Tensor
---@return moondog.Tensor
local function difference(a, b)
  if a.dtype == "bool" then return types.wrap(a & ~b, a) end
  return types.wrap(a - (a.dtype:find "^uint" and a:minimum(b) or b), a)
end

---@type table<string, fun(input: moondog.Tensor, filter: function): moondog.Tensor>
local OPERATIONS = {}
function OPERATIONS.erode(input, filter) return filter(input, true) end
function OPERATIONS.dilate(input, filter) return filter(input, false) end
function OPERATIONS.open(input, filter) return filter(filter(input, true), false) end
function OPERATIONS.close(input, filter) return filter(filter(input, false), true) end
function OPERATIONS.gradient(input, filter) return difference(filter(input, false), filter(input, true)) end
function OPERATIONS.top_hat(input, filter) return difference(input, OPERATIONS.open(input, filter)) end
function OPERATIONS.black_hat(input, filter) return difference(OPERATIONS.close(input, filter), input) end

for _, entry in ipairs { { "erode", "least", "shrink" }, { "dilate", "greatest", "grow" } } do
  local name = entry[1]
  define {
    name = name,
    summary = ("Gives the %s value in a window around each pixel, so that bright areas %s."):format(entry[2], entry[3]),
    example = ('F.%s(mask, 5, "ellipse")'):format(name),
    takes = RASTERS,
    args = { KERNEL, SHAPE, ITERATIONS },
    apply = function(input, given) return OPERATIONS[name](input, filter_of(name, given)) end,
  }
end

define {
  name = "morphology",
  summary = "Erodes and dilates in turn, or takes the difference of such results, as cv2.morphologyEx does.",
  example = 'F.morphology(mask, "close", 5)',
  takes = RASTERS,
  args = {
    {
      "operation",
      valid.choice("operation", { "erode", "dilate", "open", "close", "gradient", "top_hat", "black_hat" }),
      doc = '"open" removes bright specks and "top_hat" keeps only those; "close" and "black_hat" do that for dark '
        .. 'ones; "gradient" gives edges',
    },
    KERNEL,
    SHAPE,
    ITERATIONS,
  },
  apply = function(input, given) return OPERATIONS[given.operation](input, filter_of("morphology", given)) end,
}
