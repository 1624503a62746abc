-- OpenCV's filters in resizes and warps, by the names that `parameters.interpolation` keeps.
local F = require "moondog.functional"
local args = require "moondog.args"
local parameters = require "moondog.albumentations.parameters"
local valid = require "moondog.args.validators"

local sampling = {}

--- Resizes as `cv2.resize` does, which does not antialias. A mask is read where its picture is: at the middle of each
--- new pixel, or with "nearest" at its top left corner. OpenCV's own masks lie half a pixel off any other filter.
---@param leaf moondog.Tensor
---@param size integer[] the height and width
---@param interpolation string
---@return moondog.Tensor
function sampling.resize(leaf, size, interpolation) return F.resize(leaf, size, interpolation, nil, false) end

--- The same for a window of the leaf.
---@param leaf moondog.Tensor
---@param window moondog.Window
---@param size integer[]
---@param interpolation string
---@return moondog.Tensor
function sampling.resized_crop(leaf, window, size, interpolation)
  return F.resized_crop(leaf, window.top, window.left, window.height, window.width, size, interpolation, false)
end

--- The filter of a transform with `interpolation` and `area_for_downscale`, for a resize of height x width to `size`.
---@param self table
---@param height integer
---@param width integer
---@param size integer[]
---@return string
function sampling.filter_of(self, height, width, size)
  return self.area_for_downscale and (size[1] < height or size[2] < width) and "area" or self.interpolation
end

local area_use = valid.choice("area_for_downscale", { "image", "image_mask" })

---@type moondog.Declaration
sampling.AREA_FOR_DOWNSCALE = {
  "area_for_downscale",
  {
    type = '"image"',
    check = function(value, who)
      local name, complaint = area_use.check(value, who)
      if name ~= "image_mask" then return name, complaint end
      args.fail(who, 'area_for_downscale must be "image", since the mean of two ids is a third class. Give soft values '
        .. "as md.DenseMap, which is reduced as the picture is")
    end,
  },
  optional = true, doc = "takes `A.INTER_AREA` whenever a side shrinks",
}

-- OpenCV's warps take INTER_AREA for INTER_LINEAR.
local WARP_FILTERS = {
  nearest = "nearest", ["nearest-exact"] = "nearest", bilinear = "bilinear", area = "bilinear", bicubic = "bicubic",
}

--- The name for `F.warp` and `F.remap`. Call it at construction, since it refuses a filter that they lack.
---@param interpolation string
---@param who? string
---@return string
function sampling.for_warp(interpolation, who)
  if not WARP_FILTERS[interpolation] then
    args.fail(who or "A", "A.INTER_LANCZOS4 is only for resizing. The sharpest filter of a warp is A.INTER_CUBIC")
  end
  return WARP_FILTERS[interpolation]
end

--- The parameter `interpolation` of a transform that warps. It keeps what `for_warp` gives.
---@type moondog.Declaration
sampling.WARP_INTERPOLATION = {
  "interpolation",
  {
    type = parameters.interpolation.type,
    check = function(value, who)
      local name, complaint = parameters.interpolation.check(value, who)
      return name and sampling.for_warp(name, who), complaint
    end,
  },
  default = "bilinear", doc = parameters.INTERPOLATION.doc,
}

return sampling
