-- Transforms that add a border.
local F = require "moondog.functional"
local args = require "moondog.args"
local border = require "moondog.args.border"
local define = require "moondog.albumentations.define"
local framing = require "moondog.transforms.framing"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local LONGEST, USUAL_SIDE = 1 << 28, 1024

---@param self table
---@param leaf moondog.Tensor
---@param params { padding: integer[] }
---@return moondog.Tensor
local function pad(self, leaf, params) return F.pad(leaf, params.padding, border.of(self, leaf)) end

---@param params { padding: integer[] }
---@return moondog.Move
local function padding_move(_, params) return { padding = params.padding } end

local widths = valid.list(valid.integer(0, LONGEST), 1, 2, 4)

define.geometry {
  name = "Pad",
  summary = "Adds a border.",
  example = "A.Pad { padding = 20, border_mode = A.BORDER_REFLECT_101 }",
  args = {
    {
      "padding",
      {
        type = "integer|integer[]",
        check = function(value, who) return widths.check(type(value) == "table" and value or { value }, who) end,
      },
      default = 0, doc = "its width: one for all sides, `{ x, y }`, or `{ left, top, right, bottom }`",
    },
    parameters.FILL, parameters.FILL_MASK, parameters.BORDER_MODE,
  },
  p = 1,
  counts_pixels = true,
  make_params = function(self)
    local left, top = self.padding[1], self.padding[2] or self.padding[1]
    return { padding = { left, top, self.padding[3] or left, self.padding[4] or top } }
  end,
  transform = pad,
  move = padding_move,
}

define.geometry {
  name = "PadIfNeeded",
  summary = "Pads a picture that is smaller than a size, or whose sides are no multiples of a number.",
  example = "A.PadIfNeeded(200, 200)",
  args = {
    { "min_height", framing.side, default = USUAL_SIDE, nullable = true, doc = "the least height, without a divisor" },
    { "min_width", framing.side, default = USUAL_SIDE, nullable = true, doc = "the least width, without a divisor" },
    { "pad_height_divisor", framing.side, optional = true, doc = "what the height becomes a multiple of" },
    { "pad_width_divisor", framing.side, optional = true, doc = "what the width becomes a multiple of" },
    { "position", framing.position, default = "center", doc = "where the picture goes" },
    parameters.BORDER_MODE, parameters.FILL, parameters.FILL_MASK,
  },
  p = 1,
  init = function(self)
    for _, name in ipairs { "height", "width" } do
      local least, divisor = self["min_" .. name], self["pad_" .. name .. "_divisor"]
      -- Python's None is most often written as nil, which brings the default back.
      if divisor and least and least ~= USUAL_SIDE or not (least or divisor) then
        args.fail("A.PadIfNeeded", "give either min_%s or pad_%s_divisor", name, name)
      end
    end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("A.PadIfNeeded", leaves)
    local x = framing.missing(width, self.min_width, self.pad_width_divisor)
    local y = framing.missing(height, self.min_height, self.pad_height_divisor)
    return x + y > 0 and { padding = framing.padding(self.position, x, y) }
  end,
  transform = pad,
  move = padding_move,
}

--- One amount for all sides, or a list of four. An amount is a number, a range, or a longer list to choose from.
---@param number moondog.Validator
---@return moondog.Validator
local function amounts(number)
  local choices = valid.one_or_more(number)
  local amount = {
    type = choices.type,
    check = function(value, who)
      return (type(value) == "table" and #value == 2 and valid.range(number) or choices).check(value, who)
    end,
  }
  local four = valid.list(amount, 4)
  return {
    type = amount.type .. "|" .. four.type,
    check = function(value, who)
      if type(value) == "table" and #value == 4 then return four.check(value, who) end
      local kept, complaint = amount.check(value, who)
      return kept and { kept }, complaint and complaint .. ", or four such: top, right, bottom and left"
    end,
  }
end

---@param amount number[]
---@param in_pixels boolean a range then leaves out its upper end
---@return number
local function draw_amount(amount, in_pixels)
  if #amount ~= 2 then return amount[random.integer(1, #amount)] end
  return in_pixels and random.integer(amount[1], math.max(amount[1], amount[2] - 1)) or random.within(amount)
end

--- Where the cuts at both ends of an axis would meet, shortens them so that a pixel is left.
---@param length integer
---@param before integer negative for a cut
---@param after integer
---@return integer before, integer after
local function spare_a_pixel(length, before, after)
  local first, last = math.max(-before, 0), math.max(-after, 0)
  if first + last < length then return before, after end
  local start = math.floor(first / (first + last) * (length - 1))
  return before + first - start, after + last - (length - 1 - start)
end

---@param self table
---@param leaves moondog.Tensor[]
---@return table
local function draw_crop_and_pad(self, leaves)
  local height, width = query.size("A.CropAndPad", leaves)
  local given, sides, amount = self.px or self.percent, {}, nil
  for i = 1, 4 do
    if i == 1 or given[i] or self.sample_independently then
      amount = draw_amount(given[i] or given[1], self.px ~= nil)
    end
    sides[i] = self.px and amount or rounding.truncate(amount * (i % 2 == 1 and height or width))
  end
  local top, bottom = spare_a_pixel(height, sides[1], sides[3])
  local left, right = spare_a_pixel(width, sides[4], sides[2])
  local is_range = type(self.fill) == "table" and #self.fill == 2
  return {
    padding = { left, top, right, bottom },
    size = self.keep_size and { height, width } or nil,
    fill = is_range and random.within(self.fill) or nil,
  }
end

---@param self table
---@param leaf moondog.Tensor
---@param params table
---@return moondog.Tensor
local function restore_size(self, leaf, params)
  return params.size and sampling.resize(leaf, params.size, self.interpolation) or leaf
end

define.geometry {
  name = "CropAndPad",
  summary = "Cuts or pads each side, and then resizes to the size that the picture had.",
  example = "A.CropAndPad { percent = { -0.3, 0.3 } }",
  args = {
    {
      "px", amounts(valid.integer(-LONGEST, LONGEST)), optional = true,
      doc = "the pixels to add, or if negative to cut: a number, a range without its upper end, or four of these for "
        .. "the top, right, bottom and left",
    },
    { "percent", amounts(valid.number(-1, 1000)), optional = true, doc = "in its place, shares of the sides" },
    { "keep_size", valid.boolean, default = true, doc = "resizes the result to the size of the input" },
    { "sample_independently", valid.boolean, default = true, doc = "draws from a single range for each side anew" },
    parameters.INTERPOLATION, parameters.MASK_INTERPOLATION, parameters.BORDER_MODE,
    {
      "fill", parameters.FILL[2], default = 0,
      doc = "the value of new pixels, or one for each channel; two numbers are a range to draw one value from",
    },
    parameters.FILL_MASK,
  },
  p = 1,
  init = function(self)
    if (self.px == nil) == (self.percent == nil) then args.fail("A.CropAndPad", "give either px or percent") end
  end,
  make_params = draw_crop_and_pad,
  transform = function(self, leaf, params)
    local outside = params.fill and setmetatable({ fill = params.fill }, { __index = self }) or self
    return restore_size(self, pad(outside, leaf, params), params)
  end,
  move = function(self, params)
    return { padding = params.padding, after = function(leaf) return restore_size(self, leaf, params) end }
  end,
}
