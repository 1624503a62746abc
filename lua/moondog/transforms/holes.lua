-- What the transforms that cut holes share. Each says where its holes lie, and this fills them and covers the labels.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local levels = require "moondog.tensor.levels"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

---@alias moondog.Hole { top: integer, left: integer, height: integer, width: integer, seed: integer? }

---@class moondog.HolesSpec: moondog.AlbumentationsSpec
---@field place fun(self: table, add: function, height: integer, width: integer, opened: moondog.Sample?) calls `add`
---  with the top, left, height and width of each hole

local holes = {}

holes.per_channel = valid.one_or_more(valid.number())

--- A number, a list with one for each channel, or one of `words`.
---@param words string[]
---@return moondog.Validator
function holes.values_or(words)
  local word = valid.choice("value", words)
  return {
    type = holes.per_channel.type .. "|" .. word.type,
    check = function(value, who) return (type(value) == "string" and word or holes.per_channel).check(value, who) end,
  }
end

--- The same validator, which gives the reason why Albumentations' two ways of inpainting are refused.
---@param validator moondog.Validator
---@return moondog.Validator
function holes.without_inpainting(validator)
  return {
    type = validator.type,
    check = function(value, who)
      if value == "inpaint_telea" or value == "inpaint_ns" then
        args.fail(who, 'fill cannot be "%s", since moondog has no inpainting. Give a colour', value)
      end
      return validator.check(value, who)
    end,
  }
end

local SIDE, SIDES = "in pixels, or as shares of the picture's if the range stays below 1", valid.range(valid.number(0))

holes.NUM_HOLES_RANGE = {
  "num_holes_range", valid.range(valid.integer(1, 1024), valid.twice), default = { 1, 2 }, doc = "how many holes",
}
holes.HOLE_HEIGHT_RANGE = { "hole_height_range", SIDES, default = { 0.1, 0.2 }, doc = "a hole's height: " .. SIDE }
holes.HOLE_WIDTH_RANGE = { "hole_width_range", SIDES, default = { 0.1, 0.2 }, doc = "a hole's width: " .. SIDE }
holes.FILL = {
  "fill", holes.without_inpainting(holes.values_or { "random", "random_uniform" }), default = 0,
  doc = 'one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole',
}
holes.FILL_MASK = {
  "fill_mask", holes.per_channel, optional = true,
  doc = "the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes",
}

---@param who string
---@param name string
---@param values number[]|string
---@param channels integer
function holes.check_count(who, name, values, channels)
  if type(values) == "table" and #values ~= 1 and #values ~= channels then
    args.fail(who, "%s has %d values for %d channels", name, #values, channels)
  end
end

---@param raster moondog.Tensor
---@return integer
local function channels_of(raster) return raster.shape[raster.ndim - 2] or 1 end

--- Uniform noise over the 256 levels, made by letting very wide Gaussian noise wrap around in uint8.
---@param who string
---@param picture moondog.Tensor
---@param height integer
---@param width integer
---@param seed integer
---@return moondog.Tensor
function holes.random_colours(who, picture, height, width, seed)
  local zeros = tensors.zeros({ channels_of(picture), height, width }, { dtype = "uint8" })
  return levels.like(who, F.gaussian_noise(zeros, 20, 4, false, seed), picture:as_tensor())
end

--- Overwrites a rectangle of a picture or mask.
---@param raster moondog.Tensor
---@param hole moondog.Hole
---@param values moondog.Tensor|number[]
---@return moondog.Tensor
local function erase(raster, hole, values)
  local top, left, height, width = hole.top, hole.left, hole.height, hole.width
  if core.type(raster) ~= "Mask" then return F.erase(raster, top, left, height, width, values) end
  return core.internal.erase(raster, top, left, height, width,
    core.tensor(values, { dtype = raster.dtype }):reshape(-1, 1, 1))
end

--- Overwrites a picture or mask where `hidden` is true.
---@param raster moondog.Tensor
---@param hidden moondog.Tensor of its height and width, with one plane or one for each channel
---@param values moondog.Tensor|number[]
---@return moondog.Tensor
function holes.fill_where(raster, hidden, values)
  local height, width = core.spatial_size(raster)
  local filled = erase(raster, { top = 0, left = 0, height = height, width = width }, values)
  return F.paste(raster, filled, 0, 0, hidden:to(raster.device))
end

local GREATEST = { uint8 = 255, uint16 = 65535 }

--- What the holes of a leaf are filled with, or nil if it gets none.
---@param who string
---@param leaf moondog.Tensor
---@param fill number[]|string
---@param fill_mask? number|number[]
---@return number[]|string|nil
function holes.values_for(who, leaf, fill, fill_mask)
  local kind = core.type(leaf)
  if kind == "Polygons" or core.traits.quantity[kind] or kind == "Mask" and not fill_mask then return nil end
  if kind == "Mask" then
    fill = not leaf.semantic and { 0 } or type(fill_mask) == "table" and fill_mask or { fill_mask }
  end
  if core.type_names[kind] == "built-in" then
    holes.check_count(who, kind == "Mask" and "the fill of masks" or "fill", fill, channels_of(leaf))
    local greatest = GREATEST[leaf.dtype]
    for _, value in ipairs(greatest and type(fill) == "table" and fill or {}) do
      if value < 0 or value > greatest then args.fail(who, "a fill of %g does not fit %s", value, leaf.dtype) end
    end
  end
  return fill
end

--- Paints rectangles on a plane of zeros.
---@param like moondog.Tensor gives the height and width
---@param sides moondog.Tensor|number[] the left, top, right and bottom of each in turn
---@param values? moondog.Tensor N x 1, for a plane of int32. Without them it is of uint8, and all are painted with 1
---@return moondog.Tensor
function holes.stencil(like, sides, values)
  local corners = core.tensor(sides, { dtype = "float64" }):reshape(-1, 4)
    :index_select(2, core.tensor { 1, 2, 3, 2, 3, 4, 1, 4 }):reshape(-1, 4, 2)
  local plane = tensors.zeros({ core.spatial_size(like) }, { dtype = values and "int32" or "uint8" })
  return F.draw_polygons(plane, corners, values or 1, { softness = 0 })
end

---@param list moondog.Hole[]
---@return number[]
local function sides_of(list)
  local sides = {}
  for i, hole in ipairs(list) do
    local at = 4 * i
    sides[at - 3], sides[at - 2], sides[at - 1], sides[at] =
      hole.left, hole.top, hole.left + hole.width, hole.top + hole.height
  end
  return sides
end

--- Fills any number of holes in one pass over the picture.
---@param who string
---@param raster moondog.Tensor
---@param list moondog.Hole[]
---@param values number[]|string
---@return moondog.Tensor
local function fill_together(who, raster, list, values)
  local sides, height, width = sides_of(list), core.spatial_size(raster)
  local patch = values --[[@as moondog.Tensor|number[] ]]
  if values == "random" then
    patch = holes.random_colours(who, raster, height, width, list[1].seed)
  elseif values == "random_uniform" then
    local owners = holes.stencil(raster, sides, tensors.arange(1, #list + 1):unsqueeze(2)):clamp_min(1):flatten()
    patch = holes.random_colours(who, raster, 1, #list, list[1].seed):index_select(3, owners):reshape(-1, height, width)
  end
  return holes.fill_where(raster, holes.stencil(raster, sides), patch)
end

-- A step for each hole touches only its pixels, and runs on a GPU. But a plan is computed whenever it has grown by 32
-- steps, so a fine grid would copy the picture thousands of times. Random fills gain less from one pass, since it
-- makes values for all of the picture.
local MOST_ONE_BY_ONE, MOST_RANDOM_ONE_BY_ONE = 16, 1024

---@param who string
---@param self table
---@param leaf moondog.Tensor
---@param list moondog.Hole[]
---@return moondog.Tensor
local function cut(who, self, leaf, list)
  local kind = core.type(leaf)
  if kind == "BoundingBoxes" or kind == "KeyPoints" then return core.internal.cover(leaf, sides_of(list)) end
  local values = holes.values_for(who, leaf, self.fill or { 0 }, self.fill_mask)
  if not values then return leaf end
  local most = type(values) == "string" and MOST_RANDOM_ONE_BY_ONE or MOST_ONE_BY_ONE
  if #list > most and core.type_names[kind] == "built-in" then return fill_together(who, leaf, list, values) end
  for _, hole in ipairs(list) do
    leaf = erase(leaf, hole, values == "random" and holes.random_colours(who, leaf, hole.height, hole.width, hole.seed)
      or values == "random_uniform" and holes.random_colours(who, leaf, 1, 1, hole.seed) or values --[[@as number[] ]])
  end
  return leaf
end

--- Completes the spec of a transform that cuts rectangles. They get its `fill` and `fill_mask`, if it has those.
---@param spec moondog.HolesSpec
---@return moondog.HolesSpec
function holes.cutting(spec)
  spec.concerns, spec.geometric, spec.keeps_positions = core.traits.spatial, true, true
  ---@param self table
  ---@param leaves moondog.Tensor[]
  ---@param opened? moondog.Sample
  ---@return table|false
  function spec.make_params(self, leaves, opened)
    local list, height, width = {}, query.size(spec.name, leaves)
    local function add(top, left, h, w)
      local seed = type(self.fill) == "string" and random.seed() or nil
      h, w = math.min(top + h, height) - math.max(top, 0), math.min(left + w, width) - math.max(left, 0)
      if h <= 0 or w <= 0 then return end
      list[#list + 1] = { top = math.max(top, 0), left = math.max(left, 0), height = h, width = w, seed = seed }
    end
    spec.place(self, add, height, width, opened)
    return #list > 0 and { holes = list }
  end
  function spec.transform(self, leaf, params) return cut(spec.name, self, leaf, params.holes) end
  return spec
end

--- A whole number of pixels in the range, and at most `length`.
---@param range number[]
---@param length integer
---@return integer
function holes.draw_pixels(range, length)
  return random.integer(math.floor(math.min(range[1], length)), math.floor(math.min(range[2], length)))
end

--- Pixels if the range reaches 1, and else shares of `length`.
---@param range number[]
---@param length integer
---@return integer
local function draw_side(range, length)
  return range[2] < 1 and math.floor(length * random.within(range)) or holes.draw_pixels(range, length)
end

--- The `place` of CoarseDropout.
---@param self table
---@param add function
---@param height integer
---@param width integer
function holes.scatter(self, add, height, width)
  for _ = 1, random.integer(self.num_holes_range[1], self.num_holes_range[2]) do
    local h, w = draw_side(self.hole_height_range, height), draw_side(self.hole_width_range, width)
    add(random.integer(0, height - h), random.integer(0, width - w), h, w)
  end
end

return holes
