-- Transforms that move the frame around a picture: crops and pads.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local custom_types = require "moondog.tensor.custom_types"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local framing = require "moondog.transforms.framing"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local SIZE = { "size", valid.size, doc = "the height and width of the result" }
local PADDING_MODE = args.of(F.pad, "padding_mode")

define {
  name = "CenterCrop",
  summary = "Crops the centre, and pads with zeros where the picture is smaller.",
  example = "T.CenterCrop(24)",
  args = { SIZE },
  geometric = true,
  counts_pixels = true,
  transform = function(self, leaf) return F.center_crop(leaf, self.size) end,
}

define {
  name = "Pad",
  summary = "Adds a border.",
  example = "T.Pad(4, { fill = { Image = 114, Mask = 255 } })",
  args = { args.of(F.pad, "padding"), fill.declaration, PADDING_MODE },
  geometric = true,
  counts_pixels = true,
  transform = function(self, leaf) return F.pad(leaf, self.padding, fill.of(self.fill, leaf), self.padding_mode) end,
}

---@param padding integer|integer[]|false|nil
---@return integer left, integer top, integer right, integer bottom
local function sides(padding)
  if type(padding) ~= "table" then padding = { padding or 0 } end
  return padding[1], padding[2] or padding[1], padding[3] or padding[1], padding[4] or padding[2] or padding[1]
end

define {
  name = "RandomCrop",
  summary = "Crops at a random place, after padding if that is asked for.",
  example = "T.RandomCrop(32, { padding = 4 })",
  args = {
    SIZE,
    args.of(F.pad, "padding", { optional = true }),
    { "pad_if_needed", valid.boolean, default = false, doc = "pads both sides of a picture that is too small" },
    fill.declaration,
    PADDING_MODE,
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("RandomCrop", leaves)
    local left, top, right, bottom = sides(self.padding)
    local spare_y, spare_x = height + top + bottom - self.size[1], width + left + right - self.size[2]
    if self.pad_if_needed and spare_y < 0 then top, bottom, spare_y = top - spare_y, bottom - spare_y, -spare_y end
    if self.pad_if_needed and spare_x < 0 then left, right, spare_x = left - spare_x, right - spare_x, -spare_x end
    if spare_y < 0 or spare_x < 0 then
      args.fail("RandomCrop", "a crop of %dx%d does not fit in a picture of %dx%d. Set pad_if_needed = true",
        self.size[1], self.size[2], height + top + bottom, width + left + right)
    end
    return {
      padding = (left ~= 0 or top ~= 0 or right ~= 0 or bottom ~= 0) and { left, top, right, bottom } or nil,
      top = random.integer(0, spare_y),
      left = random.integer(0, spare_x),
      crops = spare_y > 0 or spare_x > 0,
    }
  end,
  transform = function(self, leaf, params)
    if params.padding then leaf = F.pad(leaf, params.padding, fill.of(self.fill, leaf), self.padding_mode) end
    return params.crops and F.crop(leaf, params.top, params.left, self.size[1], self.size[2]) or leaf
  end,
}

define {
  name = "RandomResizedCrop",
  summary = "Crops a random region and resizes it.",
  example = "T.RandomResizedCrop(224, { scale = { 0.25, 1 } })",
  args = {
    SIZE,
    { "scale", valid.range(valid.number(0)), default = { 0.08, 1 }, doc = "the region's share of the area" },
    { "ratio", valid.range(valid.positive), default = { 3 / 4, 4 / 3 }, doc = "the region's width over its height" },
    args.of(F.resize, "interpolation"),
    args.of(F.resize, "antialias"),
  },
  geometric = true,
  make_params = function(self, leaves) return framing.draw_region(self, query.size("RandomResizedCrop", leaves)) end,
  transform = function(self, leaf, region)
    return F.resized_crop(leaf, region.top, region.left, region.height, region.width, self.size, self.interpolation,
      self.antialias)
  end,
}

define {
  name = "RandomZoomOut",
  summary = "Puts the picture at a random place on a larger canvas.",
  example = "T.RandomZoomOut { fill = { 123, 117, 104 } }",
  args = {
    fill.declaration,
    { "side_range", valid.range(valid.number(1)), default = { 1, 4 }, doc = "how many times longer the sides get" },
    { "p", valid.probability, default = 0.5, doc = "the chance of a zoom" },
  },
  geometric = true,
  make_params = function(self, leaves)
    if not random.chance(self.p) then return false end
    local height, width = query.size("RandomZoomOut", leaves)
    local zoom = random.within(self.side_range)
    local more_x, more_y = math.floor(width * zoom) - width, math.floor(height * zoom) - height
    local left, top = math.floor(random.uniform(0, more_x)), math.floor(random.uniform(0, more_y))
    return { padding = { left, top, more_x - left, more_y - top } }
  end,
  transform = function(self, leaf, params) return F.pad(leaf, params.padding, fill.of(self.fill, leaf)) end,
}

---@param name string
---@param summary string
---@param declarations moondog.Declaration[]
---@param crop fun(picture: moondog.Tensor, size: integer[], vertical_flip?: boolean): ...
local function several_crops(name, summary, declarations, crop)
  define {
    name = name,
    summary = summary,
    example = ("T.%s(16)"):format(name),
    args = declarations,
    geometric = true,
    transform = function(self, leaf)
      local kind = core.type(leaf)
      if core.type_names[kind] == "custom" and custom_types.passes("crop", leaf) then return leaf end
      if transform.SPATIAL[kind] and not transform.PICTURES[kind] then
        args.fail(name, "gives several pictures, so it cannot keep labels with them, got %s", core.describe(leaf))
      end
      return { crop(leaf, self.size, self.vertical_flip) }
    end,
  }
end

several_crops("FiveCrop", "Puts a list of the four corners and the centre in each picture's place.", { SIZE },
  F.five_crop)
several_crops("TenCrop", "Puts a list of five crops, and of those of the mirror image, in each picture's place.",
  { SIZE, { "vertical_flip", valid.boolean, default = false, doc = "mirrors top to bottom instead" } }, F.ten_crop)
