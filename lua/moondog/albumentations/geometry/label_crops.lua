-- Crops that look at the labels to choose their place.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local framing = require "moondog.transforms.framing"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local floor, max, min = math.floor, math.max, math.min

local HEIGHT = { "height", framing.side, doc = "of the result" }
local WIDTH = { "width", framing.side, doc = "of the result" }
local EROSION_RATE = {
  "erosion_rate", valid.probability, default = 0, doc = "the share of each side around all boxes that may be cut",
}

---@param value number
---@param low number
---@param high number
---@return number
local function clamp(value, low, high) return min(max(value, low), high) end

---@param who string
---@return fun(self: table, leaves: moondog.Tensor[]): moondog.Window
local function around_boxes(who)
  return function(self, leaves)
    return framing.draw_around(framing.box_rows(leaves), self.erosion_rate, query.size(who, leaves))
  end
end

define.geometry {
  name = "BBoxSafeRandomCrop",
  summary = "Crops a random region that holds all boxes.",
  example = "A.BBoxSafeRandomCrop(0.5)",
  args = { EROSION_RATE },
  p = 1,
  make_params = around_boxes "A.BBoxSafeRandomCrop",
  transform = framing.crop,
}

define.geometry {
  name = "RandomSizedBBoxSafeCrop",
  summary = "Crops a random region that holds all boxes, and resizes it.",
  example = "A.RandomSizedBBoxSafeCrop(96, 96, 0.5)",
  args = { HEIGHT, WIDTH, EROSION_RATE, parameters.INTERPOLATION, parameters.MASK_INTERPOLATION },
  p = 1,
  make_params = around_boxes "A.RandomSizedBBoxSafeCrop",
  transform = function(self, leaf, window)
    return sampling.resized_crop(leaf, window, { self.height, self.width }, self.interpolation)
  end,
}

--- The size of the sample, which must have room for the transform's crop.
---@param who string
---@param self table
---@param leaves moondog.Tensor[]
---@return integer height, integer width
local function room_for_crop(who, self, leaves)
  local height, width = query.size(who, leaves)
  if self.height > height or self.width > width then
    args.fail(who, "a crop of %dx%d does not fit in a picture of %dx%d. Put A.PadIfNeeded before it", self.height,
      self.width, height, width)
  end
  return height, width
end

--- Draws the start of a crop along one axis. Without erosion, the shorter of the crop and the box lies within the
--- other. With all of it, they only meet.
---@param low number of the box
---@param high number
---@param erosion number
---@param length integer of the crop
---@param room integer of the picture
---@return integer
local function draw_start(low, high, erosion, length, room)
  local margin, last = (high - low) * erosion, room - length
  local a, b = clamp(low + margin, 0, last), clamp(high - margin - length, 0, last)
  local start = floor(random.uniform(min(a, b), max(a, b)))
  -- Rounding down must not lose the last sliver of the box.
  return floor(clamp(max(start, floor(low) - length + 1), 0, last))
end

define.geometry {
  name = "AtLeastOneBBoxRandomCrop",
  summary = "Crops at a random place that shows one of the boxes, or anywhere if there is none.",
  example = "A.AtLeastOneBBoxRandomCrop(48, 64)",
  args = {
    HEIGHT, WIDTH,
    {
      "erosion_factor", valid.probability, default = 0,
      doc = "at 0 the crop holds as much of the box as it can, and at 1 it need only touch it",
    },
  },
  p = 1,
  make_params = function(self, leaves)
    local height, width = room_for_crop("A.AtLeastOneBBoxRandomCrop", self, leaves)
    local shown = {}
    for _, box in ipairs(framing.box_rows(leaves)) do
      if min(box[3], width) > max(box[1], 0) and min(box[4], height) > max(box[2], 0) then shown[#shown + 1] = box end
    end
    if not shown[1] then return framing.draw_window(self.height, self.width, height, width) end
    local box = shown[random.integer(1, #shown)]
    local left = draw_start(box[1], box[3], self.erosion_factor, self.width, width)
    local top = draw_start(box[2], box[4], self.erosion_factor, self.height, height)
    return { top = top, left = left, height = self.height, width = self.width }
  end,
  transform = framing.crop,
}

local corners = valid.list(valid.number(), 4)

--- The corners of the box that A.RandomCropNearBBox was given. Some of it lies on the picture.
---@param self table
---@param given any
---@param height integer
---@param width integer
---@return number[]
local function cropping_box(self, given, height, width)
  local who, rows = "A.RandomCropNearBBox", given
  if core.type(given) == "BoundingBoxes" then rows = core.internal.box_bounds(given) end
  local box = corners.check(core.type(rows) and rows:flatten():tolist() or rows, who)
  if not box then
    args.fail(who, "the sample's %s must be one box: { x_min, y_min, x_max, y_max } in pixels, or md.BoundingBoxes. "
      .. "Got %s", self.cropping_bbox_key, core.describe(given))
  end
  if min(box[3], width) <= max(box[1], 0) or min(box[4], height) <= max(box[2], 0) then
    args.fail(who, "%s, { %s }, has no area in a picture of %dx%d", self.cropping_bbox_key, table.concat(box, ", "),
      height, width)
  end
  return box
end

--- Draws the start and length of a crop along one axis, by shifting both ends. If they cross, they stay as they were.
---@param low number
---@param high number
---@param share number of the length between them
---@param room integer
---@return integer, integer
local function draw_near(low, high, share, room)
  local most = rounding.round(min((high - low) * share, 1 << 30))
  local start = max(floor(low) + random.integer(-most, most), 0)
  local stop = min(math.ceil(high) + random.integer(-most, most), room)
  if stop <= start then start, stop = max(floor(low), 0), min(math.ceil(high), room) end
  return start, stop - start
end

define.geometry {
  name = "RandomCropNearBBox",
  summary = "Crops to a box that comes with the sample, after shifting each of its edges.",
  args = {
    {
      "max_part_shift", valid.pair(valid.probability, function(most) return 0, most end), default = { 0, 0.3 },
      ambiguous = true, doc = "the greatest shifts, as shares of the box: the lesser up and down, the greater sideways",
    },
    { "cropping_bbox_key", valid.string, default = "cropping_bbox", doc = "the field that holds the box" },
  },
  p = 1,
  uses_up = "cropping_bbox_key",
  init = function(self)
    if self.cropping_bbox_key == "boxes" or self.cropping_bbox_key == "bboxes" then
      args.fail("A.RandomCropNearBBox", "cropping_bbox_key must name a field of its own, and not the objects' boxes")
    end
  end,
  make_params = function(self, leaves, opened)
    local height, width = query.size("A.RandomCropNearBBox", leaves)
    local box, shares = cropping_box(self, opened and opened.taken, height, width), self.max_part_shift
    local left, w = draw_near(box[1], box[3], max(shares[1], shares[2]), width)
    local top, h = draw_near(box[2], box[4], min(shares[1], shares[2]), height)
    return { top = top, left = left, height = h, width = w }
  end,
  transform = framing.crop,
}

--- H x W: where the sample's class mask has a class, or else where it has an object. Nil if it has no such labels.
---@param self table
---@param leaves moondog.Tensor[]
---@return moondog.Tensor?
local function marked_pixels(self, leaves)
  local masks, polygons, mask = query.all(leaves, "Mask"), query.all(leaves, "Polygons")[1], nil
  for _, candidate in ipairs(masks) do mask = mask or candidate.semantic and candidate end
  mask = mask or masks[1] or polygons and F.polygons_to_masks(polygons)
  if not mask or mask:numel() == 0 then return nil end
  local marked = mask:as_tensor():ne(0)
  for _, value in ipairs(self.ignore_values or {}) do marked = marked & mask:ne(value) end
  if mask.ndim == 2 then return marked end
  marked = marked:reshape(-1, F.get_size(mask))
  for _, plane in ipairs(self.ignore_channels or {}) do
    if plane < #marked then marked[plane + 1] = false end
  end
  return marked:any(1)
end

--- One of the marked pixels, each as likely as any other.
---@param marked moondog.Tensor
---@return integer? x, integer? y
local function draw_pixel(marked)
  local counts = marked:sum(2) --[[@as moondog.Tensor]]
  if counts:max() == 0 then return nil end
  local row = random.weighted(counts:tolist())
  return random.weighted(marked[row]:int():tolist()) - 1, row - 1
end

---@param element moondog.Validator
---@return moondog.Validator
local function any_number_of(element)
  local some = valid.one_or_more(element)
  return {
    type = some.type,
    check = function(value, who)
      if type(value) == "table" and next(value) == nil then return value end
      return some.check(value, who)
    end,
  }
end

define.geometry {
  name = "CropNonEmptyMaskIfExists",
  summary = "Crops at a random place that shows some of the mask, or anywhere if that is empty.",
  example = "A.CropNonEmptyMaskIfExists(48, 64)",
  args = {
    HEIGHT, WIDTH,
    { "ignore_values", any_number_of(valid.number()), optional = true, doc = "ids that count as empty, as 0 does" },
    { "ignore_channels", any_number_of(valid.integer(0)), optional = true, doc = "planes to pass over, from 0" },
  },
  p = 1,
  make_params = function(self, leaves)
    local height, width = room_for_crop("A.CropNonEmptyMaskIfExists", self, leaves)
    local marked, x, y = marked_pixels(self, leaves), nil, nil
    if marked then x, y = draw_pixel(marked) end
    if not x then return framing.draw_window(self.height, self.width, height, width) end
    local left = clamp(x - random.integer(0, self.width - 1), 0, width - self.width)
    local top = clamp(y - random.integer(0, self.height - 1), 0, height - self.height)
    return { top = top, left = left, height = self.height, width = self.width }
  end,
  transform = framing.crop,
}
