-- Warps that keep parallel lines parallel. Angles are counter-clockwise.
local T = require "moondog.transforms"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local matrices = require "moondog.sample.matrices"
local moves = require "moondog.transforms.moves"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local BORDER_MODE, FILL, FILL_MASK = parameters.BORDER_MODE, parameters.FILL, parameters.FILL_MASK
local INTERPOLATION, MASK_INTERPOLATION = sampling.WARP_INTERPOLATION, parameters.MASK_INTERPOLATION
local ROTATE_METHOD = args.of(core.internal.set_rotate_method, "rotate_method", { default = "largest_box" })
local LIMIT = parameters.range("limit", valid.number(), { -90, 90 }, "the range of the angle, counter-clockwise",
  valid.either_way)

local HAIR = 1e-6 -- a side that is whole but for rounding must not gain a pixel

--- A range whose ends may come in either order.
---@param element moondog.Validator
---@return moondog.Validator
local function span(element)
  local pair = valid.pair(element, valid.twice)
  return {
    type = pair.type,
    check = function(value, who)
      local ends, complaint = pair.check(value, who)
      return ends and { math.min(ends[1], ends[2]), math.max(ends[1], ends[2]) }, complaint
    end,
  }
end

--- One range for both axes, or one for each under `x` and `y`. It is kept as the latter.
---@param element moondog.Validator
---@param neutral number for an axis that is left out
---@return moondog.Validator
local function by_axis(element, neutral)
  local range = span(element)
  return {
    type = ("%s|{ x: (%s)?, y: (%s)? }"):format(range.type, range.type, range.type),
    check = function(value, who)
      local given, kept = core.is_named(value) and value or { x = value, y = value }, {}
      for key in next, given do
        if key ~= "x" and key ~= "y" then return nil, "a number, a range, or a table of those under x and y" end
      end
      for _, axis in ipairs { "x", "y" } do
        local ends, complaint = range.check(given[axis] or neutral, who)
        if complaint then return nil, complaint end
        kept[axis] = ends
      end
      return kept
    end,
  }
end

---@param value number
---@return integer
local function truncate(value) return value < 0 and math.ceil(value) or math.floor(value) end

--- What Albumentations draws for an affine warp. Each pair is x and y.
---@class moondog.AffineDraw
---@field angle number
---@field scale? number[]
---@field shear? number[] in degrees
---@field shift? number[]
---@field matrix? number[]
---@field size? integer[]

--- Scales, turns and shears about the middle, and then shifts.
---@param drawn moondog.AffineDraw
---@param height integer
---@param width integer
---@return moondog.AffineDraw drawn with its `matrix` and `size`
local function place(drawn, height, width)
  local scale, shear, shift = drawn.scale or { 1, 1 }, drawn.shear or { 0, 0 }, drawn.shift or { 0, 0 }
  local c, s = math.cos(math.rad(drawn.angle)), math.sin(math.rad(drawn.angle))
  if drawn.angle % 90 == 0 then c, s = math.floor(c + 0.5), math.floor(s + 0.5) end
  local across, down = -math.tan(math.rad(shear[1])), -math.tan(math.rad(shear[2]))
  drawn.matrix = matrices.chain(matrices.shift(-width / 2, -height / 2), { scale[1], 0, 0, 0, scale[2], 0 },
    { c, s, 0, -s, c, 0 }, { 1, across, width / 2 + shift[1], down, 1, height / 2 + shift[2] })
  drawn.size = { height, width }
  return drawn
end

--- Gives the result the whole pixels that the picture touches. Albumentations measures from the middle of the first
--- pixel to the middle of the one after the last, which leaves a spare row and column.
---@param drawn moondog.AffineDraw
---@param height integer
---@param width integer
local function fit_output(drawn, height, width)
  local matrix = drawn.matrix --[[@as number[] ]]
  local left, top, right, bottom = matrices.bounds(matrices.chain(matrices.shift(0.5, 0.5), matrix), height, width)
  left, top = math.floor(left - 0.5 + HAIR), math.floor(top - 0.5 + HAIR)
  drawn.matrix = matrices.chain(matrix, matrices.shift(-left, -top))
  drawn.size = { math.ceil(bottom - 0.5 - HAIR) - top + 1, math.ceil(right - 0.5 - HAIR) - left + 1 }
end

---@param range number[]
---@param balanced boolean
---@return number
local function draw_scale(range, balanced)
  if not (balanced and range[1] < 1 and range[2] > 1) then return random.within(range) end
  return random.chance(0.5) and random.uniform(range[1], 1) or random.uniform(1, range[2])
end

---@param self table
---@param axis "x"|"y"
---@param length integer
---@return integer
local function draw_shift(self, axis, length)
  if self.translate_percent then return truncate(random.within(self.translate_percent[axis]) * length) end
  if not self.translate_px then return 0 end
  return random.integer(truncate(self.translate_px[axis][1]), truncate(self.translate_px[axis][2]))
end

define.geometry(moves.by_matrix {
  name = "Affine",
  summary = "Scales, turns, shears and shifts. Each axis draws for itself, also from a range that both share.",
  example = "A.Affine { scale = { 0.7, 0.9 }, rotate = { 10, 30 }, shear = { x = { -10, 10 } }, p = 1 }",
  args = {
    { "scale", by_axis(valid.number(-1e4, 1e4), 1), default = 1, doc = "the range of the factor" },
    { "translate_percent", by_axis(valid.number(-1e4, 1e4), 0), optional = true,
      doc = "the range of the shift as a share of the side, which is cut to whole pixels" },
    { "translate_px", by_axis(valid.number(-1e9, 1e9), 0), optional = true, doc = "in its place, in whole pixels" },
    { "rotate", span(valid.number()), default = 0, doc = "the range of the angle, counter-clockwise" },
    { "shear", by_axis(valid.number(), 0), default = 0, doc = "the range of the shear in degrees" },
    INTERPOLATION,
    MASK_INTERPOLATION,
    { "fit_output", valid.boolean, default = false, doc = "makes the result as large as the warped picture" },
    { "keep_ratio", valid.boolean, default = false, doc = "scales both axes by one factor" },
    ROTATE_METHOD,
    { "balanced_scale", valid.boolean, default = false, doc = "draws factors below 1 as often as those above" },
    BORDER_MODE,
    FILL,
    FILL_MASK,
  },
  init = function(self)
    local x, y = self.scale.x, self.scale.y
    if self.translate_percent and self.translate_px then
      args.fail("A.Affine", "give translate_percent or translate_px, and not both")
    elseif self.keep_ratio and (x[1] ~= y[1] or x[2] ~= y[2]) then
      args.fail("A.Affine", "with keep_ratio, scale must have one range for x and y")
    elseif x[1] == 0 and x[2] == 0 or y[1] == 0 and y[2] == 0 then
      args.fail("A.Affine", "a scale of 0 leaves nothing of the picture. 1 keeps its size")
    end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("A.Affine", leaves)
    local scale = draw_scale(self.scale.x, self.balanced_scale)
    local drawn = place({
      scale = { scale, self.keep_ratio and scale or draw_scale(self.scale.y, self.balanced_scale) },
      angle = random.within(self.rotate),
      shear = { random.within(self.shear.x), random.within(self.shear.y) },
      shift = { draw_shift(self, "x", width), draw_shift(self, "y", height) },
    }, height, width)
    if self.fit_output then fit_output(drawn, height, width) end
    return drawn
  end,
})

define.geometry(moves.by_matrix {
  name = "ShiftScaleRotate",
  summary = "Scales, turns and shifts. Unlike T.ShiftScaleRotate, it draws a factor for each axis, and shifts by whole "
    .. "pixels.",
  args = {
    parameters.of(T.ShiftScaleRotate, "shift_limit"),
    parameters.of(T.ShiftScaleRotate, "scale_limit"),
    parameters.of(T.ShiftScaleRotate, "rotate_limit"),
    INTERPOLATION,
    BORDER_MODE,
    parameters.of(T.ShiftScaleRotate, "shift_limit_x"),
    parameters.of(T.ShiftScaleRotate, "shift_limit_y"),
    ROTATE_METHOD,
    MASK_INTERPOLATION,
    FILL,
    FILL_MASK,
  },
  init = function(self)
    if self.scale_limit[2] <= -1 then args.fail("A.ShiftScaleRotate", "scale_limit must reach above -1") end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("A.ShiftScaleRotate", leaves)
    local across, down = self.shift_limit_x or self.shift_limit, self.shift_limit_y or self.shift_limit
    return place({
      scale = { 1 + random.within(self.scale_limit), 1 + random.within(self.scale_limit) },
      angle = random.within(self.rotate_limit),
      shift = { truncate(random.within(across) * width), truncate(random.within(down) * height) },
    }, height, width)
  end,
})

--- The upright rectangle of the greatest area within a turned picture. It touches two sides of a narrow one, and all
--- four of any other.
---@param angle number
---@param height integer
---@param width integer
---@return number height, number width
local function largest_within(angle, height, width)
  local c, s = math.abs(math.cos(math.rad(angle))), math.abs(math.sin(math.rad(angle)))
  local shorter = math.min(height, width)
  if shorter <= 2 * s * c * math.max(height, width) or math.abs(s - c) < HAIR then
    if width < height then c, s = s, c end
    return shorter / 2 / c, shorter / 2 / s
  end
  return (height * c - width * s) / (c * c - s * s), (width * c - height * s) / (c * c - s * s)
end

--- The first pixel and the count of a centred part of one side.
---@param part number
---@param side integer
---@return integer, integer
local function centred(part, side)
  local first = math.max(math.floor((side - part) / 2 + HAIR), 0)
  return first, math.max(math.min(math.floor((side + part) / 2 + HAIR), side) - first, 1)
end

define.geometry(moves.by_matrix {
  name = "Rotate",
  summary = "Turns about the middle.",
  example = "A.Rotate { limit = { 15, 45 }, p = 1 }",
  args = {
    LIMIT,
    INTERPOLATION,
    BORDER_MODE,
    ROTATE_METHOD,
    { "crop_border", valid.boolean, default = false, doc = "crops to the largest rectangle that shows no border" },
    MASK_INTERPOLATION,
    FILL,
    FILL_MASK,
  },
  make_params = function(self, leaves)
    local height, width = query.size("A.Rotate", leaves)
    local angle = random.within(self.limit)
    if not self.crop_border then return place({ angle = angle }, height, width) end
    local inner_height, inner_width = largest_within(angle, height, width)
    local top, rows = centred(inner_height, height)
    local left, columns = centred(inner_width, width)
    local drawn = place({ angle = angle, shift = { -left, -top } }, height, width)
    drawn.size = { rows, columns }
    return drawn
  end,
})

define.geometry(moves.by_matrix {
  name = "SafeRotate",
  summary = "Turns, and squeezes each axis so that all of the picture fits its old frame.",
  example = "A.SafeRotate { limit = { 15, 45 }, p = 1 }",
  args = { LIMIT, INTERPOLATION, BORDER_MODE, ROTATE_METHOD, MASK_INTERPOLATION, FILL, FILL_MASK },
  make_params = function(self, leaves)
    local height, width = query.size("A.SafeRotate", leaves)
    local drawn = place({ angle = random.within(self.limit) }, height, width)
    local left, top, right, bottom = matrices.bounds(drawn.matrix, height, width)
    local x, y = width / math.floor(right - left + HAIR), height / math.floor(bottom - top + HAIR)
    -- Albumentations puts the middle half a pixel right of the result's, and as far below.
    drawn.matrix = matrices.chain(drawn.matrix, matrices.shift(-width / 2, -height / 2),
      { x, 0, (width + 1) / 2, 0, y, (height + 1) / 2 })
    return drawn
  end,
})
