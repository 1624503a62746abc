-- Crops that look at the labels to choose their place.
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local framing = require "moondog.transforms.framing"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local draw, floor, max, min = core.random, math.floor, math.max, math.min
local crop, internal = framing.crop, core.internal

-- RandomIoUCrop leaves a sample uncropped after this many rounds without an acceptable window.
local MOST_ROUNDS = 1000

---@param who string
---@param leaves moondog.Tensor[]
---@return number[][]
local function box_rows(who, leaves)
  if not query.all(leaves, "BoundingBoxes")[1] then args.fail(who, "the sample has no BoundingBoxes") end
  return framing.box_rows(leaves)
end

---@param box number[]
---@param left integer
---@param top integer
---@param right integer
---@param bottom integer
---@return boolean
local function has_centre_in(box, left, top, right, bottom)
  local x, y = (box[1] + box[3]) / 2, (box[2] + box[4]) / 2
  return left < x and x < right and top < y and y < bottom
end

---@param rows number[][]
---@param least number
---@param left integer
---@param top integer
---@param right integer
---@param bottom integer
---@return boolean
local function any_overlaps(rows, least, left, top, right, bottom)
  for i = 1, #rows do
    local box = rows[i]
    if has_centre_in(box, left, top, right, bottom) then
      local shared = (min(box[3], right) - max(box[1], left)) * (min(box[4], bottom) - max(box[2], top))
      local union = (box[3] - box[1]) * (box[4] - box[2]) + (right - left) * (bottom - top) - shared
      if shared >= least * union then return true end
    end
  end
  return false
end

---@param self table
---@param rows number[][]
---@param least number
---@param height integer
---@param width integer
---@return moondog.Window?
local function try_windows(self, rows, least, height, width)
  local low, span = self.min_scale, self.max_scale - self.min_scale
  for _ = 1, self.trials do
    local w, h = floor(width * (low + span * draw())), floor(height * (low + span * draw()))
    if w > 0 and h > 0 and w / h >= self.min_aspect_ratio and w / h <= self.max_aspect_ratio then
      local left, top = floor((width - w) * draw()), floor((height - h) * draw())
      if any_overlaps(rows, least, left, top, left + w, top + h) then
        return { top = top, left = left, height = h, width = w }
      end
    end
  end
end

define {
  name = "RandomIoUCrop",
  summary = "Crops a region that overlaps some box well enough, as SSD does. Boxes whose centre is left out become "
    .. "zeros, for `SanitizeBoundingBoxes` to drop.",
  example = "T.RandomIoUCrop()",
  args = {
    { "min_scale", valid.number(0), default = 0.3, doc = "the least share of each side" },
    { "max_scale", valid.positive, default = 1, doc = "the greatest share of each side" },
    { "min_aspect_ratio", valid.number(0), default = 0.5, doc = "the least width over height" },
    { "max_aspect_ratio", valid.positive, default = 2, doc = "the greatest width over height" },
    {
      "sampler_options", valid.one_or_more(valid.number(0)), default = { 0, 0.1, 0.3, 0.5, 0.7, 0.9, 1 },
      doc = "the least overlaps to draw from; 1 stands for no crop",
    },
    { "trials", valid.integer(1, 10000), default = 40, doc = "the regions to try before another option is drawn" },
  },
  init = function(self)
    for _, name in ipairs { "scale", "aspect_ratio" } do
      if self["min_" .. name] > self["max_" .. name] then
        args.fail("RandomIoUCrop", "min_%s must not be above max_%s", name, name)
      end
    end
  end,
  geometric = true,
  make_params = function(self, leaves)
    local rows = box_rows("RandomIoUCrop", leaves)
    local _, height, width = query.dimensions("RandomIoUCrop", leaves)
    for _ = 1, #rows > 0 and MOST_ROUNDS or 0 do
      local least = self.sampler_options[draw(1, #self.sampler_options)]
      if least >= 1 then break end
      local window = try_windows(self, rows, least, height, width)
      if window then return window end
    end
    return false
  end,
  transform = function(self, leaf, window)
    local cropped = crop(self, leaf, window)
    if core.type(leaf) ~= "BoundingBoxes" then return cropped end
    local left, top = window.left, window.top
    for i, box in ipairs(internal.box_bounds(leaf):tolist()) do
      if not has_centre_in(box, left, top, left + window.width, top + window.height) then cropped[i] = 0 end
    end
    return cropped
  end,
}

define {
  name = "BBoxSafeRandomCrop",
  summary = "Crops a random region that holds all boxes.",
  example = "T.BBoxSafeRandomCrop { erosion_rate = 0.2 }",
  args = {
    { "erosion_rate", valid.probability, default = 0, doc = "the share of each side around all boxes that may be cut" },
    { "p", valid.probability, default = 1, doc = "the chance of a crop" },
  },
  geometric = true,
  make_params = function(self, leaves)
    local rows = box_rows("BBoxSafeRandomCrop", leaves)
    local height, width = query.size("BBoxSafeRandomCrop", leaves)
    return random.chance(self.p) and framing.draw_around(rows, self.erosion_rate, height, width)
  end,
  transform = crop,
}

define {
  name = "ClassBalancedCrop",
  summary = "Crops at a random place where no class fills too much of the semantic mask, or else at the best place "
    .. "that it tried. A side that is too short stays as it is.",
  example = "T.ClassBalancedCrop(32, { cat_max_ratio = 0.75 })",
  args = {
    { "size", valid.size, doc = "the height and width of the crop" },
    { "cat_max_ratio", valid.probability, default = 0.75, doc = "the greatest share of labelled pixels for a class" },
    args.of(internal.dominant_share, "ignore_index"),
    { "trials", valid.integer(1, 10000), default = 10, doc = "the places to try" },
  },
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("ClassBalancedCrop", leaves)
    local mask
    for _, candidate in ipairs(query.all(leaves, "Mask")) do mask = mask or candidate.semantic and candidate end
    if not mask then args.fail("ClassBalancedCrop", "the sample has no semantic Mask") end
    local h, w = min(self.size[1], height), min(self.size[2], width)
    local best, best_share
    for _ = 1, h * w < height * width and self.trials or 1 do
      local window = { top = draw(0, height - h), left = draw(0, width - w), height = h, width = w }
      local share = internal.dominant_share(crop(self, mask, window), self.ignore_index):tolist()
      if not best or share < best_share then best, best_share = window, share end
      if share <= self.cat_max_ratio then break end
    end
    return best
  end,
  transform = crop,
}
