-- Operations on pixels that take numbers and lists as well as tensors.
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.functional.define"
local valid = require "moondog.args.validators"

local erase, filter2d = core.internal.erase, core.internal.filter2d
local numbers = valid.one_or_more(valid.number())

---@type moondog.Validator
local values = {
  type = "moondog.Tensor|number|number[]",
  check = function(value, who)
    if core.type(value) then return value end
    local list, complaint = numbers.check(value, who)
    if complaint then return nil, "a tensor, a number, or a list with one for each channel" end
    for i, number in ipairs(list) do list[i] = { { number } } end
    return core.tensor(list, { dtype = "float64" })
  end,
}

define {
  name = "erase",
  summary = "Overwrites a rectangle. What falls outside the picture is dropped.",
  example = "F.erase(image, 4, 8, 16, 24, 0)",
  takes = { "Tensor", "Image", "Video" },
  args = {
    args.of(erase, "i"), args.of(erase, "j"), args.of(erase, "h"), args.of(erase, "w"),
    { "v", values, doc = "a tensor that broadcasts to the rectangle, a number, or a list with one for each channel" },
    args.of(erase, "inplace"),
  },
  apply = function(input, given) return erase(input, given.i, given.j, given.h, given.w, given.v, given.inplace) end,
}

local rows = valid.list(valid.list(valid.number()))

---@type moondog.Validator
local weights = {
  type = "moondog.Tensor|number[][]",
  check = function(value, who)
    if core.type(value) then return value end
    local list, complaint = rows.check(value, who)
    if complaint then return nil, "a tensor of two dimensions, or a list of rows of numbers" end
    return core.tensor(list, { dtype = "float64" })
  end,
}

define {
  name = "filter2d",
  summary = "Correlates each channel with a kernel, which is not mirrored. Integers are rounded, and saturate.",
  example = "F.filter2d(image, { { 0, -1, 0 }, { -1, 5, -1 }, { 0, -1, 0 } })",
  takes = { "Tensor", "Image", "Video" },
  args = {
    { "kernel", weights, doc = "rows of weights, of which `kernel[#kernel // 2 + 1]` lies over the pixel's own row" },
    args.of(filter2d, "padding_mode"),
  },
  apply = function(input, given) return filter2d(input, given.kernel, given.padding_mode) end,
}
