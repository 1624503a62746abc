-- OpenCV's filters in resizes and warps, by the names that `parameters.interpolation` keeps.
local F = require "moondog.functional"
local args = require "moondog.args"
local parameters = require "moondog.albumentations.parameters"

local sampling = {}

--- Resizes as `cv2.resize` does, which does not antialias. A mask is read where its picture is: at the middle of each
--- new pixel, or with "nearest" at its top left corner. OpenCV's own masks lie half a pixel off any other filter.
---@param leaf moondog.Tensor
---@param size integer[] the height and width
---@param interpolation string
---@return moondog.Tensor
function sampling.resize(leaf, size, interpolation) return F.resize(leaf, size, interpolation, nil, false) end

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
