-- Warps under Albumentations' names.
local F = require "moondog.functional"
local args = require "moondog.args"
local border = require "moondog.args.border"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local map_makers = require "moondog.transforms.map_makers"
local matrices = require "moondog.sample.matrices"
local moves = require "moondog.transforms.moves"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local INTERPOLATION = args.of(F.warp, "interpolation")
local HALF_THE_TIME = { "p", valid.probability, default = 0.5, doc = "the chance of a change" }
local shares = valid.range(valid.number(-1, 1), valid.either_way)
local limits = valid.range(valid.number(), valid.either_way)

--- Two values from a range, for x and for y. A range of nothing but 0 takes no draws from the stream.
---@param range number[]
---@return number[]?
local function draw_pair(range)
  if range[1] ~= 0 or range[2] ~= 0 then return { random.within(range), random.within(range) } end
end

---@param self table
---@param height integer
---@param width integer
---@return table
local function draw_matrix(self, height, width)
  local size = self.output_size or { height, width }
  local angle, scale = random.within(self.rotate_limit), 1 + random.within(self.scale_limit)
  local x = size[2] * (0.5 + random.within(self.shift_limit_x or self.shift_limit))
  local y = size[1] * (0.5 + random.within(self.shift_limit_y or self.shift_limit))
  local c, s = scale * math.cos(math.rad(angle)), scale * math.sin(math.rad(angle))
  local shear, tilt = draw_pair(self.shear), draw_pair(self.perspective)
  local matrix = { c, s, x - (c * width + s * height) / 2, -s, c, y - (c * height - s * width) / 2 }
  if shear or tilt then
    local slant, depth = shear or { 0, 0 }, tilt or { 0, 0 }
    matrix = matrices.chain(matrices.shift(-width / 2, -height / 2), { 1, 0, 0, 0, 1, 0, depth[1], depth[2], 1 },
      { c, s, 0, -s, c, 0 }, { 1, math.tan(math.rad(slant[1])), x, math.tan(math.rad(slant[2])), 1, y })
  end
  return {
    angle = angle, scale = scale, shear = shear, perspective = tilt, size = { size[1], size[2] }, matrix = matrix,
  }
end

define(moves.by_matrix {
  name = "ShiftScaleRotate",
  summary = "Tilts, turns, scales and shears about the middle and shifts, onto a canvas of any size.",
  example = "T.ShiftScaleRotate { rotate_limit = 15, output_size = 32, p = 1 }",
  args = {
    { "shift_limit", shares, default = 0.0625, doc = "the range of the shift, as a share of the result's sides" },
    { "scale_limit", limits, default = 0.1, doc = "the range of the factor, less 1" },
    { "rotate_limit", limits, default = 45, doc = "the range of the angle, counter-clockwise" },
    INTERPOLATION,
    border.MODE,
    { "shift_limit_x", shares, optional = true, doc = "takes the place of `shift_limit` for x" },
    { "shift_limit_y", shares, optional = true, doc = "takes the place of `shift_limit` for y" },
    args.of(core.internal.set_rotate_method, "rotate_method", { optional = true }),
    fill.declaration,
    border.FILL_MASK,
    { "output_size", valid.size, optional = true,
      doc = "the height and width of the result, also when `p` leaves the picture as it is" },
    HALF_THE_TIME,
    { "shear", valid.range(valid.number(-180, 180), valid.either_way), default = 0,
      doc = "the range of the degrees along x, and of those along y" },
    { "perspective", shares, default = 0,
      doc = "the range of how much depth grows with each pixel to the right, and down; up to about 0.001" },
  },
  geometric = true,
  init = function(self)
    if self.scale_limit[1] <= -1 then args.fail("ShiftScaleRotate", "scale_limit must stay above -1") end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("ShiftScaleRotate", leaves)
    if random.chance(self.p) then return draw_matrix(self, height, width) end
    local size = self.output_size
    if not size then return false end
    return { size = { size[1], size[2] }, matrix = { 1, 0, (size[2] - width) // 2, 0, 1, (size[1] - height) // 2 } }
  end,
})

define(moves.by_maps(map_makers.grid, {
  name = "GridDistortion",
  summary = "Stretches and squeezes the columns and rows of a grid.",
  example = "T.GridDistortion { num_steps = 4, p = 1 }",
  args = {
    { "num_steps", valid.integer(1, 10000), default = 5, doc = "the cells along each side" },
    { "distort_limit", shares, default = 0.3, doc = "the range of how much more than itself a cell shows" },
    INTERPOLATION,
    { "normalized", valid.boolean, default = true, doc = "keeps the picture's edges where they are" },
    HALF_THE_TIME,
    border.MODE,
    fill.declaration,
    border.FILL_MASK,
  },
  geometric = true,
  make_params = function(self, leaves)
    return random.chance(self.p) and map_makers.draw_grid(self, query.size("GridDistortion", leaves))
  end,
}))

define(moves.by_maps(map_makers.lens, {
  name = "OpticalDistortion",
  summary = "Bends the picture as a lens does, into a barrel or a cushion.",
  example = "T.OpticalDistortion { distort_limit = 0.3, p = 1 }",
  args = {
    { "distort_limit", limits, default = 0.05, doc = "the range of the coefficient; above 0 gives a barrel" },
    INTERPOLATION,
    { "mode", valid.choice("mode", { "camera", "fisheye" }), default = "camera", doc = "the model of the lens" },
    HALF_THE_TIME,
    border.MODE,
    fill.declaration,
    border.FILL_MASK,
  },
  geometric = true,
  make_params = function(self, leaves)
    if not random.chance(self.p) then return false end
    local height, width = query.size("OpticalDistortion", leaves)
    return { height = height, width = width, mode = self.mode, k = random.within(self.distort_limit) }
  end,
}))
