-- Warps under Albumentations' names.
local F = require "moondog.functional"
local args = require "moondog.args"
local border = require "moondog.args.border"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local set_rotate_method = core.internal.set_rotate_method
local tensors = core.tensor_functions

local INTERPOLATION = args.of(F.warp, "interpolation")
local HALF_THE_TIME = { "p", valid.probability, default = 0.5, doc = "the chance of a change" }
local shares = valid.range(valid.number(-1, 1), valid.either_way)
local limits = valid.range(valid.number(), valid.either_way)

---@param self table
---@param height integer
---@param width integer
---@return table
local function draw_similarity(self, height, width)
  local size = self.output_size or { height, width }
  local angle, scale = random.within(self.rotate_limit), 1 + random.within(self.scale_limit)
  local x = size[2] * (0.5 + random.within(self.shift_limit_x or self.shift_limit))
  local y = size[1] * (0.5 + random.within(self.shift_limit_y or self.shift_limit))
  local c, s = scale * math.cos(math.rad(angle)), scale * math.sin(math.rad(angle))
  return {
    angle = angle,
    scale = scale,
    size = { size[1], size[2] },
    matrix = { c, s, x - (c * width + s * height) / 2, -s, c, y - (c * height - s * width) / 2 },
  }
end

define {
  name = "ShiftScaleRotate",
  summary = "Turns and scales about the middle and shifts, onto a canvas of any size.",
  example = "T.ShiftScaleRotate { rotate_limit = 15, output_size = 32, p = 1 }",
  args = {
    { "shift_limit", shares, default = 0.0625, doc = "the range of the shift, as a share of the result's sides" },
    { "scale_limit", limits, default = 0.1, doc = "the range of the factor, less 1" },
    { "rotate_limit", limits, default = 45, doc = "the range of the angle, counter-clockwise" },
    INTERPOLATION,
    border.MODE,
    { "shift_limit_x", shares, optional = true, doc = "takes the place of `shift_limit` for x" },
    { "shift_limit_y", shares, optional = true, doc = "takes the place of `shift_limit` for y" },
    args.of(set_rotate_method, "rotate_method", { optional = true }),
    fill.declaration,
    border.FILL_MASK,
    { "output_size", valid.size, optional = true,
      doc = "the height and width of the result, also when `p` leaves the picture as it is" },
    HALF_THE_TIME,
  },
  geometric = true,
  init = function(self)
    if self.scale_limit[1] <= -1 then args.fail("ShiftScaleRotate", "scale_limit must stay above -1") end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("ShiftScaleRotate", leaves)
    if random.chance(self.p) then return draw_similarity(self, height, width) end
    local size = self.output_size
    if not size then return false end
    return { size = { size[1], size[2] }, matrix = { 1, 0, (size[2] - width) // 2, 0, 1, (size[1] - height) // 2 } }
  end,
  transform = function(self, leaf, params)
    local own_method = self.rotate_method and core.type(leaf) == "BoundingBoxes" and leaf.rotate_method
    if own_method then leaf = set_rotate_method(leaf, self.rotate_method) end
    leaf = F.warp(leaf, params.matrix, params.size, self.interpolation, border.of(self, leaf))
    return own_method and set_rotate_method(leaf, own_method) or leaf
  end,
}

--- Gives a `transform` that remaps. The maps follow from the parameters, and all leaves of a sample share them.
---@param make_maps fun(params: table): moondog.Tensor, moondog.Tensor
---@return fun(self: table, leaf: moondog.Tensor, params: table): moondog.Tensor
local function remapping(make_maps)
  local made = setmetatable({}, { __mode = "k" })
  return function(self, leaf, params)
    made[params] = made[params] or { make_maps(params) }
    return F.remap(leaf, made[params][1], made[params][2], self.interpolation, border.of(self, leaf))
  end
end

--- How much of the input each cell of one axis shows, where 1 is its own length.
---@param self table
---@return number[]
local function draw_stretches(self)
  local stretches, total = {}, 0
  for i = 1, self.num_steps do
    stretches[i] = math.max(1 + random.within(self.distort_limit), 0.01) -- a cell that shows nothing has no inverse
    total = total + stretches[i]
  end
  for i = 1, self.normalized and #stretches or 0 do stretches[i] = stretches[i] * #stretches / total end
  return stretches
end

---@param stretches number[]
---@param length integer
---@return moondog.Tensor
local function stretched_axis(stretches, length)
  local cell, starts, sources = length / #stretches, { 0 }, {}
  for i, stretch in ipairs(stretches) do starts[i + 1] = starts[i] + stretch * cell end
  for i = 1, length do
    local before = math.floor((i - 0.5) / cell)
    sources[i] = starts[before + 1] + (i - 0.5 - before * cell) * stretches[before + 1] - 0.5
  end
  return core.tensor(sources, { dtype = "float32" })
end

define {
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
    if not random.chance(self.p) then return false end
    local height, width = query.size("GridDistortion", leaves)
    return { height = height, width = width, across = draw_stretches(self), down = draw_stretches(self) }
  end,
  transform = remapping(function(grid)
    return stretched_axis(grid.across, grid.width):unsqueeze(1), stretched_axis(grid.down, grid.height):unsqueeze(2)
  end),
}

--- "camera" is OpenCV's lens with k1 = k2 = k, and with the width and the height as focal lengths.
---@param lens { height: integer, width: integer, k: number, mode: string }
---@return moondog.Tensor, moondog.Tensor
local function lens_maps(lens)
  local height, width = lens.height, lens.width
  local x = tensors.arange(width, { dtype = "float32" }):unsqueeze(1) - width / 2
  local y = tensors.arange(height, { dtype = "float32" }):unsqueeze(2) - height / 2
  local zoom
  if lens.mode == "camera" then
    local radius_squared = (x / width) ^ 2 + (y / height) ^ 2
    zoom = (radius_squared + 1):mul_(radius_squared):mul_(lens.k):add_(1)
  else
    local k = lens.k * 4 / (width ^ 2 + height ^ 2)
    zoom = (x * x * k + 1) + y * y * k
  end
  return (zoom * x):add_(width / 2), zoom:mul_(y):add_(height / 2)
end

define {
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
  transform = remapping(lens_maps),
}
