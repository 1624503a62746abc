-- F.erase, whose values may be a number, a list or a tensor.
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.functional.define"
local kinds = require "moondog.kinds"

local erase = core.internal.erase
local numbers = kinds.one_or_more(kinds.number())

---@type moondog.Kind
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
