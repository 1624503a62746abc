-- md.show: a sample or a trace as a picture, on the terminal or in a file.
--
-- scenes.lua finds the pictures and their labels, overlay.lua draws the labels, and sheet.lua arranges the cells.
-- display.lua then writes a file, or hands the sheet to terminal.lua.
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local names = require "moondog.args.names"
local options = require "moondog.show.options"
local recipe = require "moondog.recipe"

--- A target is a table with names too. Options hold no tensor, and one of their names is ours, or nearly.
---@param value any
---@return boolean
local function is_options(value)
  if not core.is_named(value) then return false end
  local found = false
  for _, name in ipairs(names.sorted(value)) do
    if core.type(value[name]) then return false end
    for _, option in ipairs(options) do found = found or core.name_distance(option[1], name) <= 1 end
  end
  return found
end

local function show(...)
  core.draw.terminal_size() -- refuses in the sandbox, before any work
  local values = table.pack(...)
  local named = {}
  if values.n > 1 and is_options(values[values.n]) then
    named, values[values.n], values.n = values[values.n], nil, values.n - 1
  end
  local style = args.bind("show", options, named)
  style.classes = style.classes or recipe.context().classes

  -- These are loaded late, since most interpreters never draw.
  local sheet, display = require "moondog.show.sheet", require "moondog.show.display"
  local _ <close> = require "moondog.tensor.return_type" "Tensor"
  local first = values[1]
  local is_trace = values.n == 1 and type(first) == "table" and (getmetatable(first) or {}).__name == "Trace"
  local cells = is_trace and sheet.strip(first) or sheet.cells(nil, table.unpack(values, 1, values.n))
  if not is_trace and not cells[1].scene then
    args.fail("show", "there is no picture, mask, box or point in %s", require("moondog.sample").describe(values))
  end
  display({ cells }, style)
end

return catalogue.add(core.anchor(show), {
  name = "md.show",
  summary = "Draws a sample with its boxes, class names, masks, polygons and skeletons, or a trace as a strip of "
    .. "pictures: on the terminal, or to a file. The options go by name, after the sample's values.",
  example = "function(path) md.show(image, { boxes = boxes }, { save = path }) end",
  args = { { "sample", doc = "its values, as a transform takes them, or a trace" }, table.unpack(options) },
  returns = "nil",
})
