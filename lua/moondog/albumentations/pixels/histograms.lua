-- Contrast that follows the picture's histogram.
local F = require "moondog.functional"
local T = require "moondog.transforms"
local args = require "moondog.args"
local channels = require "moondog.tensor.channels"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local histogram = require "moondog.tensor.histogram"
local levels = require "moondog.tensor.levels"
local parameters = require "moondog.albumentations.parameters"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

define.same(T.CLAHE, {
  args = {
    parameters.range("clip_limit", valid.number(1), 4, "the most that contrast may grow by; a number x is for 1 to x",
      function(most) return 1, most end),
    args.of(F.clahe, "tile_grid_size", { default = { 8, 8 } }),
  },
})

--- Stretches one channel from black to white.
---@param self table
---@param plane moondog.Tensor
---@return moondog.Tensor
local function stretched(self, plane)
  local up_to = histogram.cumulative(plane, self.ignore)
  up_to[255] = up_to[254] -- as in Albumentations, what is white already does not count
  local low, high = histogram.bounds(up_to, up_to[255] * self.cutoff / 100)
  if self.cutoff > 0 then low = low + 1 end
  local by_rank = self.method == "cdf"
  if low >= high or by_rank and up_to[low] == up_to[high] then return plane end
  return plane:map(function(level)
    if level == self.ignore then return level end
    return 255 * (by_rank and (up_to[level] - up_to[low]) / (up_to[high] - up_to[low]) or (level - low) / (high - low))
  end)
end

define.pixels {
  name = "AutoContrast",
  summary = "Stretches each channel from black to white.",
  args = {
    { "cutoff", valid.number(0, 100), default = 0, doc = "the percentage of pixels at each end that is clipped" },
    { "ignore", valid.integer(0, 255), optional = true, doc = "a level of 255 that does not count, and stays" },
    parameters.choice("method", { "cdf", "pil" }, '"cdf" also equalizes the histogram, and "pil" is a straight line'),
  },
  transform = function(self, picture)
    return shares.map_bytes("A.AutoContrast", picture, function(frame)
      return channels.map(frame, function(plane) return stretched(self, plane) end)
    end)
  end,
}

-- ---- Equalize

---@param mode string
---@param plane moondog.Tensor
---@param region? moondog.Tensor the pixels that count
---@return moondog.Tensor
local function equalized(mode, plane, region)
  local up_to = histogram.cumulative(region and plane[region] or plane)
  local low, high = histogram.bounds(up_to, 0)
  if low >= high then return plane end
  if mode == "cv" then
    return plane:map(function(level) return 255 * (up_to[level] - up_to[low]) / (up_to[high] - up_to[low]) end)
  end
  local step = up_to[high - 1] // 255
  return step == 0 and plane or plane:map(function(level) return (up_to[level] + step // 2) // step end)
end

--- The pixels that count, as flags of 1 x H x W or C x H x W. Without a mask there are none, and all count.
---@param self table
---@param picture moondog.Tensor
---@param fields any[] the values of `mask_params`
---@return moondog.Tensor?
local function region_of(self, picture, fields)
  local mask = self.mask
  if not mask then return nil end
  if not core.type(mask) then
    for i, key in ipairs(self.mask_params) do
      if fields[i] == nil then args.fail("A.Equalize", 'the sample has no field "%s" for mask_params', key) end
    end
    mask = mask(picture, table.unpack(fields))
  end
  local height, width = F.get_size(picture)
  local planes = core.type(mask) and (mask.ndim == 2 and 1 or mask.ndim == 3 and #mask)
  local has_planes = planes == 1 or self.by_channels and planes == levels.colour_count(picture)
  if not (has_planes and mask:size(-2) == height and mask:size(-1) == width) then
    args.fail("A.Equalize", "the mask must be %dx%d%s, got %s", height, width,
      self.by_channels and ", or have such a plane for each channel" or "", core.describe(mask))
  end
  return mask:as_tensor():ne(0):reshape(planes, height, width)
end

local mask_kind = valid.such_that("moondog.Tensor|moondog.Callable", "a tensor or a function", function(value)
  return core.type(value) or core.is_callable(value)
end)

local keys = valid.one_or_more(valid.string)

---@type moondog.Validator
local keys_or_none = {
  type = keys.type,
  check = function(value, who)
    if type(value) == "table" and next(value) == nil then return value end
    return keys.check(value, who)
  end,
}

define.pixels {
  name = "Equalize",
  summary = "Spreads the values so that all 256 levels are about equally common.",
  args = {
    parameters.choice("mode", { "cv", "pil" }, '"cv" makes the darkest level black, and "pil" lifts it by its share'),
    { "by_channels", valid.boolean, default = true, doc = "equalizes each channel, and not luma alone" },
    {
      "mask", mask_kind, optional = true,
      doc = "only pixels where it is not 0 count: a tensor, or `function(picture, ...)` that gives one",
    },
    { "mask_params", keys_or_none, default = {}, doc = "keys of the sample, whose values that function also gets" },
  },
  make_params = function(self, _, opened)
    local fields = {}
    for i, key in ipairs(self.mask_params) do
      for _, value in ipairs(opened and opened.values or {}) do
        if fields[i] == nil and type(value) == "table" then fields[i] = value[key] end
      end
    end
    return fields
  end,
  transform = function(self, picture, fields)
    if not self.by_channels and levels.has_bands(picture) then
      args.fail("A.Equalize", "bands have no luma, so by_channels must be true for %s", core.describe(picture))
    end
    local region = region_of(self, picture, fields)
    local function equalize(plane, c) return equalized(self.mode, plane, region and region[math.min(c, #region)]) end
    return shares.map_bytes("A.Equalize", picture, function(frame)
      if self.by_channels or #frame == 1 then return channels.map(frame, equalize) end
      local luma, red, blue = F.rgb_to_ycrcb(frame):unbind()
      return F.ycrcb_to_rgb(core.tensor_functions.stack { equalize(luma, 1), red, blue })
    end)
  end,
}
