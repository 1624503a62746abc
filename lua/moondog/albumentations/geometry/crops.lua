-- Crops that do not look at the labels.
local F = require "moondog.functional"
local args = require "moondog.args"
local border = require "moondog.args.border"
local define = require "moondog.albumentations.define"
local framing = require "moondog.transforms.framing"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local floor, max, min = math.floor, math.max, math.min

local HEIGHT, WIDTH = { "height", framing.side, doc = "of the crop" }, { "width", framing.side, doc = "of the crop" }
local SIZE = { "size", valid.size, doc = "the height and width of the result" }

--- Adds a crop that may pad first. `needs` gives the height and width that the picture must have, and `choose` the
--- window in the padded picture.
---@param spec table a moondog.AlbumentationsSpec
---@param needs fun(self: table): integer, integer
---@param choose fun(self: table, height: integer, width: integer): moondog.Window
local function padded_crop(spec, needs, choose)
  local who, shared = "A." .. spec.name, {
    { "pad_if_needed", valid.boolean, default = false, doc = "pads a picture that is too small" },
    { "pad_position", framing.position, default = "center", doc = "where the picture goes then" },
    parameters.BORDER_MODE, parameters.FILL, parameters.FILL_MASK,
  }
  table.move(shared, 1, #shared, #spec.args + 1, spec.args)
  spec.p = 1
  spec.make_params = function(self, leaves)
    local height, width = query.size(who, leaves)
    local least_height, least_width = needs(self)
    local x, y = framing.missing(width, least_width), framing.missing(height, least_height)
    if x + y > 0 and not self.pad_if_needed then
      args.fail(who, "needs a picture of %dx%d or more, got %dx%d. Set pad_if_needed = true", least_height, least_width,
        height, width)
    end
    local padding = x + y > 0 and framing.padding(self.pad_position, x, y) or nil
    return { padding = padding, window = choose(self, height + y, width + x) }
  end
  function spec.transform(self, leaf, params)
    if params.padding then leaf = F.pad(leaf, params.padding, border.of(self, leaf)) end
    return framing.crop(self, leaf, params.window)
  end
  function spec.move(self, params)
    return params.padding and {
      padding = params.padding, after = function(leaf) return framing.crop(self, leaf, params.window) end,
    }
  end
  define.geometry(spec)
end

---@param self table
---@return integer, integer
local function own_size(self) return self.height, self.width end

padded_crop({
  name = "CenterCrop",
  summary = "Crops the centre.",
  example = "A.CenterCrop(48, 64)",
  args = { HEIGHT, WIDTH },
}, own_size, function(self, height, width)
  local h, w = own_size(self)
  return { top = (height - h) // 2, left = (width - w) // 2, height = h, width = w }
end)

padded_crop({
  name = "RandomCrop",
  summary = "Crops at a random place.",
  example = "A.RandomCrop(48, 64)",
  args = { HEIGHT, WIDTH },
}, own_size, function(self, height, width) return framing.draw_window(self.height, self.width, height, width) end)

padded_crop({
  name = "Crop",
  summary = "Crops a fixed rectangle. If the picture is padded, that is a rectangle of the padded picture.",
  example = "A.Crop(8, 4, 64, 48)",
  args = {
    { "x_min", valid.integer(0), default = 0, doc = "the first column, from 0" },
    { "y_min", valid.integer(0), default = 0, doc = "the first row, from 0" },
    { "x_max", framing.side, default = 1024, doc = "the column after the last" },
    { "y_max", framing.side, default = 1024, doc = "the row after the last" },
  },
  init = function(self)
    if self.x_max <= self.x_min or self.y_max <= self.y_min then
      args.fail("A.Crop", "x_max must be above x_min, and y_max above y_min")
    end
  end,
}, function(self) return self.y_max, self.x_max end, function(self)
  return { top = self.y_min, left = self.x_min, height = self.y_max - self.y_min, width = self.x_max - self.x_min }
end)

--- Draws the start and length of what is left of an axis, which is a pixel at least.
---@param length integer
---@param before number the greatest share to cut at its start
---@param after number and at its end
---@return integer, integer
local function draw_rest(length, before, after)
  local start = random.integer(0, min(floor(before * length), length - 1))
  return start, random.integer(max(start + 1, floor((1 - after) * length)), length) - start
end

define.geometry {
  name = "RandomCropFromBorders",
  summary = "Cuts a random strip off each side.",
  example = "A.RandomCropFromBorders(0.3, 0.3, 0.3, 0.3)",
  args = {
    { "crop_left", valid.probability, default = 0.1, doc = "the greatest share of the width to cut there" },
    { "crop_right", valid.probability, default = 0.1, doc = "the greatest share of the width to cut there" },
    { "crop_top", valid.probability, default = 0.1, doc = "the greatest share of the height to cut there" },
    { "crop_bottom", valid.probability, default = 0.1, doc = "the greatest share of the height to cut there" },
  },
  p = 1,
  init = function(self)
    if self.crop_left + self.crop_right > 1 or self.crop_top + self.crop_bottom > 1 then
      args.fail("A.RandomCropFromBorders", "the shares of two opposite sides must not add up to more than 1")
    end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("A.RandomCropFromBorders", leaves)
    local left, w = draw_rest(width, self.crop_left, self.crop_right)
    local top, h = draw_rest(height, self.crop_top, self.crop_bottom)
    return { top = top, left = left, height = h, width = w }
  end,
  transform = framing.crop,
}

---@param self table
---@param leaf moondog.Tensor
---@param window moondog.Window
---@return moondog.Tensor
local function crop_and_resize(self, leaf, window)
  local filter = sampling.filter_of(self, window.height, window.width, self.size)
  return sampling.resized_crop(leaf, window, self.size, filter)
end

define.geometry {
  name = "RandomResizedCrop",
  summary = "Crops a region of a random area and shape, and resizes it.",
  example = "A.RandomResizedCrop { size = { 96, 96 } }",
  args = {
    SIZE,
    parameters.range("scale", valid.probability, { 0.08, 1 }, "the region's share of the area"),
    parameters.range("ratio", valid.positive, { 3 / 4, 4 / 3 }, "the region's width over its height"),
    parameters.INTERPOLATION, parameters.MASK_INTERPOLATION, sampling.AREA_FOR_DOWNSCALE,
  },
  p = 1,
  make_params = function(self, leaves) return framing.draw_region(self, query.size("A.RandomResizedCrop", leaves)) end,
  transform = crop_and_resize,
}

define.geometry {
  name = "RandomSizedCrop",
  summary = "Crops a region of a random height, and resizes it. A side that is too long is cut to the picture's.",
  example = "A.RandomSizedCrop({ 40, 80 }, { 96, 96 })",
  args = {
    { "min_max_height", valid.range(framing.side, valid.twice), doc = "the region's height in pixels" },
    SIZE,
    { "w2h_ratio", valid.positive, default = 1, doc = "the region's width over its height" },
    parameters.INTERPOLATION, parameters.MASK_INTERPOLATION, sampling.AREA_FOR_DOWNSCALE,
  },
  p = 1,
  make_params = function(self, leaves)
    local height, width = query.size("A.RandomSizedCrop", leaves)
    local h = random.integer(self.min_max_height[1], self.min_max_height[2])
    return framing.draw_window(min(h, height), max(floor(min(h * self.w2h_ratio, width)), 1), height, width)
  end,
  transform = crop_and_resize,
}
