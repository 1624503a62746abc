-- What storing a picture in fewer pixels or bytes does to it.
local F = require "moondog.functional"
local T = require "moondog.transforms"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

---@type moondog.Validator
local interpolation_pair = {
  type = "{ downscale: integer|string, upscale: integer|string }",
  check = function(pair, who)
    local down = type(pair) == "table" and parameters.interpolation.check(pair.downscale, who)
    local up = down and parameters.interpolation.check(pair.upscale, who)
    if up then return { downscale = down, upscale = up } end
    return nil, "a table such as { downscale = A.INTER_AREA, upscale = A.INTER_LINEAR }"
  end,
}

define.adapter {
  name = "Downscale",
  summary = "Shrinks pictures and enlarges them again.",
  args = {
    range("scale_range", valid.probability, { 0.25, 0.25 }, "the share that is left of each side"),
    {
      "interpolation_pair", interpolation_pair, default = { downscale = "nearest", upscale = "nearest" },
      doc = "the filter for each way. `A.INTER_NEAREST` shifts by up to half a coarse pixel, and its `_EXACT` does not",
    },
  },
  make = function(self) return T.Downscale(self.scale_range, self.interpolation_pair, 1) end,
}

--- Albumentations hands RGB to OpenCV, whose encoder takes it for BGR. That changes which detail is kept.
---@param bytes moondog.Tensor
---@param quality integer
---@return moondog.Tensor
local function compress(bytes, quality)
  if bytes:size(-3) == 1 then return F.jpeg(bytes, quality) end
  return F.permute_channels(F.jpeg(F.permute_channels(bytes, { 3, 2, 1 }), quality), { 3, 2, 1 })
end

define.pixels {
  name = "ImageCompression",
  summary = "Compresses as JPEG at a random quality, and decodes again.",
  example = "A.ImageCompression { quality_range = { 5, 15 }, p = 1 }",
  args = {
    parameters.choice("compression_type", { "jpeg", "webp" }, '"webp" is refused, since moondog has no encoder of it'),
    range("quality_range", valid.integer(1, 100), { 99, 100 }, "from 1, the coarsest, to 100"),
  },
  init = function(self)
    if self.compression_type == "webp" then
      args.fail("A.ImageCompression", 'moondog has no encoder of WebP. Use compression_type = "jpeg"')
    end
  end,
  make_params = function(self) return { quality = random.integer(self.quality_range[1], self.quality_range[2]) } end,
  transform = function(_, picture, params)
    return shares.map_bytes("A.ImageCompression", picture, function(bytes)
      -- Of bands, the first three go together as colours, and each other by itself.
      local grouped = #bytes >= 3 and 3 or 1
      if grouped == #bytes then return compress(bytes, params.quality) end
      local parts = { compress(bytes:narrow(1, 1, grouped), params.quality) }
      for band = grouped + 1, #bytes do parts[#parts + 1] = compress(bytes:narrow(1, band, 1), params.quality) end
      return tensors.cat(parts)
    end)
  end,
}
