-- Lines, circles, polygons and text. This turns lists and names of colours into the tensors that the operations take.
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.functional.define"
local levels = require "moondog.tensor.levels"
local types = require "moondog.tensor.types"
local valid = require "moondog.args.validators"

local RASTERS = { "Tensor", "Image", "Video", "Mask" }
local NAMED_COLORS = {
  white = "#ffffff", black = "#000000", gray = "#727272", grey = "#727272", red = "#ff0000", green = "#008000",
  blue = "#0000ff", yellow = "#ffff00", cyan = "#00ffff", magenta = "#ff00ff", orange = "#ffa500",
}

--- A number that stands for the shape of nested lists of numbers, or nil if they are uneven or hold anything else.
---@param value any
---@param depth integer how deep they may be
---@return integer?
local function shape_code(value, depth)
  if type(value) == "number" then return 0 end
  if type(value) ~= "table" or depth == 0 then return nil end
  local code = #value > 0 and shape_code(value[1], depth - 1) or 0
  for i = 1, #value do
    if shape_code(value[i], depth - 1) ~= code then return nil end
  end
  return code * 1000003 + #value + 1
end

--- A tensor, or numbers in nested lists as a tensor.
---@param type_name string
---@param wanted string
---@return moondog.Validator
local function numbers(type_name, wanted)
  return {
    type = "moondog.Tensor|" .. type_name,
    check = function(value)
      if core.type(value) then return value end
      if shape_code(value, 3) then return core.tensor(value, { dtype = "float64" }) end
      return nil, wanted
    end,
  }
end

local for_each = numbers("number|number[]", "a number, or a tensor or list with one for each shape")
local color_values = numbers("string|number|number[]|number[][]", 'numbers, or a colour such as "white" or "#ff8000"')

---@type moondog.Validator
local color = {
  type = color_values.type,
  check = function(value, who)
    local code = type(value) == "string"
      and (NAMED_COLORS[value:lower()] or value:gsub("^#(%x)(%x)(%x)$", "#%1%1%2%2%3%3")):match("^#(%x%x%x%x%x%x)$")
    if code then return code end
    return color_values.check(value, who)
  end,
}

local COLOR = {
  "color", color, optional = true,
  doc = 'the picture\'s own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" '
    .. 'or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask',
}
local OPACITY = { "opacity", for_each, default = 1, doc = "from 0 to 1, for all shapes or for each" }
local SOFTNESS = {
  "softness", valid.number(0), default = 1,
  doc = "the width in pixels over which the edge fades: 1 antialiases, 0 is hard, and more glows",
}
local OUTLINE = { "width", for_each, optional = true, doc = "draws only an outline of this width" }

---@param who string
---@param input moondog.Tensor
---@param given moondog.Tensor|string|nil six hexadecimal digits, if it is a string
---@return moondog.Tensor
local function ink(who, input, given)
  if given and type(given) ~= "string" then return given end
  local values = { 1 } ---@type number[]
  if core.type(input) ~= "Mask" and input.dtype ~= "bool" then
    local code = tonumber(given --[[@as string?]] or "ffffff", 16)
    values = levels.colour(who, input, (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255)
  elseif given then
    args.fail(who, "%s holds classes and no colours. Give color as a number", core.describe(input))
  end
  return core.tensor(values, { dtype = "float64" })
end

--- Paths of several lengths, which no tensor can hold.
---@param list table
---@return moondog.Tensor? polygons
local function ragged(list)
  local objects = {}
  for i, path in ipairs(list) do
    local ring = core.type(path) and path:tolist() or path
    if not (shape_code(ring, 2) and type(ring) == "table" and type(ring[1]) == "table" and #ring[1] == 2) then
      return nil
    end
    -- Polygons have three corners at least. A point that comes twice draws nothing more.
    objects[i] = { #ring < 3 and { ring[1], ring[1], ring[#ring] } or ring }
  end
  return types.Polygons(objects, { canvas_size = { 1, 1 } })
end

--- Keeps N x K x 2, for N shapes of K points.
---@param wanted string
---@param rows { [integer]: integer|false } for each length that a row may have, the K that it stands for, or false if
---  all rows are the points of one shape
---@param takes_paths? boolean
---@return moondog.Validator
local function points(wanted, rows, takes_paths)
  local any = numbers("table", wanted)
  return {
    type = any.type,
    check = function(value, who)
      local tensor = any.check(value, who) or takes_paths and type(value) == "table" and ragged(value)
      if not tensor then return nil, wanted end
      if core.type(tensor) == "Polygons" then return tensor, not takes_paths and wanted or nil end
      if core.type(tensor) == "BoundingBoxes" then return nil, wanted end -- their rows need not be x1, y1, x2, y2
      tensor = tensor:as_tensor()
      if tensor.ndim > 0 and #tensor == 0 then return tensor:reshape(0, 1, 2) end
      if takes_paths and tensor.ndim == 3 and tensor.shape[3] == 2 then return tensor end
      local each = tensor.ndim > 0 and (tensor.ndim <= 2 or not takes_paths) and rows[tensor.shape[tensor.ndim]]
      if each then return tensor:reshape(-1, each, 2) end
      if each == false and tensor.ndim == 2 then return tensor:unsqueeze(1) end
      return nil, wanted
    end,
  }
end

--- Polygons must be on the picture's device, and those that a list has become are on the CPU.
---@param input moondog.Tensor
---@param paths moondog.Tensor
---@return moondog.Tensor
local function beside(input, paths)
  return core.type(paths) == "Polygons" and paths.device ~= input.device and paths:to(input.device) or paths
end

define {
  name = "draw_lines",
  summary = "Draws lines with round ends, each over those before it.",
  example = 'F.draw_lines(image, { { 4, 4, 60, 40 }, { 4, 40, 60, 4 } }, "#ff8000", { width = 2.5 })',
  takes = RASTERS,
  args = {
    {
      "lines", points("N x 4, or paths: K x 2, N x K x 2, or a list of them", { [4] = 2, [2] = false }, true),
      doc = "N x 4 as x1, y1, x2, y2; or paths through K points: K x 2, N x K x 2, or a list of them",
    },
    COLOR,
    { "width", for_each, default = 1, doc = "in pixels, for all lines or for each" },
    OPACITY,
    SOFTNESS,
  },
  apply = function(input, given)
    return core.internal.draw_lines(input, beside(input, given.lines), ink("draw_lines", input, given.color),
      given.opacity, given.softness, given.width)
  end,
}

define {
  name = "draw_circles",
  summary = "Draws discs or rings, each over those before it.",
  example = 'F.draw_circles(image, { { 20, 20 }, { 40, 30 } }, { 12, 6 }, "white", { opacity = 0.5 })',
  takes = RASTERS,
  args = {
    { "centers", points("{ x, y }, or ... x 2", { [2] = 1 }), doc = "`{ x, y }`, or N x 2, or any ... x 2" },
    { "radius", for_each, doc = "in pixels, for all circles or for each" },
    COLOR,
    OUTLINE,
    OPACITY,
    SOFTNESS,
  },
  apply = function(input, given)
    return core.internal.draw_circles(input, given.centers, ink("draw_circles", input, given.color), given.opacity,
      given.softness, given.width, given.radius)
  end,
}

define {
  name = "draw_polygons",
  summary = "Fills or outlines polygons, each over those before it. Where one crosses itself, parts alternate.",
  example = 'F.draw_polygons(image, { { 0, 48 }, { 30, 10 }, { 64, 48 } }, "black", { opacity = 0.4 })',
  takes = RASTERS,
  args = {
    {
      "polygons", points("K x 2, N x K x 2, a list of them, or Polygons", { [2] = false }, true),
      doc = "the corners as x, y: K x 2, N x K x 2, a list of them, or `md.Polygons`",
    },
    COLOR,
    OUTLINE,
    OPACITY,
    { "softness", valid.number(0), default = 1, doc = "1 antialiases, and 0 is hard; an outline takes any value" },
  },
  apply = function(input, given)
    if not given.width and given.softness ~= 0 and given.softness ~= 1 then
      args.fail("draw_polygons", "the softness of a filled polygon must be 0 or 1, got %s. For a softer one, draw it "
        .. "on zeros, blur that, and give it to F.paste as the mask", given.softness)
    end
    return core.internal.draw_polygons(input, beside(input, given.polygons), ink("draw_polygons", input, given.color),
      given.opacity, given.softness, given.width)
  end,
}

define {
  name = "draw_text",
  summary = "Writes text in a plain font of round strokes. It has ASCII, and Latin letters without their accents.",
  example = 'F.draw_text(image, "moon", { 4, 4 }, "white", { size = 14 })',
  takes = RASTERS,
  args = {
    { "text", valid.string, doc = "in UTF-8; a newline starts a line" },
    { "position", valid.pair(valid.number()), doc = "`{ x, y }` of the top left corner" },
    COLOR,
    { "size", valid.positive, default = 18, doc = "the height of a line in pixels; capitals take 7 ninths of it" },
    { "width", valid.positive, optional = true, doc = "of the strokes; by default a ninth of `size`" },
    { "angle", valid.number(), default = 0, doc = "in degrees, anticlockwise about `position`" },
    { "opacity", valid.probability, default = 1, doc = "from 0 to 1" },
    SOFTNESS,
  },
  apply = function(input, given)
    local function tensor(value) return value and core.tensor(value, { dtype = "float64" }) end
    return core.internal.draw_text(input, tensor { { given.position } }, ink("draw_text", input, given.color),
      tensor(given.opacity), given.softness, tensor(given.width), given.text, given.size, given.angle)
  end,
}
