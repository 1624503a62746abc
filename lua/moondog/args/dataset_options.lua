-- The options of `md.dataset` and `md.loader` that say how pictures are read.
local valid = require "moondog.args.validators"

local numbers = valid.list(valid.number())

return {
  mode = {
    "mode", valid.choice("a mode", { "auto", "RGB", "GRAY", "RGBA", "unchanged" }), optional = true,
    doc = "of the pictures. By default photographs are RGB, and a data set of more bits or bands keeps them",
  },
  range = {
    "range",
    {
      type = "number[]",
      check = function(value, who)
        local levels = type(value) == "table" and numbers.check(value, who)
        if not levels or #levels ~= 2 then return nil, "{ black, white }" end
        return table.concat(levels, ",") -- as --range has it
      end,
    },
    optional = true, doc = "black and white of pictures beyond 8 bits, such as `{ 0, 4095 }`",
  },
}
