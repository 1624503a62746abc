-- The options of md.show.
local valid = require "moondog.args.validators"

local a_table = valid.such_that("table", "a table", function(value) return type(value) == "table" end)
local some_limbs = valid.list(valid.pair(valid.integer(1)))

--- A data set that names no limbs has an empty list of them.
---@type moondog.Validator
local limbs = {
  type = some_limbs.type,
  check = function(value, who)
    if type(value) == "table" and next(value) == nil then return nil end
    return some_limbs.check(value, who)
  end,
}

return {
  { "save", valid.string, optional = true, doc = "write this PNG or JPEG file, and nothing to the terminal" },
  { "size", valid.integer(16, 4096), optional = true, doc = "the longer side of each picture, in pixels" },
  { "classes", a_table, optional = true, doc = "names by label; by default those of the data set in hand" },
  { "skeleton", limbs, optional = true, doc = "pairs of joints that a limb joins; COCO's for 17 joints" },
  {
    "protocol", valid.choice("a protocol", { "kitty", "iterm2", "blocks" }), optional = true,
    doc = "how the terminal takes pictures, if it is not told right",
  },
}
